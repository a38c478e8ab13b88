"""Looks and prints that the kitchen's machines share."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import Canvas, palette, plain, textured, textures

DARK_STEEL = textures.brushed("#686b70")
BLACK_GLASS = plain("#17181b", 0.2)
COFFEE = plain("#3a2115", 0.15)
CREAM, RED, MINT = (plain(color, 0.3) for color in ("#e8dfc6", "#a92f2a", "#9cc4b8"))
WHITE_GOODS = (palette.STEEL, palette.WHITE_PLASTIC, DARK_STEEL)
ENAMELS = (RED, CREAM, MINT, plain("#2f5586", 0.3))


@textured(repeat_m=None, roughness=0.3, glow=0.6)
def readout(digits: str, width_px: int = 64) -> Floats:
    canvas = Canvas("#0d1012", width_px, 24)
    canvas.text(0.5, 0.5, digits, 0.85, "#7fe6e0")
    return canvas.image()


@textured(repeat_m=None, roughness=0.2)
def oven_window() -> Floats:
    """Smoked glass, with wire racks behind it."""
    canvas = Canvas("#141517")
    canvas.rectangle(0.1, 0.14, 0.9, 0.86, "#33302d", 0.06)
    canvas.rectangle(0.2, 0.22, 0.8, 0.72, "#463e35")
    for y in (0.42, 0.66):
        canvas.line([(0.11, y + 0.06), (0.89, y + 0.06)], 0.018, "#94918b")
        for i in range(-4, 5):
            canvas.line([(0.5 + 0.07 * i, y), (0.5 + 0.09 * i, y + 0.06)], 0.008, "#77736d")
    return canvas.image()


@textured(repeat_m=None, roughness=0.4)
def grille() -> Floats:
    canvas = Canvas("#a9acb0", 64, 64)
    for i in range(6):
        canvas.rectangle(0.05, 0.07 + 0.15 * i, 0.95, 0.15 + 0.15 * i, "#2c2d30")
    return canvas.image()
