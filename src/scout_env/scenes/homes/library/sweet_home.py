"""Lists the models in Sweet Home 3D's `.sh3f` libraries, which are ZIP archives.

`sweet_home.csv` gives our category for models of the five free libraries that Debian packages. It
is model-labelled: a language model chose each category from pictures of the model.
"""

import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from scout_env.errors import InputError, TooLargeError
from scout_env.scenes.homes.clutter import known_categories
from scout_env.scenes.homes.library.listing import Listing
from scout_env.scenes.mesh import Y_UP_TO_Z_UP
from scout_env.task.truth import category_word

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_MEMBERS = 50_000
_CATALOG = "PluginFurnitureCatalog.properties"
_MAX_CATALOG_BYTES = 10_000_000
_PROPERTY = re.compile(r"^[ \t]*(\w+)(?:#(\d+))?[ \t]*[=:][ \t]*(.*?)\s*$", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def sweet_home_listings(path: Path, scratch: Path) -> list[Listing]:
    """Unpacks a library, and lists those of its models that have one of our categories.

    Args:
        path: A `.sh3f` file.
        scratch: An empty folder to unpack it into.

    Raises:
        InputError: The file is damaged, or would unpack past the limits.
    """
    try:
        with ZipFile(path) as archive:
            _require_small(archive, path)
            # Java writes its properties files in ISO 8859-1.
            catalog = archive.read(_CATALOG).decode("iso-8859-1")
            archive.extractall(scratch)  # It drops `..` and leading slashes, and makes no links.
    except (BadZipFile, EOFError, KeyError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path} is not a Sweet Home 3D furniture library: {error}") from None
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    for key, number, value in _PROPERTY.findall(catalog):
        entries[number][key] = _ESCAPE.sub(_unescaped, value)
    licence = entries.pop("", {}).get("license", "")
    return list(_listings(list(entries.values()), path, scratch, licence))


def _require_small(archive: ZipFile, path: Path) -> None:
    """`zipfile` stops at a member's stated size, so the stated sizes are a true bound."""
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if size > MAX_UNPACKED_BYTES or len(members) > MAX_MEMBERS:
        raise TooLargeError(
            f"{path} would unpack to {size:,} bytes in {len(members):,} files, and the limits are "
            f"{MAX_UNPACKED_BYTES:,} and {MAX_MEMBERS:,}."
        )
    if archive.getinfo(_CATALOG).file_size > _MAX_CATALOG_BYTES:
        raise TooLargeError(f"{path} has a catalogue of over {_MAX_CATALOG_BYTES:,} bytes.")


def _listings(
    entries: list[dict[str, str]], path: Path, scratch: Path, licence: str
) -> Iterator[Listing]:
    labels = _labels()
    # If the table covers this library, any model that is not in the table is skipped.
    is_labelled = any(entry.get("id") in labels for entry in entries)
    for entry in entries:
        name, model = entry.get("name", ""), entry.get("model", "")
        model_id, doubt = entry.get("id", f"{path.stem}#{model}"), None
        category = labels.get(model_id)
        if not is_labelled and category_word(name) in known_categories() and model.endswith(".obj"):
            category = category_word(name)
            doubt = (
                "Some of the furniture got its category from its name alone, which may be wrong."
            )
        if not category:
            continue
        place, mesh = f"{path}: the model {name!r}", (scratch / model.lstrip("/")).resolve()
        if not mesh.is_relative_to(scratch.resolve()):
            raise InputError(f"{place} is at {model}, which is outside the library.")
        try:
            width, depth, height = (float(entry[key]) / 100 for key in ("width", "depth", "height"))
            turn = np.eye(4)
            if "modelRotation" in entry:
                turn[:3, :3] = np.array(entry["modelRotation"].split(), float).reshape(3, 3)
        except (KeyError, ValueError) as error:
            raise InputError(f"{place} has a missing or wrong size or rotation: {error}") from None
        credit = f"{entry.get('creator', 'Unknown author')}. {' '.join(licence.split())}".strip()
        size_m, turn = (width, depth, height), Y_UP_TO_Z_UP @ turn
        yield Listing(model_id, place, category, mesh, turn, size_m, credit, doubt, is_labelled)


def _unescaped(escape: re.Match[str]) -> str:
    code, letter = escape.groups()
    return chr(int(code, 16)) if code else {"n": " ", "t": " "}.get(letter, letter)


@cache
def _labels() -> dict[str, str]:
    table = files(__package__).joinpath("sweet_home.csv").read_text("utf-8")
    return {row["id"]: row["category"] for row in csv.DictReader(table.splitlines())}
