"""Prepares a furniture library once, and keeps it in the user's cache under its digest."""

import json
import logging
import pickle
import re
import shutil
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.files import cache_folder, contents, errors_naming, read_bytes, write_whole, writing
from scout_env.scenes.homes.catalog import Model
from scout_env.scenes.homes.library.listing import Listing
from scout_env.scenes.homes.library.mesh_folder import TABLE, mesh_folder_listings
from scout_env.scenes.homes.library.prepared import INDEX, Entry, Library, read_library
from scout_env.scenes.homes.library.preparing import prepare
from scout_env.scenes.homes.library.sweet_home import sweet_home_listings

_FORMAT = 1
"""Raise it when a change to the preparation, or to a pickled class, outdates the cache."""
_DIGEST = re.compile("[0-9a-f]{16}")
_LOOKS = ".mtl", ".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".bin"
_LEAST_TO_HOLD_OUT, _HELD_OUT_ONE_IN = 3, 5


def open_library(source: str | Path) -> Library:
    """Returns a furniture library, and prepares it first if it is new or has changed.

    Args:
        source: A `.sh3f` file, a folder of them, a folder with a `furniture.csv`, or the digest of
            a library that has been prepared on this machine.

    Raises:
        ScoutError: The source is missing, or something in it is wrong.
    """
    cache = cache_folder() / "furniture" / f"{version('scout-env')}-{_FORMAT}"
    path = Path(source).expanduser()
    if not path.exists():
        if not _DIGEST.fullmatch(str(source)):
            raise MissingDataError(f"The furniture {path} is missing.")
        if not (cache / source / INDEX).exists():
            raise MissingDataError(
                f"The furniture with the digest {source} has not been prepared on this machine. "
                "Run `scout scenes furniture PATH` on that library first."
            )
        return read_library(cache / source)
    files = _library_files(path)
    # The stamp spares reading the library again while none of its files has changed.
    stamp = cache / f"{_stamp(files)}.stamp"
    if not _is_prepared(stamp):
        with writing(cache):
            cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / ".lock"):  # Many envs may start at once.
            if not _is_prepared(stamp):
                write_whole(stamp, _prepare_all(files, cache).encode())
    return read_library(cache / stamp.read_text())


def _library_files(path: Path) -> list[Path]:
    inside = contents(path) if path.is_dir() else [path]
    files = [each for each in inside if each.name.lower() == TABLE]
    if path.is_dir() and not files:  # Debian's package has its libraries some folders down.
        inside = sorted(each for each in path.rglob("*") if not each.name.startswith("."))
    files += [each for each in inside if each.suffix.lower() == ".sh3f"]
    if not files:
        raise InputError(
            f"{path} is no furniture library. Give a .sh3f file, a folder of them, or a folder of "
            f"meshes with a {TABLE}."
        )
    return files


def _stamp(files: list[Path]) -> str:
    watched = set(files)
    for table in (each for each in files if each.name.lower() == TABLE):
        # A mesh's textures and materials lie in its folder, or in folders beside or below it.
        for listing in mesh_folder_listings(table):
            watched |= {listing.mesh, listing.mesh.parent}
    for folder in [each for each in watched if each.is_dir()]:
        beside = [folder.parent / name for name in ("textures", "materials")]
        watched |= {
            path
            for each in (folder, *beside)
            for path in each.rglob("*")
            if path.suffix.lower() in _LOOKS
        }
    stats = ((str(each.absolute()), each.stat()) for each in watched if each.is_file())
    facts = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats)
    return sha256(json.dumps(facts).encode()).hexdigest()[:16]


def _is_prepared(stamp: Path) -> bool:
    return stamp.exists() and (stamp.parent / stamp.read_text() / INDEX).exists()


def _prepare_all(files: list[Path], cache: Path) -> str:
    """Prepares every model into a new folder of the cache, and returns that folder's name."""
    with TemporaryDirectory(dir=cache) as scratch, writing(cache), warnings.catch_warnings():
        warnings.simplefilter("ignore", ScoutWarning)  # They become doubts of the homes.
        listings = {each.id: each for each in _listings(files, Path(scratch))}
        if not listings:
            raise InputError(f"{files[0]} has no model of a category that the homes have.")
        logging.getLogger("scout_env").warning(
            f"Preparing {len(listings):,} furniture models. Later starts reuse them."
        )
        prepared, entries, digest = Path(scratch, "prepared"), [], sha256()
        prepared.mkdir()
        for number, (_, listing) in enumerate(sorted(listings.items())):
            with errors_naming(listing.place):
                model, doubts = prepare(listing)
            doubts += filter(None, [listing.doubt])
            model.outline  # noqa: B018 - It is cached in the pickle, which saves a hull for each.
            (prepared / f"{number}.pickle").write_bytes(pickle.dumps(model))
            facts = model.category, model.size, model.supports, listing.credit, tuple(doubts)
            entries.append(Entry(listing.id, *facts))
            digest.update(_content(listing, model))
        (prepared / INDEX).write_bytes(pickle.dumps(_with_held_out(entries)))
        folder = cache / digest.hexdigest()[:16]
        if folder.exists():  # Other processes may be reading it. Only its credits can differ.
            (prepared / INDEX).replace(folder / INDEX)
            read_library.cache_clear()
        else:
            shutil.move(prepared, folder)
    return folder.name


def _listings(files: list[Path], scratch: Path) -> Iterator[Listing]:
    for number, path in enumerate(files):
        if path.name.lower() == TABLE:
            yield from mesh_folder_listings(path)
        else:
            yield from sweet_home_listings(path, scratch / str(number))


def _content(listing: Listing, model: Model) -> bytes:
    """Returns what the digest covers: the source, rather than what this CPU computed from it."""
    materials = [mesh.material for mesh in model.meshes]
    textures = (each for material in materials for each in material.textures.values())
    looks = {str(material.color) for material in materials}
    looks |= {str(zlib.crc32(texture.pixels.tobytes())) for texture in textures}
    turn = (listing.turn.round(6) + 0.0).tolist()
    facts = [listing.id, listing.category, listing.size_m, turn, sorted(looks)]
    return json.dumps(facts).encode() + read_bytes(listing.mesh)


def _with_held_out(entries: list[Entry]) -> tuple[Entry, ...]:
    """Holds out a fifth of each category that has three models or more, and at least one."""
    ids = defaultdict(list)
    for entry in entries:
        ids[entry.category].append(entry.id)
    held_out = set()
    for alike in ids.values():
        if len(alike) >= _LEAST_TO_HOLD_OUT:
            alike.sort(key=lambda each: sha256(ascii(each).encode()).digest())
            held_out.update(alike[: max(1, len(alike) // _HELD_OUT_ONE_IN)])
    return tuple(entry._replace(held_out=entry.id in held_out) for entry in entries)
