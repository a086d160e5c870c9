"""Eight words side by side, as one value in a kernel, and the memory that they are loaded from.

`Lanes` support & + and -, and their comparisons give one bit per lane. An *address* counts words,
so a kernel can lay out tables of any shape in the one array that its caller keeps alive.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from dims.search.bits import WORD, call, instruction

LANES = 8

_VECTOR = ir.VectorType(WORD, LANES)
_FLAGS = ir.VectorType(ir.IntType(1), LANES)
_BYTE = ir.IntType(LANES)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = LanesType()
register_model(LanesType)(lambda owner, kind: models.PrimitiveModel(owner, kind, _VECTOR))


def _define(operation: Callable[..., Any], returns: Any, generate: Callable[..., Any]) -> None:
    cases = {"cases": [returns(_lanes, _lanes)]}
    infer_global(operation)(type(operation.__name__, (ConcreteTemplate,), cases))
    lower_builtin(operation, _lanes, _lanes)(
        lambda _context, builder, _signature, pair: generate(builder, *pair)
    )


def _comparison(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.zext(
        builder.bitcast(builder.icmp_signed(relation, a, b), _BYTE), WORD
    )


_define(operator.and_, _lanes, ir.IRBuilder.and_)
_define(operator.add, _lanes, ir.IRBuilder.add)
_define(operator.iadd, _lanes, ir.IRBuilder.add)
_define(operator.sub, _lanes, ir.IRBuilder.sub)
_define(operator.ge, types.int64, _comparison(">="))
_define(operator.eq, types.int64, _comparison("=="))


def _pointer(builder: Any, address: Any, kind: Any) -> Any:
    return builder.inttoptr(builder.shl(address, WORD(3)), kind.as_pointer())


def _spread(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), word, WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@instruction(types.int64)
def address_of(builder: Any, words: Any) -> Any:
    """address_of(words): the address of an int64 array."""
    return builder.lshr(builder.ptrtoint(words, WORD), WORD(3))


@instruction(types.CPointer(types.int64))
def at(builder: Any, address: Any) -> Any:
    """at(address): the words from there on, to be indexed like an array."""
    return _pointer(builder, address, WORD)


@instruction(_lanes)
def load(builder: Any, address: Any) -> Any:
    """load(address): the eight words there."""
    return builder.load(_pointer(builder, address, _VECTOR), align=8)


@instruction(types.int64)
def store(builder: Any, address: Any, lanes: Any) -> None:
    """store(address, lanes): write eight words."""
    builder.store(lanes, _pointer(builder, address, _VECTOR), align=8)


@instruction(_lanes)
def spread(builder: Any, word: Any) -> Any:
    """spread(word): the same word in every lane."""
    return _spread(builder, word)


@instruction(_lanes)
def popcounts(builder: Any, lanes: Any) -> Any:
    """popcounts(lanes): the number of set bits in each lane."""
    return call(builder, "llvm.ctpop.v8i64", lanes)


@instruction(_lanes)
def lesser(builder: Any, a: Any, b: Any) -> Any:
    """lesser(a, b): the minimum, lane by lane."""
    return call(builder, "llvm.smin.v8i64", a, b)


@instruction(_lanes)
def greater(builder: Any, a: Any, b: Any) -> Any:
    """greater(a, b): the maximum, lane by lane."""
    return call(builder, "llvm.smax.v8i64", a, b)


@instruction(_lanes)
def only(builder: Any, bits: Any, lanes: Any) -> Any:
    """only(bits, lanes): the lanes whose bit is set, and zero in the others."""
    flags = builder.bitcast(builder.trunc(bits, _BYTE), _FLAGS)
    return builder.select(flags, lanes, _VECTOR(None))


@instruction(_lanes)
def ranks(builder: Any, scores: Any, first: Any) -> Any:
    """ranks(scores, first): score * 2^32 - position, with positions counted from `first`."""
    positions = builder.add(_spread(builder, first), _VECTOR(list(range(LANES))))
    return builder.sub(builder.shl(scores, _VECTOR([32] * LANES)), positions)


@instruction(types.int64)
def greatest(builder: Any, lanes: Any) -> Any:
    """greatest(lanes): the maximum over the lanes."""
    return call(builder, "llvm.vector.reduce.smax.v8i64", lanes, returns=WORD)
