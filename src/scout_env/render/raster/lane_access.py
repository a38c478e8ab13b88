"""Moves lanes to and from memory, and picks single ones out.

`memory` is a contiguous array or a pointer, and an offset counts its elements. Nothing is checked.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from scout_env.render.raster.lanes import LANES, LanesType, broadcast, call_llvm, primitive


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emits the address that the first two arguments name."""
    memory, start = signature.args[0], values[0]
    if isinstance(memory, types.Array):
        start = context.make_array(memory)(context, builder, start).data
    return builder.gep(start, [context.cast(builder, values[1], signature.args[1], types.intp)])


def _lanes_of(memory: Any) -> LanesType:
    return LanesType(types.int32 if memory.dtype == types.uint8 else memory.dtype)


@primitive
def pointer(_: Any, address: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(signature.return_type))

    return types.CPointer(dtype.instance_type)(address, dtype), emit


@primitive
def records(_: Any, address: Any, count: Any, dtype: Any) -> Any:
    """The structured array at an address."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, size = context.make_array(signature.return_type)(context, builder), dtype.dtype.size
        data = builder.inttoptr(values[0], array.data.type)
        populate_array(array, data, [values[1]], [cgutils.intp_t(size)], size, meminfo=None)
        return array._getvalue()

    return types.Array(dtype.dtype, 1, "C")(types.intp, types.intp, dtype), emit


@primitive
def atomic_add(_: Any, counter: Any, amount: Any) -> Any:
    """Adds to `counter[0]`, and gives what it was. Who sees the sum sees all earlier writes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", address, values[1], "acq_rel")

    return types.intp(counter, types.intp), emit


@primitive
def load(_: Any, memory: Any, offset: Any) -> Any:
    """Sixteen float32 or int32. Bytes widen to int32."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(memory.dtype), LANES)
        source = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
        lanes = builder.load(source, align=1, typ=stored)
        return builder.zext(lanes, context.get_value_type(signature.return_type))

    return _lanes_of(memory)(memory, offset), emit


@primitive
def store(_: Any, memory: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(context.get_value_type(memory.dtype), LANES)
        target = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
        lanes = broadcast(context, builder, values[2], signature.args[2], _lanes_of(memory))
        builder.store(builder.trunc(lanes, stored), target, align=1)
        return context.get_dummy_value()

    return types.none(memory, offset, value), emit


@primitive
def gather(_: Any, memory: Any, offsets: Any) -> Any:
    """The int32 at each of sixteen offsets from a pointer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = context.get_value_type(signature.return_type)
        wide = LanesType(types.int64)
        addresses = builder.add(
            broadcast(
                context, builder, builder.ptrtoint(values[0], cgutils.intp_t), types.intp, wide
            ),
            builder.mul(
                builder.sext(values[1], context.get_value_type(wide)),
                context.get_value_type(wide)([4] * LANES),
            ),
        )
        pointers = builder.inttoptr(addresses, ir.VectorType(values[0].type, LANES))
        every_lane = ir.VectorType(cgutils.bool_t, LANES)([1] * LANES)
        name = f"llvm.masked.gather.v{LANES}i32.v{LANES}p0"
        return call_llvm(
            builder, name, words, pointers, cgutils.int32_t(4), every_lane, words(None)
        )

    return LanesType(types.int32)(memory, offsets), emit


@primitive
def gather_pairs(_: Any, memory: Any, start: Any, offsets: Any) -> Any:
    """The int32 at each offset from `start`, and the one after each.

    Sixteen plain loads of eight bytes take less time than one gather instruction does.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, pair = _element(context, builder, signature, values), ir.IntType(64)
        pairs = ir.VectorType(pair, LANES)(ir.Undefined)
        for n in map(cgutils.int32_t, range(LANES)):
            offset = builder.zext(builder.extract_element(values[2], n), cgutils.intp_t)
            address = builder.bitcast(builder.gep(first, [offset]), pair.as_pointer())
            pairs = builder.insert_element(pairs, builder.load(address, align=4, typ=pair), n)
        words = builder.bitcast(pairs, ir.VectorType(cgutils.int32_t, 2 * LANES))
        return context.make_tuple(builder, signature.return_type, _halves(builder, words))

    return types.UniTuple(LanesType(types.int32), 2)(memory, start, offsets), emit


@primitive
def load_pairs(_: Any, memory: Any, offset: Any) -> Any:
    """Sixteen pairs of int32 that lie end to end: their first halves, and their second."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = ir.VectorType(cgutils.int32_t, 2 * LANES)
        source = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
        words = builder.load(source, align=4, typ=stored)
        return context.make_tuple(builder, signature.return_type, _halves(builder, words))

    return types.UniTuple(LanesType(types.int32), 2)(memory, offset), emit


@primitive
def copy_pair(_: Any, source: Any, offset: Any, target: Any, place: Any) -> Any:
    """Copies two int32 with one load and one store. `place` is even."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = ir.IntType(64)
        to = _element(context, builder, signature.replace(args=signature.args[2:]), values[2:])
        start = builder.bitcast(_element(context, builder, signature, values), pair.as_pointer())
        both = builder.load(start, align=4, typ=pair)
        # LLVM would turn a loop of plain stores into gather instructions, which are slower.
        builder.store_atomic(both, builder.bitcast(to, pair.as_pointer()), "unordered", 8)
        return context.get_dummy_value()

    return types.none(source, offset, target, place), emit


def _halves(builder: Any, words: Any) -> list[Any]:
    return [_shuffle(builder, words, range(half, 2 * LANES, 2)) for half in (0, 1)]


def _shuffle(builder: Any, vector: Any, order: Sequence[int]) -> Any:
    indices = ir.VectorType(cgutils.int32_t, len(order))(list(order))
    return builder.shuffle_vector(vector, vector, indices)


@primitive
def store_rows(_: Any, memory: Any, offset: Any, stride: Any, block: Any) -> Any:
    """Writes a block of 4 x 4 words as four rows of RGB, each with four spare bytes after it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _element(context, builder, signature, values)
        levels = builder.bitcast(values[3], ir.VectorType(cgutils.int8_t, 4 * LANES))
        for row in range(4):
            order = [16 * column + 4 * row + channel for column in range(4) for channel in range(3)]
            rgb = _shuffle(builder, levels, order + order[:4])
            target = builder.gep(start, [builder.mul(values[2], cgutils.intp_t(row))])
            builder.store(rgb, builder.bitcast(target, rgb.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(memory, offset, types.intp, block), emit


@primitive
def lane_numbers(_: Any) -> Any:
    """0 to 15."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.get_value_type(signature.return_type)(list(range(LANES)))

    return LanesType(types.int32)(), emit


@primitive
def spread(_: Any, scalar: Any) -> Any:
    """`scalar` as a float in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return broadcast(context, builder, values[0], signature.args[0], signature.return_type)

    return LanesType(types.float32)(scalar), emit


@primitive
def lane(_: Any, lanes: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return lanes.dtype(lanes, number), emit


@primitive
def bits(_: Any, mask: Any) -> Any:
    """An integer whose bit n is lane n of `mask`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), cgutils.intp_t)

    return types.intp(mask), emit


@primitive
def lowest_bit(_: Any, number: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return number(number), emit


@primitive
def prefetch(_: Any, memory: Any, offset: Any) -> Any:
    """Starts to bring an element into the cache. An address out of bounds is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_element(context, builder, signature, values), cgutils.voidptr_t)
        read, nearest_level, data = map(cgutils.int32_t, (0, 3, 1))
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, nearest_level, data)
        return context.get_dummy_value()

    return types.none(memory, offset), emit
