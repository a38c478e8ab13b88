"""KTX2 and `.basis` files for the tests. The payloads are the real encoder's."""

import struct
from binascii import crc_hqx
from itertools import pairwise

import alktx2
import numpy as np

LEVEL_INDEX_AT = 80


def colored_levels(height, width, alpha=255):
    """A whole chain in which no level could be made from another. Each has a bright top half."""
    rng, levels = np.random.default_rng(0), []
    for level in range(max(height, width).bit_length()):
        shape = max(height >> level, 1), max(width >> level, 1), 4
        levels.append(np.full(shape, (*rng.integers(30, 180, 3), alpha), np.uint8))
        levels[-1][: shape[0] // 8 * 4, :, :3] += 60
    return levels


def ktx2(levels, codec="uastc", srgb=True, **options):
    if codec == "plain":
        return _plain_ktx2(levels, srgb)
    raw = [(level.tobytes(), level.shape[1], level.shape[0]) for level in levels]
    options = {"srgb": srgb, "linear": not srgb, "quality": 100, "threads": 1} | options
    options.setdefault("zstd_supercompression_level", 6 if codec == "uastc" else None)
    return alktx2.encode_raw_mips_to_ktx2(raw, codec=codec, **options)


def _plain_ktx2(levels, srgb):
    height, width, _ = levels[0].shape
    fields = 43 if srgb else 37, 1, width, height, 0, 0, 1, len(levels), 0
    header = b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I32x", *fields)
    start, index = LEVEL_INDEX_AT + 24 * len(levels), b""
    for level in levels:
        index += struct.pack("<QQQ", start, level.nbytes, level.nbytes)
        start += level.nbytes
    return header + index + b"".join(level.tobytes() for level in levels)


def basis(levels, codec, y_flipped=False):
    """Opaque levels, moved from KTX2 into the older container."""
    levels = [level[::-1] for level in levels] if y_flipped else levels
    source = ktx2(levels, codec, zstd_supercompression_level=None)
    counts, books = (0, 0), [b""] * 3
    if codec == "etc1s":
        (at,) = struct.unpack_from("<Q", source, 64)
        *counts, endpoints, selectors, tables = struct.unpack_from("<HHIII", source, at)
        at += 20 + 20 * len(levels)
        ends = np.cumsum([at, endpoints, selectors, tables])
        books = [source[start:end] for start, end in pairwise(ends)]

    header_size, slice_size = 77, 23
    body, places, slices = b"", [], b""
    start = header_size + slice_size * len(levels)
    for book in books:
        places.append((start + len(body) if book else 0, len(book)))
        body += book
    for number, level in enumerate(levels):
        at, length = struct.unpack_from("<QQ", source, LEVEL_INDEX_AT + 24 * number)
        height, width, _ = level.shape
        sides = width, height, -(-width // 4), -(-height // 4)
        slices += struct.pack("<3xBx4HII2x", number, *sides, start + len(body), length)
        body += source[at : at + length]

    flags = (codec == "etc1s") | y_flipped << 1
    fields = [(len(slices + body), 4), (0, 2)]
    fields += [(len(levels), 3), (1, 3), (codec == "uastc", 1), (flags, 2), (0, 16)]
    for count, (at, length) in zip(counts, places, strict=False):
        fields += [(count, 2), (at, 4), (length, 3)]
    fields += [(places[2][0], 4), (places[2][1], 4), (header_size, 4), (0, 8)]
    header = b"".join(int(number).to_bytes(size, "little") for number, size in fields)
    checksum = crc_hqx(header, 0xFFFF) ^ 0xFFFF
    return b"sB" + struct.pack("<3H", 0x13, header_size, checksum) + header + slices + body
