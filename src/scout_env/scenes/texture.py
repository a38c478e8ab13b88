"""A material's image, with the mip levels that its file has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from scout_env.arrays import Pixels
from scout_env.errors import InputError


class Mipmap(NamedTuple):
    """An image's RGBA mip levels. Each has half the sides of the last, rounded down, or 1."""

    texels: Pixels
    """The pixels of all levels, end to end, (texels, 4)."""
    height: int
    width: int
    level_count: int

    @classmethod
    def of(cls, *levels: Pixels) -> Self:
        """Packs mip levels, each (height, width, 4), given from the largest down.

        Raises:
            InputError: If a level has the wrong shape.
        """
        first = levels[0]
        if first.ndim != 3 or first.shape[2] != 4 or not first.size:
            raise InputError(
                f"A texture must have the shape (height, width, 4), not {first.shape}."
            )
        shapes = level_shapes(first.shape[0], first.shape[1], len(levels))
        if [level.shape for level in levels] != shapes:
            raise InputError(f"A texture's mip levels must have the shapes {shapes}.")
        rows = [np.ascontiguousarray(level, np.uint8).reshape(-1, 4) for level in levels]
        texels = np.concatenate(rows) if len(rows) > 1 else rows[0]
        return cls(texels, first.shape[0], first.shape[1], len(levels))

    @property
    def levels(self) -> list[Pixels]:
        """The levels from the largest down, as views of `texels`, each (height, width, 4)."""
        shapes = level_shapes(self.height, self.width, self.level_count)
        parts = np.split(self.texels, np.cumsum([height * width for height, width, _ in shapes]))
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]


def level_shapes(height: int, width: int, count: int) -> Sequence[tuple[int, int, int]]:
    """Returns the array shapes of the first `count` mip levels of an RGBA image."""
    return [(max(height >> level, 1), max(width >> level, 1), 4) for level in range(count)]


@dataclass(frozen=True, eq=False)
class Texture:
    """An image for a material. It repeats outside the uv range of 0 to 1.

    Attributes:
        source: uint8 RGBA pixels, (height, width, 4), or RGB ones in a `Scene` for `scenes=`. The
            loaders may also give mip levels, or a function that decodes them.
    """

    source: Pixels | Mipmap | Callable[[], Mipmap]

    @property
    def mipmap(self) -> Mipmap:
        """The mip levels. They are decoded on first use, as most loaded objects are never drawn."""
        if isinstance(self.source, Mipmap):
            return self.source
        # In Python 3.11, a `cached_property` would let only one texture decode at a time.
        kept: dict[str, Mipmap] = vars(self)
        if "mipmap" not in kept:
            decoded = self.source() if callable(self.source) else Mipmap.of(self.source)
            kept.setdefault("mipmap", decoded)  # Another thread may have stored its own by now.
        return kept["mipmap"]

    @property
    def awaits_decoding(self) -> bool:
        """Whether the source is a function that has not been called yet."""
        return callable(self.source) and "mipmap" not in vars(self)

    @property
    def pixels(self) -> Pixels:
        """The largest mip level as uint8 RGBA, (height, width, 4)."""
        return self.mipmap.levels[0]

    @cached_property
    def has_alpha(self) -> bool:
        """Whether any pixel is less than fully opaque."""
        return bool(self.mipmap.texels[:, 3].min() < 255)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles only the source, which can be far smaller than the decoded pixels."""
        return type(self), (self.source,)
