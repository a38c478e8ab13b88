"""A glTF file's textures, decoded."""

from scout_env.errors import InputError
from scout_env.scenes.formats.gltf.asset import Asset
from scout_env.scenes.formats.gltf.features import require
from scout_env.scenes.formats.gltf.schema import item
from scout_env.scenes.formats.images import decoded_texture
from scout_env.scenes.texture import Texture


class Textures:
    """By glTF texture index. Those that show the same image are the same `Texture`."""

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._of_image: dict[int, Texture] = {}

    def __getitem__(self, index: int) -> Texture:
        texture = item(self._asset.document.textures, index, "texture")
        sources = texture.ktx2_source, texture.source, texture.webp_source, texture.basis_source
        image = next((source for source in sources if source is not None), None)
        if image is None:
            require(texture.extensions)
            raise InputError(f"texture {index} has no image")
        if image not in self._of_image:
            self._of_image[image] = decoded_texture(*self._asset.image(image))
        return self._of_image[image]
