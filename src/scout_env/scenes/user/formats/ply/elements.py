"""Parses a PLY file's header, and reads its elements as columns."""

import re
import struct
import warnings
from collections import defaultdict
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
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_END_OF_HEADER = re.compile(rb"^end_header[ \t]*\r?\n", re.MULTILINE)


class _Property(NamedTuple):
    name: str
    type: str
    """A code that `struct` and NumPy both know, such as "<f"."""
    length_type: str = ""
    """The type of a list's length. It is empty for a single number."""


class Lists(NamedTuple):
    """The column of a list property: each list's length, and all their values end to end."""

    lengths: Ints
    values: NDArray[Any]


Columns = dict[str, Any]
"""An array or `Lists` for each property of an element, by its name in lower case."""


class Header:
    """A PLY file's header.

    Attributes:
        counts: The number of rows of each element, by its name.
        texture_file: The image that a `TextureFile` comment names, or "".
    """

    def __init__(self, data: bytes) -> None:
        end = _END_OF_HEADER.search(data, 0, 1_000_000)
        if not data.removeprefix(b"\xef\xbb\xbf").lower().startswith(b"ply") or not end:
            raise InputError("it has no whole PLY header; is it cut off, or in UTF-16?")
        self._size, self._order, self.texture_file = end.end(), "", ""
        self.counts: dict[str, int] = {}
        self._properties: defaultdict[str, list[_Property]] = defaultdict(list)
        element = ""
        # Comments may be in any encoding, and a texture's name must keep its bytes.
        for line in data[: end.start()].decode(errors="surrogateescape").splitlines()[1:]:
            match line.split():
                case ["format", kind, _] if kind in _BYTE_ORDERS:
                    self._order = _BYTE_ORDERS[kind]
                case ["element", element, count] if re.fullmatch("[0-9]{1,12}", count):
                    self.counts[element] = int(count)
                case ["property", "list", length, kind, name] if {length, kind} <= _TYPES.keys():
                    self._declare(element, name, kind, length)
                case ["property", kind, name] if kind in _TYPES:
                    self._declare(element, name, kind)
                case ["comment", "TextureFile", *_]:
                    self.texture_file = line.partition("TextureFile")[2].strip()
                case ["format" | "element" | "property", *_]:
                    raise InputError(f"its header has a line that we cannot read: {line[:60]!r}")

    def read_elements(self, data: bytes) -> dict[str, Columns]:
        """Reads the columns of each element that has any, from the file that has this header."""
        body = memoryview(data)[self._size :]
        if not self._order:
            body = _numbers_in(bytes(body)).data.cast("B")
        elements, at = {}, 0
        for name, count in self.counts.items():
            try:
                if count and self._properties[name]:
                    elements[name], at = _read(body, at, count, self._properties[name])
            except (ValueError, OverflowError, struct.error):
                raise InputError(f"it is cut off or corrupt, in its {count:,} of {name}") from None
        return elements

    def _declare(self, element: str, name: str, *kinds: str) -> None:
        # Text is converted to doubles, and is then read like a binary file of doubles.
        types = [self._order + _TYPES[kind] if self._order else "=d" for kind in kinds]
        self._properties[element].append(_Property(name.lower(), *types))


def _numbers_in(text: bytes) -> NDArray[np.float64]:
    try:
        with warnings.catch_warnings(action="error"):  # Older NumPy only warns of a bad word.
            return np.fromstring(text, sep=" ") if text.strip() else np.zeros(1)[:0]
    except (ValueError, DeprecationWarning):
        raise InputError("it has a word that is not a number") from None


def _read(
    body: memoryview, at: int, count: int, properties: list[_Property]
) -> tuple[Columns, int]:
    """Reads `count` rows from the offset `at`, and returns them with the offset after them.

    In most files every row is as long as the first, and then they are read as one array.
    """
    if count > len(body) - at:
        raise ValueError
    first, _ = _read_rows(body, at, 1, properties)
    fields: list[Any] = []
    for number, (name, kind, length_type) in enumerate(properties):
        if length_type:
            fields.append((f"length {number}", length_type))
        fields.append((str(number), kind, first[name].values.shape if length_type else ()))
    row = np.dtype(fields)
    if at + count * row.itemsize > len(body):
        return _read_rows(body, at, count, properties)
    rows, columns = np.frombuffer(body, row, count, at), Columns()
    for number, (name, _, length_type) in enumerate(properties):
        columns[name] = values = rows[str(number)]
        if length_type:
            lengths = rows[f"length {number}"].astype(np.int64)
            if (lengths != values.shape[1]).any():
                return _read_rows(body, at, count, properties)
            columns[name] = Lists(lengths, values.ravel())
    return columns, at + rows.nbytes


def _read_rows(
    body: memoryview, at: int, count: int, properties: list[_Property]
) -> tuple[Columns, int]:
    """Does what `_read` does one row at a time, so that lists may differ in length."""
    lengths: list[list[int]] = [[] for _ in properties]
    values = [bytearray() for _ in properties]
    for _ in range(count):
        for number, (_, kind, length_type) in enumerate(properties):
            length = 1
            if length_type:
                length = int(struct.unpack_from(length_type, body, at)[0])
                at += struct.calcsize(length_type)
                lengths[number].append(length)
            end = at + length * struct.calcsize(kind)
            if not at <= end <= len(body):
                raise ValueError
            values[number] += body[at:end]
            at = end
    columns = Columns()
    for (name, kind, length_type), counts, raw in zip(properties, lengths, values, strict=True):
        array = np.frombuffer(raw, kind)
        columns[name] = Lists(np.array(counts), array) if length_type else array
    return columns, at
