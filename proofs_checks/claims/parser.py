"""From text to a tree, through a whitelist. Python only finds the structure; nothing is run."""

from __future__ import annotations

import ast
import difflib
import itertools
import keyword
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from dims.errors import InputError, TooLargeError
from dims.exact import parse_number
from proofs_checks.claims.enclosures import CONSTANTS, Line, Scope, evaluate
from proofs_checks.claims.intervals import INFINITY, Undefined, Unsure, between
from proofs_checks.claims.syntax import TRUE, Node, Quantity, apply, number
from proofs_checks.claims.vocabulary import BUILT_IN, Definition

MAX_CHARACTERS = 2000
MAX_NESTING = 60
MAX_SCALE_DIGITS = 300

# The numbers of arguments that each function takes.
FUNCTIONS = {
    **dict.fromkeys(("abs", "ceil", "dual", "exp", "floor", "ln", "log2", "sqrt"), range(1, 2)),
    **dict.fromkeys(("max", "min"), range(2, MAX_CHARACTERS)),
    "binomial": range(2, 3),
    "binomial_sum": range(2, 4),
    "sum": range(4, 5),
}
RESERVED = {"a", "alpha", "log", "lg", *FUNCTIONS, *CONSTANTS, *BUILT_IN, *keyword.kwlist}

_ABBREVIATIONS = {
    "ldim": "littlestone",
    "pdim": "pseudo",
    "rtd": "recursive_teaching",
    "td": "teaching",
    "d_structure": "structure",
    "pseudo_dimension": "pseudo",
    "sequential_pseudo_dimension": "sequential_pseudo",
    "graph_dimension": "graph",
}
_SPELLINGS = {
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "\N{DOT OPERATOR}": "*",
    "\N{GREEK SMALL LETTER ALPHA}": "a",
    "\N{SUBSCRIPT TWO}": "2",
    "|X|": "(n)",
    "|H|": "(N)",
    "^": "**",
}
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.GtE: ">=",
    ast.Gt: ">",
}


def parse(text: str, definitions: Mapping[str, Definition], *, numeric: bool) -> tuple[Node, Node]:
    """The body (an expression if `numeric`, else a statement) and the condition after "if"."""
    body, *conditions = re.split(r",? ?\bif\b", _normalised(text))
    if len(conditions) > 1:
        raise InputError("a claim has at most one 'if'; join conditions with 'and'")
    reader = _Reader(body, definitions)
    return (
        reader.expression(reader.root) if numeric else reader.statement(reader.root),
        (other := _Reader(conditions[0], definitions)).statement(other.root)
        if conditions
        else TRUE,
    )


def _normalised(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"a claim is text, such as 'vc <= littlestone', not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise TooLargeError(f"the claim is past the limit of {MAX_CHARACTERS:,} characters")
    for written, meant in _SPELLINGS.items():
        text = text.replace(written, meant)
    text = " ".join(text.split())
    if re.search(r"\b(log|lg)\b", text):
        raise InputError("the base of a logarithm changes the verdict: write log2(...) or ln(...)")
    if stray := re.search(r"[^A-Za-z0-9_ .,()+\-*/<>=!]", text):
        name = unicodedata.name(stray[0], "unnamed").lower()
        raise InputError(f"a claim cannot hold the character {stray[0]!a} ({name})")
    # Python would only warn about 1and; the space leaves it nothing to warn about.
    text = re.sub(r"(?<![\w.])([\d.]+(?:[eE][+-]?\d+)?+)(?=[A-Za-z_])", r"\1 ", text)
    return re.sub(r"(?<![<>=!])=(?![<>=])", "==", text)


class _Reader:
    def __init__(self, source: str, definitions: Mapping[str, Definition]) -> None:
        self.source = source.strip()
        self.definitions = definitions
        self.indices: list[str] = []
        if not self.source:
            raise InputError("the claim, or its condition, is empty")
        try:
            self.root = ast.parse(self.source, mode="eval").body
        except SyntaxError as error:
            raise InputError(self._syntax_advice(error)) from None
        except (RecursionError, MemoryError):
            raise _too_deep() from None
        level: list[ast.AST] = [self.root]
        for _ in range(MAX_NESTING):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise _too_deep()

    def _syntax_advice(self, error: SyntaxError) -> str:
        if self.source.count("(") != self.source.count(")"):
            advice = "its parentheses do not match"
        elif re.search(r"(\b[\d.]+|\)) ?(?!and\b|or\b)[A-Za-z]", self.source):
            advice = "write * for each product, as in 2*a"
        else:
            advice = "it should look like 'sfat(a) <= 2*fat(a/2) if n >= 2'"
        return f"cannot read {_as_typed(self.source)!r}: {advice}"

    def text(self, node: ast.expr) -> str:
        return _as_typed(self.source[node.col_offset : node.end_col_offset])

    def statement(self, node: ast.expr) -> Node:
        match node:
            case ast.BoolOp(op, values):
                kind = "and" if isinstance(op, ast.And) else "or"
                built = apply(kind, *map(self.statement, values))
            case ast.UnaryOp(ast.Not(), operand):
                built = apply("not", self.statement(operand))
            case ast.Compare(left, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
                pairs = itertools.pairwise(map(self.expression, [left, *rest]))
                links = [apply(_COMPARISONS[type(op)], *next(pairs)) for op in ops]
                built = links[0] if len(links) == 1 else apply("and", *links)
            case _:
                raise InputError(
                    f"{self.text(node)!r} is not a comparison, such as 'vc <= littlestone'"
                )
        return replace(built, text=self.text(node))

    def expression(self, node: ast.expr) -> Node:
        match node:
            case ast.Constant() if parse_number(self.text(node)) is not None:
                built = number(Fraction(self.text(node)))
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                built = apply(_ARITHMETIC[type(op)], self.expression(left), self.expression(right))
            case ast.UnaryOp(ast.USub(), operand):
                built = apply("-", number(0), self.expression(operand))
            case ast.UnaryOp(ast.UAdd(), operand):
                built = self.expression(operand)
            case ast.Name(name):
                built = self.word(name)
            case ast.Call(ast.Name(name), arguments, []):
                built = self.call(name, arguments)
            case ast.Compare() | ast.BoolOp():
                raise InputError(f"a number is needed where {self.text(node)!r} is")
            case _:
                raise InputError(f"{self.text(node)!r} is not part of the language of claims")
        return replace(built, text=self.text(node))

    def word(self, name: str) -> Node:
        if name in self.indices:
            return Node("index", value=name)
        if name in ("a", "alpha"):
            return Node("a")
        if name in CONSTANTS:
            return Node(name)
        if name in FUNCTIONS:
            raise InputError(f"{name} is a function: write {name}(...)")
        name = self.measure(name)
        scaled = self.definitions[name].scaled
        return Node(
            "quantity", value=Quantity(name, False, Fraction(1) if scaled else None, scaled)
        )

    def measure(self, written: str) -> str:
        for name in (written, written.lower(), _ABBREVIATIONS.get(written.lower(), "")):
            if name in self.definitions:
                return name
        near = difflib.get_close_matches(written, [*self.definitions, *FUNCTIONS], 1)
        known = f"did you mean {near[0]}?" if near else f"use a, {', '.join(self.definitions)}"
        raise InputError(f"the name {written!r} is unknown; {known}")

    def call(self, name: str, arguments: list[ast.expr]) -> Node:
        if name not in FUNCTIONS:
            plain = self.word(name)
            if plain.kind != "quantity" or not plain.value.follows_a:
                raise InputError(f"{name} takes no argument; for a product, write {name}*(...)")
            if len(arguments) != 1:
                raise InputError(f"{name} takes one scale, as in {name}(a/2)")
            scale, follows_a = self.scale(arguments[0])
            return replace(plain, value=plain.value._replace(scale=scale, follows_a=follows_a))
        if len(arguments) not in FUNCTIONS[name]:
            usage = _USAGE.get(name, "x")
            raise InputError(f"{name} is written {name}({usage})")
        if name == "sum":
            return self.summation(*arguments)
        parts = [self.expression(argument) for argument in arguments]
        if name == "dual":
            if parts[0].kind != "quantity" or parts[0].value.dual:
                raise InputError("dual takes one measure, as in dual(vc) or dual(fat(a))")
            return replace(parts[0], value=parts[0].value._replace(dual=True))
        if name == "binomial_sum" and len(parts) == 2:
            parts.append(number(1))
        return apply(name, *parts)

    def summation(self, term: ast.expr, index: ast.expr, first: ast.expr, last: ast.expr) -> Node:
        taken = {*RESERVED, *self.definitions, *self.indices}
        if not isinstance(index, ast.Name) or index.id in taken:
            raise InputError(f"a sum needs a new name as its index: sum({_USAGE['sum']})")
        limits = self.expression(first), self.expression(last)
        self.indices.append(index.id)
        body = self.expression(term)
        return Node("sum", (body, *limits), self.indices.pop())

    def scale(self, argument: ast.expr) -> tuple[Fraction, bool]:
        """Only multiples of a keep the breakpoints of a measure known and rational."""
        node = self.expression(argument)
        factor, follows_a = Fraction(0), False
        if not any(part.kind in ("quantity", "index") for part in node.walk()):
            try:
                value = evaluate(node, Scope(between(0, INFINITY), {}))
                if isinstance(value, Line) and not value.offset:
                    factor, follows_a = Fraction(value.slope), True
                elif not isinstance(value, Line) and value.is_exact:
                    factor = Fraction(value.low)
            except (Undefined, Unsure):
                pass
        if factor <= 0:
            raise InputError(
                "a scale is a positive fraction or such a multiple of a, like 1/3 or a/2, "
                f"and {node.text!r} is neither"
            )
        if max(factor.as_integer_ratio()) > 10**MAX_SCALE_DIGITS:
            raise TooLargeError(f"a scale is past the limit of {MAX_SCALE_DIGITS} digits")
        return factor, follows_a


_USAGE = {
    "max": "x, y, ...",
    "min": "x, y, ...",
    "binomial": "n, k",
    "binomial_sum": "n, d, m",
    "sum": "term, i, first, last",
}


def _as_typed(text: str) -> str:
    return text.replace("**", "^")


def _too_deep() -> TooLargeError:
    return TooLargeError(f"the claim is nested past the limit of {MAX_NESTING} levels")
