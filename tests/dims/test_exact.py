from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dims import InputError, TooLargeError
from dims.exact import as_fraction, as_scale, brief_number, format_number


@pytest.mark.parametrize(
    "third", [1 / 3, "1/3", " 1 / 3 ", np.float32(1 / 3), "0.3333333333333333"]
)
def test_a_third_is_a_third(third):
    assert as_scale(third) == Fraction(1, 3)


@pytest.mark.parametrize(
    "alpha", [0, -1, "0", -0.0, "abc", "", "1/0", float("nan"), "inf", None, [1]]
)
def test_bad_scales_are_refused(alpha):
    with pytest.raises(InputError):
        as_scale(alpha)


@pytest.mark.parametrize("huge", ["1e999999999", "1e-1001", "9" * 1001, Decimal("1e999999999")])
def test_huge_numbers_are_refused(huge):
    with pytest.raises(TooLargeError):
        as_fraction(huge)


@pytest.mark.parametrize(
    "text", ["0.12345678901234567890123", "1e-400", "1e400", "9007199254740993.5"]
)
def test_a_decimal_that_no_float_printed_is_exact(text):
    assert as_fraction(text) == Fraction(text)


@given(st.fractions() | st.decimals(-(10**7), 10**7, places=6).map(Fraction))
def test_numbers_read_back_from_their_text(number):
    assert as_fraction(format_number(number)) == number


def test_numbers_of_any_length_can_be_printed():
    assert format_number(10**5000) == "1" + "0" * 5000
    assert brief_number(10**5000) == "~1.00000e+5000"


@given(st.text("0123456789+-./eE _x", max_size=8))
def test_text_is_a_number_near_what_python_reads_or_an_input_error(text):
    with suppress(InputError):
        number = as_fraction(text)
        assert abs(number - Fraction(text.replace(" ", ""))) <= abs(number) / 10**14
