"""Moves lanes to and from memory, and picks single ones out.

`memory` is a contiguous array or a pointer, and an offset counts its elements. Nothing is checked.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from scout_env.render.raster.lanes import LANES, LanesType, broadcast, call_llvm, primitive

_INTS = LanesType(types.int32)


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Emits the address that the first two arguments name."""
    memory, start = signature.args[0], values[0]
    if isinstance(memory, types.Array):
        start = context.make_array(memory)(context, builder, start).data
    return builder.gep(start, [context.cast(builder, values[1], signature.args[1], types.intp)])


def _lanes_of(memory: Any) -> LanesType:
    return _INTS if memory.dtype == types.uint8 else LanesType(memory.dtype)


@primitive(lambda address, dtype: types.CPointer(dtype.instance_type))
def pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns `address` as a pointer to elements of the NumPy scalar type `dtype`."""
    return builder.inttoptr(values[0], context.get_value_type(signature.return_type))


@primitive(lambda address, count, dtype: dtype.dtype[::1](types.intp, types.intp, dtype))
def records(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns the array of `count` elements of `dtype` that lies at `address`."""
    array = context.make_array(signature.return_type)(context, builder)
    element = context.get_data_type(signature.return_type.dtype)
    size = cgutils.intp_t(context.get_abi_sizeof(element))
    data = builder.inttoptr(values[0], array.data.type)
    layout = {"shape": [values[1]], "strides": [size], "itemsize": size}
    context.populate_array(array, data=data, meminfo=None, **layout)
    return array._getvalue()


@primitive(lambda counter, amount: types.intp(counter, types.intp))
def atomic_add(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Adds `amount` to `counter[0]` atomically, and returns the value before.

    A thread that sees the sum also sees all that the adding thread wrote before it.
    """
    address = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.atomic_rmw("add", address, values[1], "acq_rel")


@primitive(lambda memory, offset: _lanes_of(memory))
def load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Reads sixteen float32 or int32 from `offset` on. Bytes are widened to int32."""
    stored = ir.VectorType(context.get_value_type(signature.args[0].dtype), LANES)
    source = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
    lanes = builder.load(source, align=1, typ=stored)
    return builder.zext(lanes, context.get_value_type(signature.return_type))


@primitive(lambda memory, offset, value: types.none)
def store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Writes `value` to the sixteen elements from `offset` on. A scalar is repeated."""
    memory, _, value = signature.args
    stored = ir.VectorType(context.get_value_type(memory.dtype), LANES)
    target = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
    lanes = broadcast(context, builder, values[2], value, _lanes_of(memory))
    builder.store(builder.trunc(lanes, stored), target, align=1)


@primitive(lambda memory, offsets: _INTS)
def gather(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Reads the int32 at each of sixteen `offsets` from the pointer `memory`."""
    words, wide = context.get_value_type(_INTS), ir.VectorType(cgutils.intp_t, LANES)
    start = builder.ptrtoint(values[0], cgutils.intp_t)
    starts = broadcast(context, builder, start, types.intp, LanesType(types.intp))
    byte_offsets = builder.mul(builder.sext(values[1], wide), wide([4] * LANES))
    addresses = builder.add(starts, byte_offsets)
    pointers = builder.inttoptr(addresses, ir.VectorType(values[0].type, LANES))
    every_lane = ir.VectorType(cgutils.bool_t, LANES)([1] * LANES)
    name = f"llvm.masked.gather.v{LANES}i32.v{LANES}p0"
    return call_llvm(builder, name, words, pointers, cgutils.int32_t(4), every_lane, words(None))


@primitive(lambda memory, start, offsets: types.UniTuple(_INTS, 2))
def gather_pairs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Reads the int32 at each of sixteen `offsets` from `start`, and the one after each.

    Sixteen plain loads of eight bytes take less time than one gather instruction does.
    """
    first, pair = _element(context, builder, signature, values), ir.IntType(64)
    pairs = ir.VectorType(pair, LANES)(ir.Undefined)
    for n in map(cgutils.int32_t, range(LANES)):
        offset = builder.zext(builder.extract_element(values[2], n), cgutils.intp_t)
        address = builder.bitcast(builder.gep(first, [offset]), pair.as_pointer())
        pairs = builder.insert_element(pairs, builder.load(address, align=4, typ=pair), n)
    words = builder.bitcast(pairs, ir.VectorType(cgutils.int32_t, 2 * LANES))
    return context.make_tuple(builder, signature.return_type, _halves(builder, words))


@primitive(lambda memory, offset: types.UniTuple(_INTS, 2))
def load_pairs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Reads sixteen adjacent pairs of int32, and returns their first and their second halves."""
    stored = ir.VectorType(cgutils.int32_t, 2 * LANES)
    source = builder.bitcast(_element(context, builder, signature, values), stored.as_pointer())
    words = builder.load(source, align=4, typ=stored)
    return context.make_tuple(builder, signature.return_type, _halves(builder, words))


@primitive(lambda source, offset, target, place: types.none)
def copy_pair(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Copies two int32 with one load and one store. `place`, the target's offset, is even."""
    pair = ir.IntType(64)
    to = _element(context, builder, signature.replace(args=signature.args[2:]), values[2:])
    start = builder.bitcast(_element(context, builder, signature, values), pair.as_pointer())
    both = builder.load(start, align=4, typ=pair)
    # LLVM would turn a loop of plain stores into gather instructions, which are slower.
    builder.store_atomic(both, builder.bitcast(to, pair.as_pointer()), "unordered", 8)


def _halves(builder: Any, words: Any) -> list[Any]:
    return [_shuffle(builder, words, range(half, 2 * LANES, 2)) for half in (0, 1)]


def _shuffle(builder: Any, vector: Any, order: Sequence[int]) -> Any:
    indices = ir.VectorType(cgutils.int32_t, len(order))(list(order))
    return builder.shuffle_vector(vector, vector, indices)


@primitive(lambda memory, offset, stride, block: types.none(memory, offset, types.intp, block))
def store_rows(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Writes a block of 4 x 4 words as four rows of RGB, each with four spare bytes after it."""
    start = _element(context, builder, signature, values)
    levels = builder.bitcast(values[3], ir.VectorType(cgutils.int8_t, 4 * LANES))
    for row in range(4):
        order = [16 * column + 4 * row + channel for column in range(4) for channel in range(3)]
        rgb = _shuffle(builder, levels, order + order[:4])
        target = builder.gep(start, [builder.mul(values[2], cgutils.intp_t(row))])
        builder.store(rgb, builder.bitcast(target, rgb.type.as_pointer()), align=1)


@primitive(lambda: _INTS)
def lane_numbers(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns the numbers 0 to 15, one in each lane."""
    return context.get_value_type(_INTS)(list(range(LANES)))


@primitive(lambda scalar: LanesType(types.float32))
def spread(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns `scalar` as a float32 in every lane."""
    return broadcast(context, builder, values[0], signature.args[0], signature.return_type)


@primitive(lambda lanes, number: lanes.dtype)
def lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns the value in the lane with that `number`."""
    return builder.extract_element(*values)


@primitive(lambda mask: types.intp)
def bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns an integer whose bit n is lane n of `mask`."""
    return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), cgutils.intp_t)


@primitive(lambda number: number)
def lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns the position of the lowest bit that is set in `number`."""
    return builder.cttz(values[0], cgutils.true_bit)


@primitive(lambda memory, offset: types.none)
def prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Starts to bring an element into the cache. An address out of bounds is harmless."""
    address = builder.bitcast(_element(context, builder, signature, values), cgutils.voidptr_t)
    read, nearest_level, data = map(cgutils.int32_t, (0, 3, 1))
    call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, nearest_level, data)
