"""LaTeX text and tables that compile under pdflatex, whatever the names hold."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

from dims.io.output import printable

PACKAGES = "booktabs,xcolor,colortbl,tikz"

_MATH = {
    **dict(zip("<>|", "<>|", strict=True)),
    **dict(
        zip(
            "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈±×·→←∞∈∅∧∨¬∩∪⋮⋯⋱",  # noqa: RUF001
            r"""\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu
            \nu \xi \pi \rho \sigma \tau \upsilon \varphi \chi \psi \omega \Gamma \Delta \Theta
            \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega \le \ge \ne \approx \pm \times \cdot \to \gets
            \infty \in \emptyset \wedge \vee \neg \cap \cup \vdots \cdots \ddots""".split(),  # noqa: SIM905
            strict=True,
        )
    ),
    **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "\N{MINUS SIGN}": "-",
}
_SPELLINGS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: rf"\ensuremath{{{{{command}}}}}" for character, command in _MATH.items()},
    # Braces keep these from starting an optional argument or joining a ligature.
    **{character: f"{{{character}}}" for character in "[]*-,!?"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",
    "…": r"\dots{}",
}
# pdflatex reads these as they are in any font encoding.
_LATIN = frozenset(
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĀāĂăĆćČčĎďĒēĚěĞğĪīİŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŤťŪūŮůŰűŹźŻżŽž£€°§"
)


def escape(text: object) -> str:
    r"""LaTeX that prints `text` as it is.

    XeTeX and LuaTeX print any character; where pdflatex has none, it prints the code point.

    >>> print(escape("50% of $x_1$"))
    50\% of \$x\_1\$
    """
    return "".join(map(_spelling, unicodedata.normalize("NFC", printable(str(text)))))


def _spelling(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character.isascii() or character in _LATIN:
        return character
    return rf"{{\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi}}"


def tabular(header: Sequence[str], rows: Iterable[Sequence[str]], align: str = "") -> str:
    """A booktabs table of cells that are LaTeX already. `align` has a letter for each column."""
    align = align or "l" + "r" * (len(header) - 1)
    head, *body = (" & ".join(cells) + r" \\" for cells in (header, *rows))
    lines = [r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{align}}}", *lines, r"\end{tabular}", ""])


def table(header: Sequence[object], rows: Iterable[Sequence[object]], align: str = "") -> str:
    r"""A booktabs table of plain text.

    >>> print(table(["name", "share"], [["a_b", "50%"]]))
    \begin{tabular}{lr}
    \toprule
    name & share \\
    \midrule
    a\_b & 50\% \\
    \bottomrule
    \end{tabular}
    """
    return tabular(list(map(escape, header)), (list(map(escape, row)) for row in rows), align)


def fragment(body: str, title: str, caption: str) -> str:
    """A table or tree to `\\input`. It shrinks if it is wider or taller than the page."""
    comments = [rf"Needs \usepackage{{{PACKAGES}}}", title, caption]
    lines = [f"% {printable(comment)}" for comment in comments if comment]
    lines += [
        r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\resizebox*{!}{\ifdim\totalheight>.9\textheight.9\textheight\else\totalheight\fi}{%",
    ]
    return "\n".join([*lines, body.rstrip() + "}}", ""])
