"""Books, singly and in rows, binders, pen holders and staplers."""

from functools import cache

from scout_env.arrays import Floats
from scout_env.scenes.homes import kit
from scout_env.scenes.homes.catalog.registry import Finish, register
from scout_env.scenes.homes.kit import Part, Parts, Swatch, palette, plain, prints

BLACK = palette.BLACK_PLASTIC
OFFICE_COLORS = (*palette.BRIGHTS[:2], BLACK, palette.BRIGHTS[3])


@kit.textured(repeat_m=None, roughness=0.9)
def _spread() -> Floats:
    canvas = kit.Canvas(prints.PAPER, 192, 128)
    canvas.line([(0.5, 0), (0.5, 1)], 0.02, "#b9b1a0")
    for left in (0.07, 0.55):
        for i in range(14):
            y = 0.12 + 0.058 * i
            canvas.line([(left, y), (left + min(0.38, kit.vary(i, 0.2, 0.9)), y)], 0.016, "#77736c")
    return canvas.image()


def _hardback(width: float, thickness: float, height: float, finish: Finish) -> Parts:
    """Makes an upright book, with its cover to the front and its spine to the left."""
    title, color = finish.pick(list(enumerate(prints.JACKETS)))
    yield kit.box(width, 0.003, height, plain(color)).at(y=thickness / 2 - 0.0015).mirrored("y")
    yield kit.box(0.003, thickness - 0.006, height, plain(color)).at(x=0.0015 - width / 2)
    yield kit.box(width - 0.008, thickness - 0.006, height - 0.008, palette.PAPER).at(z=0.004)
    yield kit.panel(width, height, prints.book_cover(color, title)).at(y=-thickness / 2 - 0.0005)
    spine = kit.panel(thickness, height, prints.book_spine(color, title))
    yield spine.turned(z=-90).at(x=-width / 2 - 0.0005)


def lying_novel(finish: Finish) -> Parts:
    yield kit.join(_hardback(0.155, 0.038, 0.23, finish)).turned(x=-90)


def standing_book(finish: Finish) -> Parts:
    yield kit.join(_hardback(0.17, 0.048, 0.245, finish)).turned(z=90)


def open_book(finish: Finish) -> Parts:
    yield kit.box(0.33, 0.235, 0.004, plain(finish.pick(prints.JACKETS)))
    page = kit.spline([(0, 0.012), (0.03, 0.028), (0.09, 0.024), (0.15, 0.016)])
    yield kit.cutout([(0, 0.004), (0.158, 0.004), *page[::-1]], 0.222, palette.PAPER).mirrored()
    across = [*(page * [-1, 1])[:0:-1], *page]
    yield kit.sheet([[(x, y, z + 0.0005) for x, z in across] for y in (-0.111, 0.111)], _spread())


register("book", lying_novel, standing_book, open_book)


def _volume(thickness: float, height: float, jacket: int) -> Part:
    color = prints.JACKETS[jacket]
    spine = kit.panel(thickness, height, prints.book_spine(color, jacket)).at(y=-0.0005)
    pages = kit.panel(thickness - 0.006, 0.155, palette.PAPER).turned(x=-90)
    pages = pages.at(0, 0.004, height + 5e-4)
    return kit.box(thickness, 0.16, height, plain(color)).at(y=0.08) + spine + pages


def _shelved(count: int, finish: Finish, salt: int) -> Parts:
    """Lines up books from x = 0 to the left, with their spines to the front."""
    first, x = finish.pick(range(len(prints.JACKETS))), 0.0
    for i in range(count):
        jacket = (first + int(kit.vary(i, 0, 8, salt))) % len(prints.JACKETS)
        thickness, height = kit.vary(i, 0.024, 0.046, salt + 10), kit.vary(i, 0.19, 0.26, salt + 20)
        book = _volume(thickness - 0.001, height, jacket)
        yield book.at(x - thickness / 2, kit.vary(i, 0, 0.012))
        x -= thickness


def long_row(finish: Finish) -> Parts:
    return _shelved(17, finish, 0)


def leaning_row(finish: Finish) -> Parts:
    yield from _shelved(6, finish, 1)
    yield _volume(0.03, 0.21, finish.pick(range(8))).at(x=0.015).turned(y=-16).at(x=0.054)


def row_between_bookends(finish: Finish) -> Parts:
    bookend = kit.cutout([(0, 0), *kit.arc(0.1, 0, 90)], 0.11, finish.pick(palette.STONES))
    books = kit.join(_shelved(9, finish, 2)).grounded()
    yield books + bookend.at(x=books.bounds[1, 0]).mirrored()


register("row_of_books", long_row, leaning_row, row_between_bookends)


@kit.textured(repeat_m=None, roughness=0.9)
def _spine_label(words: str) -> Floats:
    canvas = kit.Canvas(prints.WHITE, 32, 96)
    canvas.text(0.5, 0.16, words, 0.13, prints.BLACK)
    for y in (0.32, 0.48, 0.64, 0.8):
        canvas.line([(0.12, y), (0.88, y)], 0.012, "#7b8088")
    return canvas.image()


def _binder(thickness: float, swatch: Swatch, words: str) -> Part:
    """Makes an upright binder, with its spine to the front."""
    covers = kit.box(0.003, 0.28, 0.315, swatch).at(x=thickness / 2 - 0.0015).mirrored()
    spine = kit.box(thickness, 0.008, 0.315, swatch).at(y=-0.144)
    pages = kit.box(thickness - 0.016, 0.23, 0.29, palette.PAPER).at(y=0.005, z=0.008)
    label = kit.panel(0.7 * thickness, 0.17, _spine_label(words)).at(y=-0.149, z=0.12)
    hole = kit.dial(0.017, palette.CHROME, 12) + kit.dial(0.012, palette.RECESS, 12).at(y=-0.001)
    rivets = kit.dial(0.005, palette.CHROME, 6).turned(z=90).row(2, z=0.1)
    rivets = rivets.at(thickness / 2 + 0.001, -0.1, 0.11).mirrored()
    return covers + spine + pages + label + hole.at(y=-0.149, z=0.06) + rivets


def lever_arch_binder(finish: Finish) -> Parts:
    yield _binder(0.08, finish.pick(OFFICE_COLORS), finish.pick(("TAX", "BILLS")))


def lying_binder(finish: Finish) -> Parts:
    yield _binder(0.055, finish.pick(OFFICE_COLORS), "TAX").turned(y=90).grounded()
    yield kit.decal(0.17, 0.11, prints.printed_page()).at(y=0.02, z=0.057)


def open_binder(finish: Finish) -> Parts:
    yield kit.slab(0.52, 0.315, 0.008, finish.pick(OFFICE_COLORS), 0.012, 3)
    pages = kit.box(0.21, 0.29, 0.01, palette.PAPER)
    pages += kit.decal(0.21, 0.29, prints.printed_page()).at(z=0.011)
    yield pages.row(2, x=0.245).at(z=0.008)
    yield kit.box(0.024, 0.27, 0.008, palette.STEEL).at(z=0.008)
    ring = kit.tube(kit.upright(kit.arc(0.028, -20, 200)), 0.003, palette.CHROME, 6)
    yield ring.row(3, y=0.1).at(z=0.026)


register("binder", lever_arch_binder, lying_binder, open_binder)


@cache
def _writing_tools() -> tuple[Part, ...]:
    """Makes pencils and capped pens by turns, each hanging from its tip at the origin."""
    point = kit.lathe([(0.004, -0.02), (0.0016, -0.007)], palette.BIRCH, 5)
    point += kit.lathe([(0.0016, -0.007), (0, 0)], BLACK, 5)
    barrel = kit.lathe([(0.0045, -0.145), (0.0045, -0.02)], palette.WHITE_PLASTIC, 5)
    tools = []
    for paint, ink in zip((2, 2, 0, 3), OFFICE_COLORS, strict=True):
        profile = [(0.004, -0.145), (0.004, -0.02)]
        tools.append(point + kit.lathe(profile, palette.BRIGHTS[paint], 5))
        tools.append(barrel + kit.lathe([(0.0055, -0.045), (0.0055, -0.01), (0, 0)], ink, 5))
    return tuple(tools)


def _pens(count: int, spread_deg: float) -> Parts:
    """Makes pens that lean outwards. They are part of their holder, and not targets."""
    for i, tool in enumerate(_writing_tools()[:count]):
        standing = tool.at(x=0.006, z=kit.vary(i, 0.153, 0.18))
        yield standing.turned(y=kit.vary(i, 0.6, 1, 1) * spread_deg, z=360 * i / count)


def round_pen_pot(finish: Finish) -> Parts:
    yield kit.vessel([(0.038, 0), (0.043, 0.1)], 0.003, finish.pick((palette.IRON, palette.STEEL)))
    yield kit.torus(0.042, 0.005, palette.CHROME, 12).at(z=0.1)
    yield from _pens(7, 17)


def square_pen_pot(finish: Finish) -> Parts:
    yield kit.vessel([(0.039, 0), (0.039, 0.095)], 0.004, finish.pick(palette.WOODS), 4)
    yield from _pens(8, 15)


def desk_tidy(finish: Finish) -> Parts:
    swatch = finish.pick((*OFFICE_COLORS[:3], palette.WHITE_PLASTIC))
    yield kit.slab(0.17, 0.1, 0.008, swatch, 0.03, 3)
    for x, height, count in ((-0.04, 0.11, 5), (0.036, 0.075, 3)):
        yield kit.vessel([(0.037, 0), (0.037, height)], 0.003, swatch, 12).at(x=x, z=0.002)
        yield kit.join(_pens(count, 12)).at(x=x)


register("pen_holder", round_pen_pot, square_pen_pot, desk_tidy)


def _stapler(length: float, gape_deg: float, arm: Part, base: Swatch) -> Parts:
    """Makes a stapler with its jaws to the left. The `arm` reaches left from its hinge."""
    yield kit.slab(length, 0.038, 0.011, base, 0.012, 3).at(x=-length / 2 + 0.012)
    yield kit.decal(0.028, 0.022, palette.CHROME).at(x=-length + 0.034, z=0.012)
    yield kit.box(0.03, 0.032, 0.028, base).at(x=-0.006, z=0.008)
    yield kit.cylinder(0.005, 0.04, palette.CHROME, sides=8).turned(x=90).at(-0.004, 0.02, 0.026)
    magazine = kit.box(length - 0.024, 0.018, 0.013, palette.CHROME).at(x=-length / 2 + 0.012)
    yield magazine.turned(y=0.6 * gape_deg).at(z=0.016)
    yield arm.turned(y=gape_deg).at(z=0.027)


def desk_stapler(finish: Finish) -> Parts:
    arm = kit.box(0.165, 0.034, 0.019, finish.pick(OFFICE_COLORS), 0.008).at(x=-0.07)
    return _stapler(0.17, 9, arm, BLACK)


def humpbacked_stapler(finish: Finish) -> Parts:
    swatch = finish.pick(OFFICE_COLORS)
    hump = kit.spline([(0.012, 0), (0, 0.018), (-0.06, 0.026), (-0.105, 0.02), (-0.116, -0.002)])
    return _stapler(0.125, 11, kit.cutout(hump, 0.033, swatch), swatch)


def plunger_stapler(finish: Finish) -> Parts:
    swatch = finish.pick((BLACK, palette.GREY_PLASTIC, plain("#4f6b5c", 0.35)))
    arm = kit.box(0.19, 0.027, 0.012, palette.STEEL, 0.004).at(x=-0.085)
    arm += kit.box(0.07, 0.038, 0.018, swatch, 0.008).at(x=-0.152, z=0.008)
    return _stapler(0.2, 8, arm, swatch)


register("stapler", desk_stapler, humpbacked_stapler, plunger_stapler)
