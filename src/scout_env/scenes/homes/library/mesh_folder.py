"""Lists the models in a folder of the user's own meshes, from its `furniture.csv`."""

import csv
import math
import re
from difflib import get_close_matches
from io import StringIO
from pathlib import Path, PureWindowsPath

from scout_env.errors import InputError
from scout_env.files import errors_naming, read_text
from scout_env.scenes.homes.clutter import known_categories
from scout_env.scenes.homes.library.listing import Listing
from scout_env.scenes.user.formats.models import check_model_path
from scout_env.scenes.user.formats.paths import referred_path
from scout_env.scenes.user.formats.poses import rpy_pose
from scout_env.scenes.user.shapes import UPRIGHT
from scout_env.task.truth import category_word

TABLE = "furniture.csv"
MAX_ROWS = 100_000
_SIZES = "width_m", "depth_m", "height_m"
_COLUMNS = "mesh", "category", *_SIZES, "up", "yaw_deg", "credit"
_ALL_LISTED = "`scout scenes furniture` with no library lists them all"
_SEPARATOR_LINE = re.compile(r"\A\s*sep=.\n")  # Excel reads and writes this before the header.


def mesh_folder_listings(table: Path) -> list[Listing]:
    """Lists the rows of a `furniture.csv`. `docs/furniture.md` describes its columns.

    Raises:
        ScoutError: A row is wrong or its mesh is missing. The message names the row.
    """
    rows = _rows(table)
    header = [category_word(name) for name in rows[0][1]] if rows else []
    while header and not header[-1]:
        header.pop()
    _check_header(header, table)
    if len(rows) == 1:
        raise InputError(f"{table} has no row below its header.")
    if len(rows) - 1 > MAX_ROWS:
        raise InputError(f"{table} has {len(rows) - 1:,} rows, and the limit is {MAX_ROWS:,}.")
    listings: dict[str, Listing] = {}
    for number, cells in rows[1:]:
        place = f"{table}, row {number}"
        with errors_naming(place):
            if any(cells[len(header) :]):
                raise InputError("it has more cells than the header; quote any that has a comma")
            listing = _listing(dict(zip(header, cells, strict=False)), table.parent, place)
            if listing.id in listings:
                raise InputError(f"it repeats {listings[listing.id].place}")
        listings[listing.id] = listing
    return list(listings.values())


def _rows(table: Path) -> list[tuple[int, list[str]]]:
    """Returns the rows that are not blank, with their numbers as a spreadsheet shows them."""
    text = _SEPARATOR_LINE.sub("", read_text(table))
    # Where the decimal mark is a comma, spreadsheets separate cells with semicolons.
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"{table}, line {reader.line_num}: {error}") from None
    return [(number, row) for number, row in enumerate(rows, 1) if any(row)]


def _check_header(header: list[str], table: Path) -> None:
    """Other columns are the user's own notes, unless they look like a mistyped one of ours."""
    advice = f"Its columns may be {', '.join(_COLUMNS)}."
    if "mesh" not in header or "category" not in header:
        raise InputError(f"{table} needs a header row with mesh and category in it. {advice}")
    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{table} has the column {name} twice.")
        nearest = get_close_matches(name, [*_COLUMNS, "size", "scale"], n=1, cutoff=0.7)
        if nearest and name not in _COLUMNS:
            raise InputError(f"{table} has a column {name}, which would not be read. {advice}")


def _listing(row: dict[str, str], folder: Path, place: str) -> Listing:
    name, category = row.get("mesh", ""), category_word(row.get("category", ""))
    if not name or not category:
        raise InputError("it needs a mesh and a category")
    if category not in known_categories():
        nearest = ", ".join(get_close_matches(category, known_categories(), cutoff=0))
        raise InputError(
            f"there is no category {category!r}; the nearest are {nearest}. {_ALL_LISTED}"
        )
    mesh = referred_path(folder, name)
    check_model_path(mesh)
    up = row.get("up", "").lower() or "y"
    if up not in UPRIGHT:
        raise InputError(f"up is y or z, not {up!r}")
    turn = rpy_pose((0, 0, 0), (0, 0, math.radians(_number(row, "yaw_deg") or 0))) @ UPRIGHT[up]
    width, depth, height = (_number(row, column) for column in _SIZES)
    size_m = width, depth, height
    sizes = [f"{column}={size}" for column, size in zip(_SIZES, size_m, strict=True) if size]
    model_id = " ".join([category, PureWindowsPath(name).as_posix(), *sizes])
    return Listing(model_id, place, category, mesh, turn, size_m, row.get("credit", ""))


def _number(row: dict[str, str], column: str) -> float | None:
    text = row.get(column, "")
    if not text:
        return None
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
        raise InputError(f"{column} must be a number, not {text!r}")
    return float(text.replace(",", "."))
