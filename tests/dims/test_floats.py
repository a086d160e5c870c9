import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dims
from dims.exact import as_fraction
from dims.labels import Labels


def column(values):
    H = dims.HypothesisClass(np.array(values)[:, None])
    return H.to_numpy()[H.row_of_input, 0].tolist()


def fractions(text):
    return list(map(Fraction, text.split()))


@pytest.mark.parametrize(
    ("floats", "meant"),
    [
        ([0.1 + 0.2, 0.1], "0.3 0.1"),
        ([0.1 + 0.2 - 0.3, 0.3], "0 0.3"),
        (np.float32([0.1, 0.3]), "0.1 0.3"),
        (np.float16([0.1, 0.3]), "0.1 0.3"),
        (np.float32([0.1, 0.3, 1 / 3]).astype(float), "0.1 0.3 1/3"),
        (np.linspace(0, 1, 4), "0 1/3 2/3 1"),
        (np.linspace(0, 1, 4, dtype=np.float32), "0 1/3 2/3 1"),
        ([0.333333333333333, 0.666666666666667], "1/3 2/3"),
        ([-0.0, 1 - 1e-16, 4.35 * 100], "0 1 435"),
        ([1e-20, 3e-20, 1.0], "1e-20 3e-20 1"),
        ([1e23, 1e300], "1e23 1e300"),
        ([0.1, 0.100000000001], "0.1 0.100000000001"),
        ([2.0**53 - 1, 2.0**53 - 2, 0.5], f"{2**53 - 1} {2**53 - 2} 0.5"),
    ],
)
def test_floats_mean_what_the_user_meant(floats, meant):
    assert column(floats) == fractions(meant)


@given(st.integers(1, 200), st.integers(-50, 50), st.sampled_from([1, 3, 10, 100]))
def test_grids_are_exact_however_they_were_computed(steps, start, unit):
    meant = [Fraction(start, unit) + Fraction(i, steps) for i in range(steps + 1)]
    assert column(np.linspace(start / unit, start / unit + 1, steps + 1)) == meant
    assert column(start / unit + np.arange(steps + 1) * (1 / steps)) == meant


@pytest.mark.parametrize(("start", "steps"), [(-1, 100), (5, 1000), (0, 3), (1, 7)])
def test_long_grids_do_not_drift(start, steps):
    grid = np.arange(start, start + 2, 1 / steps)
    assert column(grid) == [start + Fraction(i, steps) for i in range(len(grid))]
    sums = np.cumsum(np.full(3000, 1 / steps))
    assert column(sums) == [Fraction(i + 1, steps) for i in range(3000)]


def test_a_cluster_of_close_values_is_no_drift():
    assert len(set(column(1 + np.arange(1000) * 2.0**-51))) == 1000


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    "text",
    [
        "0.1234567890123 0.3234567890123 0.5",
        "0.718281828459045 0.918281828459045 31.4159265358979",
        "0.1000000000000000001 0.1000000000000000002",
        "0.30000000000000001234 0.3",
    ],
)
def test_decimals_in_a_file_are_exact_unless_floats_were_printed(text, copies):
    H = dims.read(io.StringIO("x\n" + "\n".join(text.split() * copies)))
    assert list(H.labels) == sorted(fractions(text))
    assert [as_fraction(cell) for cell in text.split()] == fractions(text)


def test_narrow_and_wide_floats():
    H = dims.HypothesisClass([[np.float32(0.12345), 0.3], [np.float32(0.7), 1]])
    assert list(H.labels) == fractions("0.12345 0.3 0.7 1")
    if np.finfo(np.longdouble).nmant > 60:
        with pytest.raises(dims.InputError, match="Fractions"):
            column(np.longdouble(2**60) + np.arange(2))


def test_binary_fractions_are_exact():
    numerators = np.random.default_rng(0).choice(2**30, 40_000, replace=False)
    labels = dims.HypothesisClass(numerators[:, None] / 2**30).labels
    assert (labels.denominator, labels.numerators.tolist()) == (2**30, sorted(numerators))


def test_a_column_of_arbitrary_floats_is_taken_as_it_is():
    floats = [np.pi, np.e, 0.1 + 0.2, np.nextafter(np.pi, 4)]
    assert column(floats) == list(map(Fraction, floats))


@given(st.sampled_from([16, 32, 64]), st.data())
def test_only_rounding_noise_is_ever_removed(width, data):
    finite = st.floats(allow_nan=False, allow_infinity=False, width=width)
    floats = np.array(data.draw(st.lists(finite, min_size=1, max_size=6)), f"f{width // 8}")
    narrow = (
        np.float32 if all(abs(v) < 1e38 and np.float32(v) == v for v in floats.tolist()) else float
    )
    info = max(np.finfo(floats.dtype), np.finfo(narrow), key=lambda info: float(info.eps))
    noise = 25 * Fraction(float(info.eps)) * Fraction(float(np.abs(floats).max()))
    noise += Fraction(float(info.smallest_subnormal))
    pairs = sorted(zip(map(Fraction, floats.tolist()), column(floats), strict=True))
    assert all(abs(given - meant) <= noise for given, meant in pairs)
    assert [meant for _, meant in pairs] == sorted(meant for _, meant in pairs)


@pytest.mark.parametrize("copies", [1, 5000])
def test_merged_values_are_reported(copies):
    H = dims.HypothesisClass(np.tile([[0.3, 0.5], [0.1 + 0.2, 0.5], [0.7, np.pi]], (copies, 1)))
    assert len(H) == 2
    assert "1 value merged with another within rounding noise" in H.describe()
    assert "noise" not in dims.HypothesisClass([[0.1 + 0.2], [0.1]]).describe()


@given(st.integers(0, 2**32), st.sampled_from([4, 400]))
def test_arrays_lists_frames_and_files_agree(seed, count):
    rng = np.random.default_rng(seed)
    rows = np.c_[rng.integers(0, 9, (count, 2)) * 0.1, rng.normal(size=count), np.ones(count) / 3]
    saved = io.StringIO()
    np.savetxt(saved, rows)
    classes = [
        dims.HypothesisClass(rows.tolist()),
        dims.HypothesisClass(rows.astype(object)),
        dims.HypothesisClass(pd.DataFrame(rows)),
        dims.read(io.StringIO(saved.getvalue())),
        dims.read(io.StringIO(pd.DataFrame(rows).to_csv())),
    ]
    expected = dims.HypothesisClass(rows)
    for H in classes:
        assert list(H.labels) == list(expected.labels)
        assert np.array_equal(H.codes, expected.codes)


def test_floats_meet_exact_numbers_and_text():
    H = dims.HypothesisClass([[1 / 3, "?"], [Fraction(1, 3), "?"], ["1/3", "?"], [0.1 + 0.2, 0.3]])
    assert H.to_numpy().tolist() == [[Fraction(1, 3), "?"], fractions("0.3 0.3")]


_numbers = st.one_of(
    st.fractions(-3, 3, max_denominator=6),
    st.integers(-3, 3).map(lambda k: Fraction(10**30 + k)),
    st.integers(1, 4).map(lambda k: Fraction(k * 10**400)),
    st.integers(1, 4).map(lambda k: 1 + Fraction(k, 3**3000)),
)


@given(st.lists(_numbers, min_size=1, max_size=8), _numbers, st.data())
def test_first_above_is_exact_at_ties(numbers, other, data):
    labels = Labels.of(numbers)
    gap = abs(data.draw(st.sampled_from([*numbers, other])) - numbers[0]) or Fraction(1, 7)
    expected = [sum(value < label + gap for value in labels) for label in labels]
    assert labels.first_above(gap).tolist() == expected
