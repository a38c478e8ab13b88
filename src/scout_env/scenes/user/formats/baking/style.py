"""What a mesh file says of a surface that a `Material` cannot hold."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

AlphaMode: TypeAlias = Literal["OPAQUE", "MASK", "BLEND"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Style:
    """The terms are glTF's."""

    alpha_mode: AlphaMode = "OPAQUE"
    alpha_cutoff: float = 0.5
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    """Along u and v, for all of the material's textures."""
    normal_scale: float = 1.0
    unlit: bool = False
