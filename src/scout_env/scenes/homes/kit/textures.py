"""Textures that tile. With no mipmaps, fine detail would sparkle, so they are small and soft."""

from functools import cache
from random import Random

import numpy as np

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit.swatch import rgb, textured

SIZE = 256
U, V = np.meshgrid(*[(np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE] * 2)
COARSE_U, COARSE_V = U[::2, ::2], V[::2, ::2]


@cache
def noise(across_px: float, down_px: float, seed: int = 0) -> Floats:
    """Returns blurred noise that tiles, (SIZE, SIZE), with mean 0 and standard deviation 1."""
    white = np.frombuffer(Random(seed).randbytes(SIZE * SIZE), np.uint8).reshape(SIZE, SIZE)
    blur = (np.fft.rfftfreq(SIZE) * across_px) ** 2 + (np.fft.fftfreq(SIZE)[:, None] * down_px) ** 2
    field = np.fft.irfft2(np.fft.rfft2(white - white.mean()) * np.exp(-2 * np.pi**2 * blur))
    scaled: Floats = (field / field.std()).astype(np.float32)
    return scaled


def shaded(color: str | Floats, change: Floats) -> Floats:
    """Returns a colour or an image made lighter by the fraction `change` at each pixel."""
    return (rgb(color) if isinstance(color, str) else color) * (1 + change[..., None])


def blend(under: str, over: str, cover: Floats) -> Floats:
    """Returns an image that is `under` where `cover` is 0 or less, and `over` from 1 on."""
    image: Floats = rgb(under) + (rgb(over) - rgb(under)) * cover.clip(0, 1)[..., None]
    return image


@textured(repeat_m=0.9, roughness=0.55)
def wood(color: str) -> Floats:
    """Paints wood grain."""
    return shaded(color, _grain())


@textured(repeat_m=1.6, roughness=0.5)
def planks(color: str) -> Floats:
    """Paints floorboards 16 cm wide."""
    row = (V * 10).astype(int)
    along = (U + row * 0.37) % 1
    tone = noise(0.1, 0.1)[row, (along < 0.5) * 9]
    joints = ((V * 10) % 1 < 10 / SIZE) | (along % 0.5 < 1 / SIZE)
    grain = _grain()[(V * SIZE).astype(int), (along * SIZE).astype(int) % SIZE]
    return shaded(color, 0.04 * tone + 0.8 * grain - 0.2 * joints)


@textured(repeat_m=1.2, roughness=0.3)
def tile(color: str, grout: str, across: int = 4, down: int = 4, stagger: float = 0.0) -> Floats:
    """Paints `across` by `down` tiles on a square of 1.2 m.

    Each row is shifted by `stagger` tiles. At 0.5 they lie like bricks, and `down` must be even.
    """
    row = (V * down).astype(int)
    column = (U * across + stagger * row) % across
    joints = (column % 1 < 1.2 * across / SIZE) | ((V * down) % 1 < 1.2 * down / SIZE)
    tone = 0.015 * noise(0.1, 0.1)[row, column.astype(int)] + 0.01 * noise(5, 5)
    return shaded(blend(color, grout, joints * 1.0), tone)


@textured(repeat_m=1.0, roughness=0.25)
def marble(color: str, vein: str) -> Floats:
    """Paints veined stone."""
    wander = np.sin(2 * np.pi * (U + 2 * V) + 1.1 * noise(18, 18) + 0.25 * noise(3, 3, 1))
    veins = np.exp(-7 * np.abs(wander)) * (0.55 + 0.2 * noise(14, 14, 2))
    return blend(color, vein, veins + 0.08 + 0.06 * noise(7, 7, 3))


@textured(repeat_m=0.6, roughness=0.45)
def speckled(color: str, fleck: str) -> Floats:
    """Paints flecks, as in granite or soil."""
    return blend(color, fleck, 0.2 + 0.4 * noise(1.2, 1.2))


@textured(repeat_m=2.0, roughness=0.95)
def plaster(color: str) -> Floats:
    """Paints a matt, slightly mottled surface."""
    return shaded(color, 0.004 * noise(14, 14) + 0.006 * noise(1.2, 1.2))


@textured(repeat_m=0.7, roughness=1.0)
def fabric(color: str) -> Floats:
    """Paints plain woven cloth."""
    return shaded(color, _weave())


@textured(repeat_m=0.5, roughness=1.0)
def striped(color: str, stripe: str, count: int = 6) -> Floats:
    """Paints cloth with `count` stripes to half a metre."""
    return shaded(blend(color, stripe, 4 * np.sin(2 * np.pi * count * U)), _weave())


@textured(repeat_m=0.5, roughness=1.0)
def checked(color: str, stripe: str) -> Floats:
    """Paints cloth with four checks to half a metre."""
    bands = (8 * np.sin(2 * np.pi * 4 * np.stack([U, V]))).clip(0, 1).mean(axis=0)
    return shaded(blend(color, stripe, bands), _weave())


@textured(repeat_m=0.8, roughness=0.48)
def leather(color: str) -> Floats:
    """Paints blotchy, finely grained leather."""
    return shaded(color, 0.035 * noise(12, 12) + 0.02 * noise(1, 1))


@textured(repeat_m=1.0, roughness=1.0)
def carpet(color: str) -> Floats:
    """Paints a short pile."""
    return shaded(color, 0.035 * noise(0.9, 0.9) + 0.012 * noise(9, 9))


@textured(repeat_m=0.3, roughness=0.8)
def wicker(color: str) -> Floats:
    """Paints woven cane."""
    over = np.sin(2 * np.pi * 6 * U + np.pi * (V * 20).astype(int))
    strands = np.abs(np.sin(np.pi * 20 * V))
    return shaded(color, 0.12 * over + 0.25 * (strands - 0.7) + 0.03 * noise(6, 2))


@textured(repeat_m=0.6, roughness=0.38, metallic=0.25)
def brushed(color: str) -> Floats:
    """Paints brushed sheet metal."""
    return shaded(color, 0.012 * noise(40, 0.8) + 0.015 * noise(60, 14))


@textured(repeat_m=None, roughness=0.5)
def foliage(color: str) -> Floats:
    """Paints a `leaf`, with a pale midrib and side veins."""
    off_rib = np.abs(V - 0.5)
    veins = np.sin(2 * np.pi * 7 * (U - 0.5 * off_rib)).clip(0) ** 6
    return shaded(color, 0.45 * np.exp(-40 * off_rib) + 0.14 * veins + 0.05 * noise(12, 12))


@cache
def _grain() -> Floats:
    rings = np.sin(2 * np.pi * 11 * V + 2.4 * noise(45, 9, 1))
    grain: Floats = 0.022 * rings + 0.028 * noise(22, 0.7) + 0.025 * noise(60, 5, 2)
    return grain


@cache
def _weave() -> Floats:
    return 0.018 * (noise(3, 0.6) + noise(0.6, 3, 1)) + 0.01 * noise(14, 14)
