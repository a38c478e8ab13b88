"""What is written and drawn on whiteboards, and printed on gadgets and boxes."""

from itertools import pairwise

from scout_env.arrays import Floats
from scout_env.scenes.homes.kit import Canvas, textured, vary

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


@textured(repeat_m=None, roughness=0.3, glow=0.75)
def home_screen(wallpaper: str) -> Floats:
    canvas = Canvas(wallpaper, 64, 128)
    canvas.rectangle(0.34, 0.015, 0.66, 0.045, BLACK, 0.015)
    canvas.text(0.5, 0.16, "10:24", 0.14, WHITE)
    icons = ("#4cc764", "#f2f3f5", "#e8503f", "#f5b83a", "#4aa3f0")
    for row, y in enumerate((0.3, 0.43, 0.56, 0.69, 0.87)):
        for column in range(4):
            x = 0.07 + 0.23 * column
            canvas.rectangle(x, y, x + 0.17, y + 0.085, icons[(2 * row + column) % 5], 0.02)
    return canvas.image()


@textured(repeat_m=None, roughness=0.5)
def number_pad() -> Floats:
    canvas = Canvas(BLACK, 64, 96)
    canvas.circle(0.5, 0.15, 0.125, "#aeb2b8")
    canvas.circle(0.5, 0.15, 0.06, BLACK)
    canvas.rectangle(0.05, 0.1, 0.25, 0.2, GREEN, 0.04)
    canvas.rectangle(0.75, 0.1, 0.95, 0.2, RED, 0.04)
    for i, key in enumerate("123456789*0#"):
        x, y = 0.19 + 0.31 * (i % 3), 0.4 + 0.168 * (i // 3)
        canvas.rectangle(x - 0.135, y - 0.068, x + 0.135, y + 0.068, "#c9ccd1", 0.04)
        canvas.text(x, y, key, 0.13, BLACK)
    return canvas.image()


@textured(repeat_m=None, roughness=0.6)
def qwerty(plate: str, key: str, ink: str) -> Floats:
    canvas = Canvas(plate, 256, 96)
    # Each row is its letters, and how many keys wide the key that starts it is.
    rows = (("1234567890-=", 1), ("QWERTYUIOP[]", 1.5), ("ASDFGHJKL;'", 1.8), ("ZXCVBNM,./", 2.3))
    edges = [[0, *(start + i for i in range(len(keys) + 1)), 15] for keys, start in rows]
    edges.append([0, 1.3, 2.6, 3.9, 10, 11.25, 12.5, 13.75, 15])
    for row, stops in enumerate(edges):
        for left, right in pairwise(stops):
            top = (row + 0.1) / 5
            canvas.rectangle((left + 0.1) / 15, top, (right - 0.1) / 15, top + 0.16, key, 0.02)
    for row, (keys, start) in enumerate(rows):
        for i, letter in enumerate(keys):
            canvas.text((start + i + 0.5) / 15, (row + 0.5) / 5, letter, 0.09, ink)
    return canvas.image()


@textured(repeat_m=None, roughness=0.9)
def printed_page() -> Floats:
    canvas = Canvas(WHITE, 48, 64)
    for i in range(8):
        y = 0.12 + 0.105 * i
        canvas.line([(0.14, y), (vary(i, 0.6, 0.88), y)], 0.022, "#7b8088")
    return canvas.image()


@textured(repeat_m=None, roughness=0.9)
def spine_label(words: str) -> Floats:
    canvas = Canvas(WHITE, 32, 96)
    canvas.text(0.5, 0.16, words, 0.13, BLACK)
    for y in (0.32, 0.48, 0.64, 0.8):
        canvas.line([(0.12, y), (0.88, y)], 0.012, "#7b8088")
    return canvas.image()


@textured(repeat_m=None, roughness=0.95)
def carton_side(color: str, words: str) -> Floats:
    canvas = Canvas(color)
    canvas.text(0.5, 0.45, words, 0.17, "#9c2a22")
    for x in (0.14, 0.26):
        canvas.polygon([(x - 0.05, 0.74), (x, 0.65), (x + 0.05, 0.74)], BLACK)
        canvas.line([(x, 0.73), (x, 0.85)], 0.03, BLACK)
    canvas.line([(0.09, 0.89), (0.31, 0.89)], 0.025, BLACK)
    canvas.rectangle(0.56, 0.66, 0.92, 0.9, WHITE)
    for i in range(9):
        x = 0.6 + 0.035 * i
        canvas.line([(x, 0.7), (x, 0.86)], vary(i, 0.006, 0.026), BLACK)
    return canvas.image()
