"""Decodes image files as textures.

Damage is found when a file is loaded, and not in mid-episode when it is first drawn. Throughout,
`name` is what an error message calls the image.
"""

import io
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from scout_env.arrays import Pixels
from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.texture import Mipmap, Texture
from scout_env.scenes.user.formats.ktx2 import BASIS_SIGNATURE, KTX2_SIGNATURE, MAX_TEXELS, GpuImage

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "DDS", "PPM", "TGA")
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"
MAX_IMAGE_PX = 16_384**2
"""A larger image is refused. One with more than `MAX_TEXELS` is scaled down."""
MAX_TEXELS_A_FILE = 16 * MAX_TEXELS
_DAMAGE = OSError, SyntaxError, ValueError, TypeError, IndexError, NotImplementedError, struct.error
_GPU_SIGNATURES = KTX2_SIGNATURE, BASIS_SIGNATURE


def decoder(data: bytes, name: str) -> Callable[[], Mipmap]:
    """Checks an image's header and end quickly, and returns a function that decodes it."""
    if data.startswith(_GPU_SIGNATURES):
        return GpuImage(data, name).decode
    with _opened(data, name) as image:
        image.verify()
    # Pillow verifies only a JPEG's header. A whole one has an end marker after its last scan.
    if image.format == "JPEG" and data.find(JPEG_SCAN, data.rfind(JPEG_END) + 1) >= 0:
        raise InputError(f"{name} is cut off")
    return partial(_decode, data, name)


def decoded_texture(data: bytes, name: str) -> Texture:
    """Decodes an image file's bytes to a texture.

    Raises:
        InputError: The image is damaged or too large. The message calls it `name`.
    """
    return Texture(decoder(data, name)())


def require_few_texels(images: Iterable[tuple[bytes, str]]) -> None:
    """Checks the total size of a model's images from their headers, before any is decoded.

    Args:
        images: Each image's encoded bytes, and its name for messages.

    Raises:
        TooLargeError: One image, or all of them together, exceed the limit.
    """
    total = 0
    for data, name in images:
        try:
            if data.startswith(_GPU_SIGNATURES):
                total += GpuImage(data, name).texel_count
            else:
                with _opened(data, name) as image:
                    total += min(image.width * image.height, MAX_TEXELS)
        except TooLargeError:
            raise
        except InputError:
            continue  # It is left out when it is read.
        if total > MAX_TEXELS_A_FILE:
            raise TooLargeError(f"its textures exceed the limit of {MAX_TEXELS_A_FILE:,} px in all")


def is_grey(data: bytes, name: str) -> bool:
    """Returns whether an image has a single channel."""
    if data.startswith(_GPU_SIGNATURES):
        return False
    with _opened(data, name) as image:
        return image.mode in ("1", "L", "I;16")


def rgba_pixels(image: Image.Image) -> Pixels:
    """Converts an image of any mode to 8-bit RGBA, (height, width, 4)."""
    if image.mode.startswith("I;16"):  # Pillow would clip these levels, not scale them.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))


def _decode(data: bytes, name: str) -> Mipmap:
    with _opened(data, name) as image:
        if image.width * image.height > MAX_TEXELS:
            # A JPEG can be decoded straight to half its size.
            image.draft("RGB", (image.width // 2, image.height // 2))
        if (factor := math.ceil(math.sqrt(image.width * image.height / MAX_TEXELS))) > 1:
            size = max(image.width // factor, 1), max(image.height // factor, 1)
            # Pillow would blend these modes on a copy of the whole, or not at all.
            blends = image.mode in ("RGB", "L")
            small = image.resize(size, Image.Resampling.BOX if blends else Image.Resampling.NEAREST)
            image.close()
            return Mipmap.of(rgba_pixels(small))
        return Mipmap.of(rgba_pixels(image))


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[Image.Image]:
    try:
        with _image_in(data) as image:
            if image.width * image.height > MAX_IMAGE_PX:
                raise Image.DecompressionBombError(
                    f"it has {image.width:,} x {image.height:,} px, and the limit is as many as "
                    "16,384 x 16,384"
                )
            yield image
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"{name} is too large: {error}") from error
    except _DAMAGE as error:
        raise InputError(f"{name} is cut off, corrupt or not an image") from error


def _image_in(data: bytes) -> Image.Image:
    """Opens an image. PNG and JPEG bypass `Image.open`, whose global limit refuses large scans."""
    for reader in (PngImageFile, JpegImageFile):
        with suppress(SyntaxError):  # It is of another format.
            return reader(io.BytesIO(data))
    return Image.open(io.BytesIO(data), formats=FORMATS)
