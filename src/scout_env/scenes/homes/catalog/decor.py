"""Rugs, cushions and pictures."""

from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Look,
    Parts,
    board,
    box,
    frame,
    lathe,
    oval,
    palette,
    panel,
    pillow,
    prints,
    prism,
    rounded_rectangle,
    support,
    tube,
)

ORIENTAL_RUGS = (
    prints.oriental_rug("#8a332d", "#27344d", "#d8c5a0"),
    prints.oriental_rug("#35496a", "#8a4a35", "#d9cdb4"),
    prints.oriental_rug("#c9bba0", "#6f8283", "#8d5c45"),
)
# A ground colour and a thread that shows on it.
YARNS = (
    ("#ddd5c4", "#4a4744"),
    ("#5a7088", "#e0dacb"),
    ("#b8935e", "#e6dcc6"),
    ("#9d5640", "#e4d5bb"),
)
FRAMES = (palette.IRON, palette.OAK, palette.WALNUT, palette.WHITE_PAINT)


@shape_of("rug")
def fringed_rug(finish: Finish) -> Parts:
    yield board(2.4, 1.7, 0.012, finish.pick(ORIENTAL_RUGS))
    yield box(0.07, 0.018, 0.004, palette.LINEN).row(42, y=0.04).at(x=1.235).mirrored()


@shape_of("rug")
def round_rug(finish: Finish) -> Parts:
    yield prism(oval(1.6, 1.6, 40), 0.014, prints.braided(*finish.pick(YARNS)))
    yield support(1.1, 1.1).at(z=0.014)


@shape_of("rug")
def shag_rug(finish: Finish) -> Parts:
    yield prism(rounded_rectangle(2.0, 1.4, 0.05), 0.022, prints.trellis(*finish.pick(YARNS)))
    yield support(1.9, 1.3).at(z=0.022)


@shape_of("rug")
def runner(finish: Finish) -> Parts:
    yield board(2.0, 0.7, 0.012, prints.trellis(*finish.pick(YARNS), 9, 3))
    yield box(0.06, 0.018, 0.004, palette.LINEN).row(17, y=0.04).at(x=1.03).mirrored()


@shape_of("cushion")
def square_cushion(finish: Finish) -> Parts:
    """It leans back, as against a sofa."""
    yield pillow(0.44, 0.44, 0.15, finish.pick(palette.PATTERNS + palette.FABRICS[2:6])).turned(
        x=70
    )


@shape_of("cushion")
def lumbar_cushion(finish: Finish) -> Parts:
    yield pillow(0.5, 0.3, 0.13, prints.trellis(*finish.pick(YARNS), 5, 3)).turned(x=68)


@shape_of("cushion")
def tasselled_cushion(finish: Finish) -> Parts:
    """It lies flat."""
    yield pillow(0.46, 0.46, 0.16, finish.pick(palette.FABRICS[2:6] + palette.PATTERNS))
    tassel = tube(
        [(0.225, 0.225, 0.08), (0.245, 0.245, 0.065), (0.26, 0.26, 0.02)],
        (0.005, 0.016),
        palette.LINEN,
        6,
    )
    yield tassel.around(4)


def _framed(width: float, height: float, bar: float, mount: float, wood: Look, art: Look) -> Parts:
    yield frame(width, 0.03, height, wood, bar)
    yield box(width - 2 * bar, 0.01, height - 2 * bar, palette.PAPER).at(y=0.005, z=bar)
    inset = bar + mount
    yield panel(width - 2 * inset, height - 2 * inset, art).at(y=-0.001, z=inset)


@shape_of("picture")
def wide_picture(finish: Finish) -> Parts:
    landscape = prints.art(finish.pick(range(0, 8, 2)))
    return _framed(1.0, 0.7, 0.03, 0.06, finish.pick(FRAMES), landscape)


@shape_of("picture")
def tall_print(finish: Finish) -> Parts:
    abstract = prints.art(finish.pick(range(1, 8, 2)))
    return _framed(0.5, 0.68, 0.018, 0.05, finish.pick(FRAMES), abstract)


@shape_of("picture")
def gilded_painting(finish: Finish) -> Parts:
    moulding = [
        (0, 0),
        (0.32, 0),
        (0.32, 0.04),
        (0.3, 0.05),
        (0.28, 0.03),
        (0.25, 0.025),
        (0.245, 0.01),
        (0, 0.01),
    ]
    gilt = finish.pick((palette.BRASS, palette.WALNUT))
    yield lathe(moulding, gilt, 4).scaled(x=1.2).turned(x=90)
    yield panel(0.59, 0.49, prints.art(finish.pick(range(0, 8, 2)))).at(y=-0.011, z=-0.245)
