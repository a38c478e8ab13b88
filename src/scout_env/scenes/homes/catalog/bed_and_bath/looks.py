"""The cloths, glazes and prints of bedrooms and bathrooms."""

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import (
    palette,
    plain,
    textured,
    textures,
)

U, V = textures.U[::2, ::2], textures.V[::2, ::2]

SHEET = textures.fabric("#efede8")
COVERS = (*palette.PATTERNS, *palette.FABRICS[2:6])
GLAZES = (palette.PORCELAIN, plain("#ece4d3", 0.2), plain("#e6edf0", 0.2))
# Darker than chrome, which would vanish against white porcelain.
NICKEL = plain("#9aa0a8", 0.25, 0.35)
TAPS = (NICKEL, palette.IRON, palette.BRASS)
PASTELS = tuple(plain(c, 0.35) for c in ("#5f9fb8", "#d98a94", "#7fae8e", "#8d7bb5"))
TOWEL_COLORS = ("#4f86a8", "#c9786a", "#e6e0d2", "#6f9478", "#d1a548", "#6b6f78")


@textured(repeat_m=None, roughness=1.0)
def terry(color: str) -> Floats:
    """A towel, with woven bands near both ends."""
    from_middle = np.abs(V - 0.5)
    bands = (np.abs(from_middle - 0.4) < 0.018) | (np.abs(from_middle - 0.35) < 0.007)
    thread = "#5a7088" if color == "#e6e0d2" else "#f0ece2"
    pile = 0.045 * textures.noise(0.8, 0.8)[::2, ::2]
    return textures.shaded(textures.blend(color, thread, 0.85 * bands), pile)


@textured(repeat_m=None, roughness=0.12, glow=0.3)
def silvering() -> Floats:
    """Nothing is reflected, so a mirror gets a painted, blurred room and two glints."""
    room = textures.blend(
        "#d5e2e8", "#8698a3", V + 0.35 * np.tanh(14 * (U - 0.68)) * (V > 0.2) - 0.05
    )
    slant = U + 0.7 * V
    glints = np.exp(-(((slant - 0.58) / 0.07) ** 4)) + np.exp(-(((slant - 0.74) / 0.02) ** 4))
    image: Floats = room + 0.55 * glints[..., None] * (1 - room)
    return image


@textured(repeat_m=None, roughness=0.2)
def washer_drum() -> Floats:
    """The pierced steel drum, as seen through a porthole."""
    radius, angle = np.hypot(U - 0.5, V - 0.5), np.arctan2(U - 0.5, V - 0.5)
    holes = (np.cos(20 * angle) > 0.3) & (np.cos(75 * radius) > 0.3) & (radius > 0.2)
    sheen = 0.6 * np.exp(-60 * (U + V - 0.7) ** 2)
    return textures.blend(
        "#141a22", "#7c8a99", 0.25 + 0.2 * np.cos(22 * radius) - 0.4 * holes + sheen
    )


@textured(repeat_m=None, roughness=0.4)
def pierced(color: str, across: int, down: int) -> Floats:
    """Plastic with rows of slots."""
    slots = (np.abs(U * across % 1 - 0.5) < 0.22) & (np.abs(V * down % 1 - 0.5) < 0.32)
    return textures.shaded(color, -0.68 * (slots & (np.abs(V - 0.5) < 0.42)))


TOWELS = tuple(map(terry, TOWEL_COLORS))
