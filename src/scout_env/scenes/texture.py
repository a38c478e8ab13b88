"""A material's image, with the mip levels that its file has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from scout_env.arrays import Pixels
from scout_env.errors import InputError


class Mipmap(NamedTuple):
    """RGBA levels, largest first. Each has half the sides of the last, rounded down, or 1."""

    texels: Pixels
    """(texels, 4): all the levels, end to end."""
    height: int
    width: int
    level_count: int

    @classmethod
    def of(cls, *levels: Pixels) -> Self:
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
        """Views of `texels`, each (height, width, 4)."""
        shapes = level_shapes(self.height, self.width, self.level_count)
        parts = np.split(self.texels, np.cumsum([height * width for height, width, _ in shapes]))
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]


def level_shapes(height: int, width: int, count: int) -> Sequence[tuple[int, int, int]]:
    return [(max(height >> level, 1), max(width >> level, 1), 4) for level in range(count)]


@dataclass(frozen=True, eq=False)
class Texture:
    """An image that repeats. `source` is RGBA pixels, their mip levels, or what decodes those."""

    source: Pixels | Mipmap | Callable[[], Mipmap]

    @property
    def mipmap(self) -> Mipmap:
        """Decoded late: most objects that are loaded are never drawn."""
        if isinstance(self.source, Mipmap):
            return self.source
        # In Python 3.11, a `cached_property` would let only one texture decode at a time.
        kept: dict[str, Mipmap] = vars(self)
        return kept.get("mipmap") or kept.setdefault(
            "mipmap", self.source() if callable(self.source) else Mipmap.of(self.source)
        )

    @property
    def awaits_decoding(self) -> bool:
        return callable(self.source) and "mipmap" not in vars(self)

    @property
    def pixels(self) -> Pixels:
        """(height, width, 4): the largest level."""
        return self.mipmap.levels[0]

    @cached_property
    def has_alpha(self) -> bool:
        return bool(self.mipmap.texels[:, 3].min() < 255)

    def __reduce__(self) -> tuple[Any, ...]:
        """A file's bytes travel, and not the many more that they decode to."""
        return type(self), (self.source,)
