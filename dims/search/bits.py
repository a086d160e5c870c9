"""Machine instructions that Numba does not expose. LLVM lowers each for the processor at hand.

Bitsets are int64 words: mixing uint64 with Numba's signed integers would give floats.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

WORD = ir.IntType(64)
_FALSE = ir.Constant(ir.IntType(1), 0)


def call(builder: Any, name: str, *arguments: Any, returns: Any = None) -> Any:
    """Call one of LLVM's own functions, which by default returns its first argument's type."""
    signature = ir.FunctionType(returns or arguments[0].type, [value.type for value in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def instruction(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make an intrinsic of a code generator, which gets integers as words, arrays as pointers."""

    def define(generate: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            def unwrap(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return context.make_array(kind)(context, builder, value).data
                is_number = isinstance(kind, types.Integer | types.Boolean)
                return context.cast(builder, value, kind, types.int64) if is_number else value

            values = cgutils.unpack_tuple(builder, packed[0])
            result = generate(builder, *map(unwrap, signature.args[0], values))
            return WORD(0) if result is None else result

        def typed(_context: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), lower

        typed.__name__ = typed.__qualname__ = generate.__name__
        typed.__doc__, typed.__module__ = generate.__doc__, generate.__module__
        return cast(Callable[..., Any], intrinsic(typed))

    return define


_instruction = cast(Callable[[Callable[..., Any]], Callable[..., int]], instruction(types.int64))


@_instruction
def popcount(builder: Any, word: Any) -> Any:
    """popcount(word): the number of set bits."""
    return call(builder, "llvm.ctpop.i64", word)


@_instruction
def lowest_bit(builder: Any, word: Any) -> Any:
    """lowest_bit(word): the position of the lowest set bit, or 64."""
    return call(builder, "llvm.cttz.i64", word, _FALSE)


@_instruction
def shift_right(builder: Any, word: Any, places: Any) -> Any:
    """shift_right(word, places): a shift by 0 to 63 places that fills with zeros."""
    return builder.lshr(word, places)


@_instruction
def extract_bits(builder: Any, word: Any, mask: Any) -> Any:
    """extract_bits(word, mask): the bits of `word` under `mask`, packed at the low end."""
    if "+bmi2" in cpu_target.target_context.codegen().magic_tuple()[2]:
        return call(builder, "llvm.x86.bmi.pext.64", word, mask)
    # In round r, each kept bit moves 2^r places if that bit is set in its count of gaps below.
    word = builder.and_(word, mask)
    gaps = builder.shl(builder.not_(mask), WORD(1))
    for places in (1, 2, 4, 8, 16, 32):
        odd = gaps
        for reach in (1, 2, 4, 8, 16, 32):
            odd = builder.xor(odd, builder.shl(odd, WORD(reach)))
        moving = builder.and_(odd, mask)
        mask = builder.or_(builder.xor(mask, moving), builder.lshr(moving, WORD(places)))
        moved = builder.and_(word, moving)
        word = builder.or_(builder.xor(word, moved), builder.lshr(moved, WORD(places)))
        gaps = builder.and_(gaps, builder.not_(odd))
    return word


@_instruction
def atomic_load(builder: Any, words: Any, index: Any) -> Any:
    """atomic_load(words, index): words[index], and all that its writer wrote before."""
    return builder.load_atomic(builder.gep(words, [index]), "acquire", 8)


@_instruction
def atomic_store(builder: Any, words: Any, index: Any, value: Any) -> None:
    """atomic_store(words, index, value): set words[index], after all that was written before."""
    builder.store_atomic(value, builder.gep(words, [index]), "release", 8)


@_instruction
def atomic_add(builder: Any, words: Any, index: Any, amount: Any) -> Any:
    """atomic_add(words, index, amount): add, and return the old value."""
    return builder.atomic_rmw("add", builder.gep(words, [index]), amount, "acq_rel")


@_instruction
def atomic_min(builder: Any, words: Any, index: Any, value: Any) -> Any:
    """atomic_min(words, index, value): lower words[index] to `value`; return the old value."""
    return builder.atomic_rmw("min", builder.gep(words, [index]), value, "acq_rel")


@_instruction
def atomic_max(builder: Any, words: Any, index: Any, value: Any) -> Any:
    """atomic_max(words, index, value): raise words[index] to `value`; return the old value."""
    return builder.atomic_rmw("max", builder.gep(words, [index]), value, "acq_rel")


@_instruction
def compare_and_swap(builder: Any, words: Any, index: Any, expected: Any, value: Any) -> Any:
    """compare_and_swap(words, index, expected, value): store if as expected; return the old."""
    outcome = builder.cmpxchg(builder.gep(words, [index]), expected, value, "acq_rel", "acquire")
    return builder.extract_value(outcome, 0)
