"""What a part is made of: a colour or a generated texture, and how it shines."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, wraps
from typing import ParamSpec, cast

import numpy as np
from PIL import ImageColor

from scout_env.arrays import Floats
from scout_env.scenes.mesh import Material
from scout_env.scenes.texture import Texture

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True, eq=False)
class Swatch:
    """A recipe for a `Material`. Its texture is painted on first use, so an unused one is free."""

    color: str = "#ffffff"
    roughness: float = 0.8
    metallic: float = 0.0
    """Keep it under 0.4: there is no environment to reflect, so a pure metal is black."""
    glow: float = 0.0
    """The share of its own colour that it emits."""
    paint: Callable[[], Floats] | None = None
    """Makes the texture: (height, width, 3), sRGB from 0 to 1."""
    repeat_m: float | None = 1.0
    """The size of one repeat. None makes it a print, which is stretched once over each face."""
    lit: float = 1.0
    """The share of the light that reaches it."""

    @cached_property
    def material(self) -> Material:
        """The material, which all meshes of this swatch share."""
        # A surface that glows reflects that much less, or it would burn out to white.
        reflected = self.lit * (1 - self.glow)
        if self.paint is None:
            red, green, blue = (float(channel) for channel in rgb(self.color) ** 2.2)
            return Material(
                color=(red * reflected, green * reflected, blue * reflected, 1.0),
                emission=(red * self.glow, green * self.glow, blue * self.glow),
                metallic=self.metallic,
                roughness=self.roughness,
            )
        image = self.paint()
        return Material(
            color_texture=_texture(image, reflected),
            emission_texture=_texture(image, self.glow) if self.glow else None,
            metallic=self.metallic,
            roughness=self.roughness,
        )


@cache
def plain(color: str, roughness: float = 0.7, metallic: float = 0.0, glow: float = 0.0) -> Swatch:
    """Returns the swatch of one colour, given as `#rrggbb`."""
    return Swatch(color, roughness, metallic, glow)


@cache
def shadowed(swatch: Swatch, lit: float = 0.5) -> Swatch:
    """Returns `swatch` darkened to the share `lit`, since the lights cast no shadows."""
    return replace(swatch, lit=lit * swatch.lit)


def textured(
    repeat_m: float | None, roughness: float = 0.8, metallic: float = 0.0, glow: float = 0.0
) -> Callable[[Callable[Arguments, Floats]], Callable[Arguments, Swatch]]:
    """Decorates a function that paints an image, so that it returns a cached `Swatch` instead.

    The arguments are those of `Swatch`. The image is painted when the material is first used.
    """

    def decorate(paint: Callable[Arguments, Floats]) -> Callable[Arguments, Swatch]:
        @wraps(paint)
        def swatch(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Swatch:
            image = partial(paint, *args, **kwargs)
            return Swatch("#ffffff", roughness, metallic, glow, image, repeat_m)

        return cast("Callable[Arguments, Swatch]", cache(swatch))

    return decorate


def rgb(color: str) -> Floats:
    """Parses a colour into (3,) sRGB values from 0 to 1."""
    return np.asarray(np.divide(ImageColor.getrgb(color)[:3], 255))


def _texture(image: Floats, brightness: float) -> Texture:
    pixels = np.full((*image.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = (image.clip(0, 1) * (255 * brightness ** (1 / 2.2))).round()
    return Texture(pixels)
