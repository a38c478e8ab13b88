"""Image files as textures. Damage is found here, and not in mid-episode when one is first drawn.

`name` is what a message calls the image.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PIL import Image

from scout_env.arrays import Pixels
from scout_env.errors import InputError
from scout_env.scenes.formats.ktx2 import BASIS_SIGNATURE, KTX2_SIGNATURE, GpuImage
from scout_env.scenes.texture import Mipmap, Texture

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "TGA")
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"


def decoder(data: bytes, name: str) -> Callable[[], Mipmap]:
    """Checks a file quickly, and well enough if it can only have been cut off."""
    if data.startswith((KTX2_SIGNATURE, BASIS_SIGNATURE)):
        return GpuImage(data, name).decode
    with _opened(data, name) as image:
        image.verify()
    # Pillow verifies only a JPEG's header. A whole one has an end marker after its last scan.
    if image.format == "JPEG" and data.find(JPEG_SCAN, data.rfind(JPEG_END) + 1) >= 0:
        raise InputError(f"{name} is cut off")
    return partial(_decode, data, name)


def decoded_texture(data: bytes, name: str) -> Texture:
    return Texture(decoder(data, name)())


def is_grey(data: bytes, name: str) -> bool:
    """Whether the file has one channel."""
    if data.startswith((KTX2_SIGNATURE, BASIS_SIGNATURE)):
        return False
    with _opened(data, name) as image:
        return image.mode in ("1", "L", "I;16")


def rgba_pixels(image: Image.Image) -> Pixels:
    if image.mode.startswith("I;16"):  # Pillow would clip these levels, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGBA"))


def _decode(data: bytes, name: str) -> Mipmap:
    with _opened(data, name) as image:
        return Mipmap.of(rgba_pixels(image))


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} is too large: {error}") from error
    except (OSError, SyntaxError, ValueError, TypeError, IndexError, NotImplementedError) as error:
        raise InputError(f"{name} is cut off, corrupt or not an image") from error
