"""A glTF file's textures, decoded."""

from collections.abc import Iterator
from contextlib import suppress

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.texture import Texture
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.gltf import schema
from scout_env.scenes.user.formats.gltf.asset import Asset
from scout_env.scenes.user.formats.images import decoded_texture, require_few_texels


class Textures:
    """By glTF texture index, or None for one that cannot be read. Each image is decoded once."""

    def __init__(self, asset: Asset, flaws: Flaws) -> None:
        self._asset, self._flaws = asset, flaws
        self._of_image: dict[int, Texture | None] = {}

    def __getitem__(self, index: int) -> Texture | None:
        image = _image_of(schema.item(self._asset.document.textures, index, "texture"))
        if image is None:
            self._flaws.add(f"texture {index} has no image that we can read")
            return None
        if not self._of_image:
            require_few_texels(self._all_images())
        if image not in self._of_image:
            self._of_image[image] = None
            with self._flaws.tolerated():
                self._of_image[image] = decoded_texture(*self._asset.image(image, search=True))
        return self._of_image[image]

    def _all_images(self) -> Iterator[tuple[bytes, str]]:
        for image in set(map(_image_of, self._asset.document.textures)):
            with suppress(InputError, MissingDataError):
                yield from [] if image is None else [self._asset.image(image, search=True)]


def _image_of(texture: schema.Texture) -> int | None:
    sources = texture.ktx2_source, texture.source, texture.webp_source, texture.basis_source
    return next((source for source in sources if source is not None), None)
