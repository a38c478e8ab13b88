"""The models that one home may be made of: our own shapes, and any real furniture."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

from scout_env.scenes.homes import catalog
from scout_env.scenes.homes.catalog import Model, Support
from scout_env.scenes.homes.layout import Shapes
from scout_env.scenes.homes.library.prepared import Library

FIRST_REAL_SHAPE = 1_000
"""The shape `FIRST_REAL_SHAPE + n` is the library's `entries[n]`. Lower numbers are ours."""


class Footprint(Protocol):
    """What the layout needs to know of a model."""

    @property
    def category(self) -> str: ...

    @property
    def size(self) -> tuple[float, float, float]: ...

    @property
    def supports(self) -> tuple[Support, ...]: ...


@dataclass(frozen=True)
class Stock:
    """The shapes that the generator draws from.

    Args:
        split: Which of our shapes may be drawn. `unseen` takes a library's held-out models, and
            the other two take the rest.
        library: Real furniture. It replaces our shapes in each category that it has a model of.
        keeps_ours: Whether our shapes stay beside the real ones.
    """

    split: Shapes
    library: Library | None = None
    keeps_ours: bool = False

    @cached_property
    def real_shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape numbers of the library's models in this split, by category."""
        shapes: dict[str, list[int]] = {}
        for number, entry in enumerate(self.library.entries if self.library else ()):
            if entry.held_out == (self.split == "unseen"):
                shapes.setdefault(entry.category, []).append(FIRST_REAL_SHAPE + number)
        return {category: tuple(numbers) for category, numbers in shapes.items()}

    def shapes_of(self, category: str) -> tuple[int, ...]:
        """Returns the shapes to draw from. The category is one of ours, or in `real_shapes`."""
        real = self.real_shapes.get(category)
        if not real:
            return catalog.shapes_in(category, self.split)
        if self.keeps_ours and category in catalog.categories():
            return (*real, *catalog.shapes_in(category, self.split) * len(real))
        return real

    def footprint(self, category: str, shape: int) -> Footprint:
        """Returns a shape's size and supports, without reading a real model's meshes."""
        if self.library and shape >= FIRST_REAL_SHAPE:
            return self.library.entries[shape - FIRST_REAL_SHAPE]
        return catalog.model(category, shape, 0)  # All finishes have the same geometry.

    def model(self, category: str, shape: int, finish: int) -> Model:
        """Returns a shape's model. A real one has only its own finish."""
        if self.library and shape >= FIRST_REAL_SHAPE:
            return self.library.model(shape - FIRST_REAL_SHAPE)
        return catalog.model(category, shape, finish)

    def doubts(self, category: str, shape: int) -> tuple[str, ...]:
        """Returns the warnings to print beside the scores of a home that uses this shape."""
        if self.library and shape >= FIRST_REAL_SHAPE:
            return self.library.entries[shape - FIRST_REAL_SHAPE].doubts
        if category in self.real_shapes:
            return ("The furniture did not fit in the home, so some of our own shapes stand in.",)
        return ()


stock_of = lru_cache(maxsize=32)(Stock)
"""Makes a `Stock` once, since sorting a large library takes longer than drawing a home."""
