"""A PLY file's header, and its elements as columns."""

import re
import struct
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scout_env.arrays import Ints
from scout_env.errors import InputError

_TYPES = {
    **{"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"},
    **{"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"},
    **{"float": "f", "double": "d", "float32": "f", "float64": "d", "int64": "q", "uint64": "Q"},
}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_END_OF_HEADER = re.compile(rb"^end_header[ \t]*\r?\n", re.MULTILINE)


class Property(NamedTuple):
    name: str
    type: str
    length_type: str | None
    """Of a list."""


class Element(NamedTuple):
    count: int  # type: ignore[assignment]
    properties: list[Property]


class Lists(NamedTuple):
    lengths: Ints
    values: NDArray[Any]
    """All the lists, end to end."""


Columns = dict[str, Any]
"""By a property's name in lower case: an array, or `Lists`."""


class Header:
    def __init__(self, data: bytes) -> None:
        end = _END_OF_HEADER.search(data, 0, 1_000_000)
        if not data.removeprefix(b"\xef\xbb\xbf").lower().startswith(b"ply") or not end:
            raise InputError("it has no whole PLY header; is it cut off, or in UTF-16?")
        self.size, self.order, self.texture_file = end.end(), "", ""
        self.elements: dict[str, Element] = {}
        properties: list[Property] = []
        for line in data[: end.start()].decode(errors="replace").splitlines()[1:]:
            match line.split():
                case ["format", kind, _] if kind in _ORDERS:
                    self.order = _ORDERS[kind]
                case ["element", name, count] if re.fullmatch("[0-9]{1,12}", count):
                    self.elements[name] = Element(int(count), properties := [])
                case ["property", "list", length, kind, name] if {length, kind} <= _TYPES.keys():
                    properties.append(Property(name.lower(), _TYPES[kind], _TYPES[length]))
                case ["property", kind, name] if kind in _TYPES:
                    properties.append(Property(name.lower(), _TYPES[kind], None))
                case ["comment", "TextureFile", *_]:
                    self.texture_file = line.partition("TextureFile")[2].strip()
                case ["format" | "element" | "property", *_]:
                    raise InputError(f"its header has a line that we cannot read: {line[:60]!r}")


def read_elements(data: bytes, header: Header) -> dict[str, Columns]:
    body, order = memoryview(data)[header.size :], header.order
    if not order:  # Text becomes doubles, and then reads as a binary file of those does.
        body, order = _numbers_in(bytes(body)).data.cast("B"), "="
    elements, at = {}, 0
    for name, (count, declared) in header.elements.items():
        stored = declared if header.order else [Property(n, "d", t and "d") for n, _, t in declared]
        try:
            columns, at = _read(body, at, count, stored, order) if count and stored else ({}, at)
        except (ValueError, OverflowError, struct.error):
            raise InputError(f"it is cut off or corrupt, within its {count:,} of {name}") from None
        elements[name] = columns
    return elements


def _numbers_in(text: bytes) -> NDArray[np.float64]:
    try:
        with warnings.catch_warnings(action="error"):  # Older NumPy stops at a fault, and warns.
            return np.fromstring(text, sep=" ") if text.strip() else np.zeros(1)[:0]
    except (ValueError, DeprecationWarning):
        raise InputError("it has a word that is not a number") from None


def _read(
    body: memoryview, at: int, count: int, properties: list[Property], order: str
) -> tuple[Columns, int]:
    """In most files every row is as long as the first, and then nothing is copied."""
    if count > len(body) - at:
        raise ValueError
    first, _ = _read_rows(body, at, 1, properties, order)
    fields: list[Any] = []
    for number, (name, kind, length_type) in enumerate(properties):
        if length_type:
            fields.append((f"n{number}", order + length_type))
        fields.append(
            (str(number), order + kind, (len(first[name].values),) if length_type else ())
        )
    row = np.dtype(fields)
    lists = [str(number) for number, each in enumerate(properties) if each.length_type]
    if lists and at + count * row.itemsize > len(body):
        return _read_rows(body, at, count, properties, order)
    rows = np.frombuffer(body, row, count, at)
    if any((rows[f"n{number}"] != row[number].shape[0]).any() for number in lists):
        return _read_rows(body, at, count, properties, order)
    columns = {
        name: Lists(rows[f"n{n}"].astype(np.int64), rows[str(n)].ravel())
        if is_list
        else rows[str(n)]
        for n, (name, _, is_list) in enumerate(properties)
    }
    return columns, at + rows.nbytes


def _read_rows(
    body: memoryview, at: int, count: int, properties: list[Property], order: str
) -> tuple[Columns, int]:
    lengths: list[list[int]] = [[] for _ in properties]
    values = [bytearray() for _ in properties]
    sizes = [struct.calcsize(order + each.type) for each in properties]
    for _ in range(count):
        for number, (_, _, length_type) in enumerate(properties):
            length = 1
            if length_type:
                length = int(struct.unpack_from(order + length_type, body, at)[0])
                at += struct.calcsize(order + length_type)
                lengths[number].append(length)
            if not at <= (end := at + length * sizes[number]) <= len(body):
                raise ValueError
            values[number] += body[at:end]
            at = end
    arrays = (np.frombuffer(raw, order + p.type) for raw, p in zip(values, properties, strict=True))
    return {
        each.name: Lists(np.array(counts), array) if each.length_type else array
        for each, counts, array in zip(properties, lengths, arrays, strict=True)
    }, at
