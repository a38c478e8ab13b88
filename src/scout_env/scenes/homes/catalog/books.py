"""Books, singly and in rows."""

from scout_env.arrays import Floats
from scout_env.scenes.homes.catalog.registry import Finish, shape_of
from scout_env.scenes.homes.kit import (
    Canvas,
    Part,
    Parts,
    arc,
    box,
    cutout,
    join,
    palette,
    panel,
    plain,
    prints,
    sheet,
    spline,
    textured,
    vary,
)


@textured(repeat_m=None, roughness=0.9)
def _spread() -> Floats:
    canvas = Canvas(prints.PAPER, 192, 128)
    canvas.line([(0.5, 0), (0.5, 1)], 0.02, "#b9b1a0")
    for left in (0.07, 0.55):
        for i in range(14):
            y = 0.12 + 0.058 * i
            canvas.line([(left, y), (left + min(0.38, vary(i, 0.2, 0.9)), y)], 0.016, "#77736c")
    return canvas.image()


def _hardback(width: float, thickness: float, height: float, finish: Finish) -> Parts:
    """Upright, with its cover to the front and its spine to the left."""
    color, title = finish.pick(list(zip(prints.JACKETS, range(8), strict=True)))
    yield box(width, 0.003, height, plain(color)).at(y=thickness / 2 - 0.0015).mirrored("y")
    yield box(0.003, thickness - 0.006, height, plain(color)).at(x=0.0015 - width / 2)
    yield box(width - 0.008, thickness - 0.006, height - 0.008, palette.PAPER).at(z=0.004)
    yield panel(width, height, prints.book_cover(color, title)).at(y=-thickness / 2 - 0.0005)
    spine = panel(thickness, height, prints.book_spine(color, title))
    yield spine.turned(z=-90).at(x=-width / 2 - 0.0005)


@shape_of("book")
def lying_novel(finish: Finish) -> Parts:
    yield join(_hardback(0.155, 0.038, 0.23, finish)).turned(x=-90)


@shape_of("book")
def standing_book(finish: Finish) -> Parts:
    yield join(_hardback(0.17, 0.048, 0.245, finish)).turned(z=90)


@shape_of("book")
def open_book(finish: Finish) -> Parts:
    yield box(0.33, 0.235, 0.004, plain(finish.pick(prints.JACKETS)))
    page = spline([(0, 0.012), (0.03, 0.028), (0.09, 0.024), (0.15, 0.016)])
    yield cutout([(0, 0.004), (0.158, 0.004), *page[::-1]], 0.222, palette.PAPER).mirrored()
    across = [*(page * [-1, 1])[:0:-1], *page]
    yield sheet([[(x, y, z + 0.0005) for x, z in across] for y in (-0.111, 0.111)], _spread())


def _shelved(count: int, finish: Finish, salt: int) -> Parts:
    """Upright books from x = 0 to the left, with their spines to the front."""
    first, x = finish.pick(range(len(prints.JACKETS))), 0.0
    for i in range(count):
        jacket = (first + int(vary(i, 0, 8, salt))) % len(prints.JACKETS)
        thickness, height = vary(i, 0.024, 0.046, salt + 10), vary(i, 0.19, 0.26, salt + 20)
        yield _volume(thickness - 0.001, height, jacket).at(x - thickness / 2, vary(i, 0, 0.012))
        x -= thickness


def _volume(thickness: float, height: float, jacket: int) -> Part:
    color = prints.JACKETS[jacket]
    spine = panel(thickness, height, prints.book_spine(color, jacket)).at(y=-0.0005)
    pages = panel(thickness - 0.006, 0.155, palette.PAPER).turned(x=-90).at(0, 0.004, height + 5e-4)
    return box(thickness, 0.16, height, plain(color)).at(y=0.08) + spine + pages


@shape_of("row_of_books")
def long_row(finish: Finish) -> Parts:
    return _shelved(17, finish, 0)


@shape_of("row_of_books")
def leaning_row(finish: Finish) -> Parts:
    yield from _shelved(6, finish, 1)
    yield _volume(0.03, 0.21, finish.pick(range(8))).at(x=0.015).turned(y=-16).at(x=0.054)


@shape_of("row_of_books")
def row_between_bookends(finish: Finish) -> Parts:
    bookend = cutout([(0, 0), *arc(0.1, 0, 90)], 0.11, finish.pick(palette.STONES))
    books = join(_shelved(9, finish, 2)).grounded()
    yield books + bookend.at(x=books.bounds[1, 0]).mirrored()
