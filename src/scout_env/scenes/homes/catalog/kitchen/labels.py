"""Printed packaging. The names are made up."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import Canvas, arc, textured, vary

# The colour of the box, of its lettering and of what is in it, and its name.
CEREALS = (
    ("#c8322b", "#fff6dc", "#e8b13e", "CORN\nFLAKES"),
    ("#f0be2c", "#7a2a16", "#b9772f", "HONEY\nRINGS"),
    ("#2c62b0", "#ffffff", "#d9ae66", "OAT\nCRUNCH"),
    ("#3f8a48", "#fff6dc", "#96602f", "BRAN\nBITES"),
)


@textured(repeat_m=None, roughness=0.5)
def cereal_front(color: str, ink: str, grain: str, name: str) -> Floats:
    canvas = Canvas(color, 128, 176)
    canvas.text(0.5, 0.19, name, 0.155, ink)
    canvas.rectangle(0, 0.88, 1, 1, ink)
    canvas.text(0.5, 0.94, "CEREAL", 0.1, color)
    canvas.line([(0.6, 0.6), (0.92, 0.42)], 0.025, "#d5d9de")
    for i in range(60):
        x = vary(i, -0.33, 0.33)
        y = 0.63 - vary(i, 0, 0.17, 1) * (1 - 7 * x * x)
        canvas.circle(0.5 + x, y, 0.03, "#7d4a1c")
        canvas.circle(0.5 + x, y, 0.024, "#c22a3a" if i % 14 == 13 else grain)
    canvas.polygon([(0.5 + x, 0.63 + 0.56 * y) for x, y in arc(0.4, 0, 180)], "#f7f7f4")
    return canvas.image()


@textured(repeat_m=None, roughness=0.5)
def nutrition_facts(color: str) -> Floats:
    canvas = Canvas(color, 32, 128)
    canvas.rectangle(0.12, 0.1, 0.88, 0.75, "#f7f7f4")
    for i in range(11):
        y = 0.15 + 0.055 * i
        canvas.line([(0.2, y), (vary(i, 0.55, 0.8), y)], 0.012, "#44464a")
    return canvas.image()


@textured(repeat_m=None, roughness=0.7)
def wine_label(paper: str, ink: str, grape: str) -> Floats:
    canvas = Canvas(paper, 128, 96)
    canvas.text(0.5, 0.18, grape, 0.2, ink)
    for row in range(4):
        for i in range(4 - row):
            canvas.circle(0.41 + 0.06 * i + 0.03 * row, 0.41 + 0.075 * row, 0.04, "#6d2a4d")
    canvas.text(0.5, 0.84, "2016", 0.15, ink)
    return canvas.image()
