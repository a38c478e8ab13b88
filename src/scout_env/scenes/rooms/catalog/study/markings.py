"""What is written, drawn and printed on things."""

from scout_env.arrays import Floats
from scout_env.scenes.rooms.kit import Canvas, textured, vary

WHITE, BLACK, BLUE, RED, GREEN = "#f5f6f7", "#26282d", "#2451a8", "#c4302b", "#268049"


def _handwriting(canvas: Canvas, left: float, right: float, y: float, color: str) -> None:
    steps = round(70 * (right - left))
    wobble = [vary(i, -0.017, 0.017, round(100 * y)) for i in range(steps)]
    canvas.line([(left + i / 70, y + dy) for i, dy in enumerate(wobble)], 0.009, color)


@textured(repeat_m=None, roughness=0.3, glow=0.12)
def flow_chart(seed: int) -> Floats:
    canvas = Canvas(WHITE, 192, 128)
    canvas.text(0.28, 0.12, ("Project plan", "Ideas for May")[seed], 0.11, BLUE)
    canvas.line([(0.07, 0.2), (0.5, 0.19)], 0.01, BLUE)
    for x, y, word in ((0.72, 0.28, "Start"), (0.59, 0.66, "Build"), (0.85, 0.7, "Test")):
        corners = [(x - 0.09, y - 0.08), (x + 0.1, y - 0.07), (x + 0.09, y + 0.08)]
        canvas.line([*corners, (x - 0.095, y + 0.07), corners[0]], 0.012, (RED, GREEN)[seed])
        canvas.text(x, y, word, 0.085, BLACK)
    canvas.line([(0.6, 0.57), (0.72, 0.37), (0.84, 0.61)], 0.012, BLACK)
    for i in range(5):
        _handwriting(
            canvas, 0.08, vary(i, 0.28, 0.46, seed), 0.32 + 0.125 * i, (BLACK, BLUE)[i % 2]
        )
    return canvas.image()


@textured(repeat_m=None, roughness=0.3, glow=0.12)
def sales_graph() -> Floats:
    canvas = Canvas(WHITE, 192, 128)
    canvas.text(0.3, 0.13, "Sales Q3", 0.12, BLACK)
    canvas.line([(0.09, 0.26), (0.08, 0.86), (0.56, 0.85)], 0.013, BLACK)
    trend = [(0.12 + 0.08 * i, 0.76 - 0.08 * i + 0.07 * (i % 2)) for i in range(6)]
    canvas.line(trend, 0.016, RED)
    canvas.text(0.78, 0.26, "y = 2x + 5", 0.1, GREEN)
    for i in range(4):
        _handwriting(canvas, 0.63, vary(i, 0.8, 0.95), 0.44 + 0.12 * i, BLUE)
    return canvas.image()


@textured(repeat_m=None, roughness=0.3, glow=0.12)
def to_do_list() -> Floats:
    canvas = Canvas(WHITE, 96, 128)
    canvas.text(0.45, 0.11, "To do:", 0.13, RED)
    for i in range(5):
        y = 0.28 + 0.13 * i
        canvas.line([(0.09, y), (0.13, y + 0.03), (0.19, y - 0.04)], 0.012, GREEN)
        _handwriting(canvas, 0.27, vary(i, 0.6, 0.92), y, (BLUE, BLACK)[i % 2])
    return canvas.image()
