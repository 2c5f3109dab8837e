"""The network's two inner loops, spelled in vectors of 16-bit integers. Left to itself, the compiler picks narrow ones.

The code is for no particular processor: one with smaller registers does each step in parts. Arrays are contiguous,
and their length, a constant, is a multiple of LANES.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 32
_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_SHORTS, _INTS = ir.VectorType(_SHORT, LANES), ir.VectorType(_INT, LANES)


def _addresses(context: Any, builder: Any, kinds: Any, arrays: Any, length: int) -> Iterator[list[Any]]:
    """For each step through the arrays, where its vector of each lies."""
    starts = [context.make_array(kind)(context, builder, array).data for kind, array in zip(kinds, arrays, strict=True)]
    for offset in range(0, length, LANES):
        yield [builder.bitcast(builder.gep(start, [_INT(offset)]), _SHORTS.as_pointer()) for start in starts]


def _folded(builder: Any, vector: Any, first: range, second: range) -> Any:
    picks = (ir.VectorType(_INT, len(lanes))(list(lanes)) for lanes in (first, second))
    return builder.add(*(builder.shuffle_vector(vector, vector, pick) for pick in picks))


@intrinsic(prefer_literal=True)
def exchange_rows(typing_context: Any, new: Any, old: Any, lost: Any, gained: Any, length: Any) -> Any:
    """`new = old - lost + gained`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for target, *sources in _addresses(context, builder, signature.args[:4], args[:4], length.literal_value):
            start, minus, plus = (builder.load(source, align=2) for source in sources)
            builder.store(builder.add(builder.sub(start, minus), plus), target, align=2)
        return context.get_dummy_value()

    return types.void(new, old, lost, gained, length), emit


@intrinsic(prefer_literal=True)
def clipped_square_dot(typing_context: Any, sums: Any, weights: Any, limit: Any, length: Any) -> Any:
    """`sum(clip(sums, 0, limit) ** 2 * weights)`. A weight times the limit must fit 16 bits, and the result 32."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = ir.VectorType(_INT, LANES // 2)(None)
        for addresses in _addresses(context, builder, signature.args[:2], args[:2], length.literal_value):
            clipped, factors = (builder.load(address, align=2) for address in addresses)
            for beyond, bound in ((">", _SHORTS([limit.literal_value] * LANES)), ("<", _SHORTS(None))):
                clipped = builder.select(builder.icmp_signed(beyond, clipped, bound), bound, clipped)
            products = builder.mul(builder.sext(builder.mul(clipped, factors), _INTS), builder.sext(clipped, _INTS))
            total = builder.add(total, _folded(builder, products, range(0, LANES, 2), range(1, LANES, 2)))
        while (lanes := total.type.count) > 1:
            total = _folded(builder, total, range(lanes // 2), range(lanes // 2, lanes))
        return builder.sext(builder.extract_element(total, _INT(0)), ir.IntType(64))

    return types.int64(sums, weights, limit, length), emit
