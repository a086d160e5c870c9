"""The claims that `check` tests by default. docs/sfat-and-fat.md proves Theorems A and B."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from dims.errors import InputError
from dims.exact import Number, as_fraction, format_number
from dims.hypothesis_class import HypothesisClass
from proofs_checks.claims.claim import Claim, Expression
from proofs_checks.claims.syntax import Quantity
from proofs_checks.claims.vocabulary import span

THEOREMS = {
    "theorem-b": "sfat(a) <= log2(binomial_sum(n, fat(a), K - 1))",
    "theorem-b-short": "sfat(a) <= fat(a) * log2(1 + n*(K - 1))",
    "sauer-shelah": "N <= binomial_sum(n, vc)",
    "vc-littlestone": "vc <= littlestone <= log2(N)",
}
INEQUALITIES = {
    "binary-slogan": "littlestone <= vc * log2(n + 1)",
    "fat-sfat": "fat(a) <= sfat(a)",
    "fat-zero": "sfat(a) == 0 if fat(a) == 0",
    "sfat-monotone": "sfat(a) <= sfat(a/2)",
    "sfat-packing": "sfat(a) <= log2(packing(a))",
    "dual-vc": "dual(vc) < 2^(vc + 1) and vc < 2^(dual(vc) + 1)",
    "rtd-teaching": "recursive_teaching <= teaching",
    "rtd-littlestone": "recursive_teaching <= littlestone",
    "star": "max(vc, teaching) <= star <= eluder",
    "eluder": "log2(N) <= eluder <= min(n, N - 1)",
    "star-littlestone": "log2(N) <= star * littlestone",
    "threshold": "vc <= threshold <= eluder",
    "threshold-littlestone": "floor(log2(threshold + 1)) <= littlestone",
    "littlestone-threshold": "floor(log2(littlestone)) <= threshold_prime if littlestone >= 1",
    "threshold-prime": "threshold <= threshold_prime <= threshold + 1",
    "dual-threshold": "dual(threshold_prime) == threshold_prime if n >= 1",
    "natarajan-graph": "natarajan <= graph",
    "natarajan-littlestone": "natarajan <= multiclass_littlestone <= log2(N)",
    "natarajan-lemma": "N <= binomial_sum(n, natarajan, binomial(K, 2))",
}
SLOGAN = "slogan"
NAMES = ("theorem-a", "lemma-2", *THEOREMS, *INEQUALITIES, SLOGAN)


def theorem_a(c: Number = "1/2") -> Claim:
    """2^sfat(a) is at most a binomial sum up to fat(c*a), for values in [0, 1] and 0 < c < 1.

    On a class with other values, `check` divides them by their span, as it does a.

    >>> print(theorem_a())
    sfat(a) <= log2(binomial_sum(n, fat(a/2), max(1, ceil(2*(1/a - 1)))))
    """
    factor = _shrinking(c)
    if factor == 1:
        raise InputError("Theorem A needs c < 1")
    slack = format_number(1 / (1 - factor))
    plain, rescaled = (
        f"sfat(a) <= log2(binomial_sum(n, {_fat(factor)}, max(1, ceil({slack}*({top}/a - 1)))))"
        for top in ("1", "span")
    )
    return _with_rescaled("theorem-a", plain, rescaled)


def lemma_2(c: Number = "1/2", C: Number = "2*e", exponent: Number = "1.01") -> Claim:
    """Lemma 2 with these constants and base 2. `C` may be an expression.

    The defaults follow from Theorem A. Where the logarithm is not positive, the right side is 0.

    >>> print(lemma_2(C=3, exponent=1))
    sfat(a) <= fat(a/2) * max(0, log2(3*n/(a*fat(a/2)))) if sfat(a) >= 1
    """
    d, power = _fat(_shrinking(c)), as_fraction(exponent, "the exponent")
    constant = Expression(C if isinstance(C, str) else format_number(as_fraction(C, "C")))
    if constant.quantities or constant.has_scale or constant.condition.parts:
        raise InputError(f"C must be a constant such as 2*e, not {C!r}")
    if power <= 0:
        raise InputError("the exponent must be positive")
    leading = f"({constant})" if constant.body.kind in ("+", "-") else constant
    written = format_number(power)
    raised = "" if power == 1 else f"^({written})" if "/" in written else f"^{written}"
    plain, rescaled = (
        f"sfat(a) <= {d} * max(0, log2({leading}*{top}/(a*{d}))){raised} if sfat(a) >= 1"
        for top in ("n", "n*span")
    )
    return _with_rescaled("lemma-2", plain, rescaled)


@cache
def named(name: str) -> Claim:
    """The built-in claim with one of the `NAMES`."""
    if name in ("theorem-a", "lemma-2"):
        return theorem_a() if name == "theorem-a" else lemma_2()
    texts = {**THEOREMS, **INEQUALITIES, SLOGAN: "sfat(a) <= fat(a) * log2(n)"}
    if name not in texts:
        raise InputError(
            f"{name!r} is neither a comparison, such as 'vc <= littlestone', nor the name of a "
            f"built-in claim: {', '.join(NAMES)}"
        )
    return Claim(texts[name], name=name)


def needs_rescaling(hypothesis_class: HypothesisClass) -> bool:
    """Whether the class has values outside [0, 1], and more than one row."""
    labels = hypothesis_class.labels
    if not (labels.numeric and span(hypothesis_class)):
        return False
    return labels.number(0) < 0 or labels.number(len(labels) - 1) > 1


def _with_rescaled(name: str, plain: str, rescaled: str) -> Claim:
    claim = Claim(plain, name=name)
    claim.rescaled = Claim(rescaled, name=name)
    return claim


def _shrinking(c: Number) -> Fraction:
    factor = as_fraction(c, "c")
    if not 0 < factor <= 1:
        raise InputError(f"c must be above 0 and at most 1, not {format_number(factor)}")
    return factor


def _fat(factor: Fraction) -> str:
    return str(Quantity("fat", False, factor, True))
