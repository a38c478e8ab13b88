"""A glTF file's textures: checked for damage, and left undecoded."""

import io

from PIL import Image

from scout_env.errors import InputError
from scout_env.scenes.formats.gltf.asset import Asset, describe
from scout_env.scenes.formats.gltf.features import require, unsupported
from scout_env.scenes.formats.gltf.schema import item
from scout_env.scenes.mesh import Texture

KTX2_AND_BASIS_SIGNATURES = (b"\xabKTX", b"sB")
JPEG_SCAN, JPEG_END = b"\xff\xda", b"\xff\xd9"


class Textures:
    """By glTF texture index. Those that show the same image are the same `Texture`."""

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._of_image: dict[int, Texture] = {}

    def __getitem__(self, index: int) -> Texture:
        texture = item(self._asset.document.textures, index, "texture")
        image = texture.webp_source if texture.source is None else texture.source
        if image is None:
            require(texture.extensions)
            raise InputError(f"texture {index} has no image")
        if image not in self._of_image:
            self._of_image[image] = Texture(self._image_file(image))
        return self._of_image[image]

    def _image_file(self, index: int) -> bytes:
        image = item(self._asset.document.images, index, "image")
        if image.uri is not None:
            data = self._asset.fetch(image.uri)
        elif image.buffer_view is not None:
            data = bytes(self._asset.view(image.buffer_view))
        else:
            raise InputError(f"image {index} has no data")
        _check_image(data, describe("image", index, image.uri))
        return data


def _check_image(data: bytes, name: str) -> None:
    """Finds now what would otherwise fail in mid-episode, when the image is first drawn."""
    if data.startswith(KTX2_AND_BASIS_SIGNATURES):
        raise unsupported(f"KTX2/Basis textures ({name})")
    try:
        with Image.open(io.BytesIO(data)) as image:
            image.verify()
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} is too large: {error}") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{name} is cut off, corrupt or not an image") from error
    # Pillow verifies only a JPEG's header. A whole one has an end marker after its last scan.
    if image.format == "JPEG" and data.find(JPEG_SCAN, data.rfind(JPEG_END) + 1) >= 0:
        raise InputError(f"{name} is cut off")
