"""A glTF file's textures."""

from collections.abc import Callable
from typing import TypeAlias

from scout_env.errors import InputError
from scout_env.scenes.formats.gltf.asset import Asset, describe
from scout_env.scenes.formats.gltf.features import require
from scout_env.scenes.formats.gltf.schema import item
from scout_env.scenes.texture import Texture

TextureMaker: TypeAlias = Callable[[bytes, str], Texture]
"""One of the functions of `formats.images`."""


class Textures:
    """By glTF texture index. Those that show the same image are the same `Texture`."""

    def __init__(self, asset: Asset, make: TextureMaker) -> None:
        self._asset, self._make = asset, make
        self._of_image: dict[int, Texture] = {}

    def __getitem__(self, index: int) -> Texture:
        texture = item(self._asset.document.textures, index, "texture")
        sources = texture.ktx2_source, texture.source, texture.webp_source, texture.basis_source
        image = next((source for source in sources if source is not None), None)
        if image is None:
            require(texture.extensions)
            raise InputError(f"texture {index} has no image")
        if image not in self._of_image:
            self._of_image[image] = self._load(image)
        return self._of_image[image]

    def _load(self, index: int) -> Texture:
        image = item(self._asset.document.images, index, "image")
        if image.uri is not None:
            data = self._asset.fetch(image.uri)
        elif image.buffer_view is not None:
            data = bytes(self._asset.view(image.buffer_view))
        else:
            raise InputError(f"image {index} has no data")
        return self._make(data, describe("image", index, image.uri))
