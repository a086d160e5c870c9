import contextlib
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
from dims.errors import InputError, TooLargeError
from dims.measures import MEASURES
from proofs_checks import Claim, Expression, check

WORDS = """a e n N K span vc fat sfat packing dual sum i max min log2 ln exp sqrt ceil floor abs
binomial binomial_sum if and or not in is else lambda for True None await yield __import__ 0 1 2
1.5 1e3 1e999 0x1 1j 1_0 007 . .. ... , ( ) ( ) + - * / // ^ ** <= >= < > = == != << ! -> *="""


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("sfat(α) ≤ fat(α/2) · log₂|X|", "sfat(a) <= fat(a/2) * log2(n)"),  # noqa: RUF001
        ("sfat <= fat(0.5*alpha)", "sfat(a) <= fat(a/2)"),
        ("RTD <= VC", "recursive_teaching <= vc"),
        ("Ldim = 2**vc", "littlestone == 2^vc"),
        ("\tvc\n<=\u00a0|H|, if n>1 ", "vc <= N if n > 1"),
        ("fat(a - a/4) > 1and n>2", "fat(3*a/4) > 1 and n > 2"),
    ],
)
def test_spellings(written, plain):
    assert Claim(written).statement == Claim(plain).statement


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sfat <= fat * log|X|", "log2"),
        ("vc <= lg(N)", "base"),
        ("vc", "not a comparison"),
        ("", "empty"),
        ("vc <= n if", "empty"),
        ("vc <= n if n > 1 if n > 2", "one 'if'"),
        ("vc <= 2n", r"write \*"),
        ("vc <= (n", "parentheses"),
        ("vc <= n(2)", "no argument"),
        ("litlestone <= n", "did you mean littlestone"),
        ("fat(a^2) <= n", "multiple of a"),
        ("fat(a + 1) <= n", "multiple of a"),
        ("fat(0) <= n", "positive"),
        ("fat(-a) <= n", "positive"),
        ("fat(1/vc) <= n", "positive"),
        ("max(n) <= 1", "is written"),
        ("dual(dual(vc)) <= 1", "one measure"),
        ("sum(n, n, 0, 1) <= 1", "new name"),
        ("(vc <= 1) + 1 <= 2", "a number is needed"),
        ("n.real <= 1", "not part of the language"),
        ("n // 2 <= 1", "not part of the language"),
        ("True <= 1", "not part of the language"),
        ("n <= 1 # note", "character"),
        ("n <= 1\x1b[2J", r"\\x1b"),
    ],
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        Claim(text)


@pytest.mark.parametrize(
    "text",
    ["n <= " + "1+" * 2000 + "1", "-" * 1900 + "n <= 1", "1e99999 <= n", "fat(a/9^999) <= 1"],
    ids=["long", "deep", "exponent", "scale"],
)
def test_size_is_bounded(text):
    with pytest.raises(TooLargeError):
        Claim(text)


def test_nothing_is_run(tmp_path):
    target = tmp_path / "written"
    for text in (f"open({str(target)!r}, 'w') <= 1", "exit() <= 1", "(lambda: 1)() <= 1"):
        with pytest.raises(InputError):
            Claim(text)
    assert not target.exists()


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=9), st.sampled_from([" ", ""]), st.text())
def test_any_text_is_read_or_refused(words, space, noise):
    text = space.join(words)
    with warnings.catch_warnings(action="error"):
        for attempt in (text, f"{text} <= 2", f"max({text}) > 0", f"fat({text}) > 0", text + noise):
            with contextlib.suppress(InputError):
                Expression(attempt)
            with contextlib.suppress(InputError):
                assert check([[0], [1]], attempt).verdict in ("holds", "violated", "undecided")


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_is_usable_and_so_is_its_dual(name):
    H, measure = dims.families.monotone_conjunctions(2), MEASURES[name]
    scale = [1] * measure.scaled
    primal, dual = (measure.calculator(subject, *scale).value for subject in (H, H.dual()))
    assert check(H, f"{name} == {primal} and dual({name}) == {dual} if a <= 1").verdict == "holds"
    assert check(H, f"dual({name}) != {dual} if a <= 1").verdict == "violated"
