"""Prepares a furniture library once, and keeps it in the user's cache under its digest."""

import json
import logging
import pickle
import re
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.files import (
    cache_folder,
    contents,
    errors_naming,
    noting_reads,
    read_bytes,
    write_json,
    writing,
)
from scout_env.scenes.homes.catalog import Model
from scout_env.scenes.homes.library.listing import Listing
from scout_env.scenes.homes.library.mesh_folder import TABLE, mesh_folder_listings
from scout_env.scenes.homes.library.prepared import INDEX, Entry, Library, read_library
from scout_env.scenes.homes.library.preparing import prepare
from scout_env.scenes.homes.library.sweet_home import sweet_home_listings

_log = logging.getLogger("scout_env")

_FORMAT = 2
"""Raise it when a change to the preparation, or to a pickled class, outdates the cache."""
_DIGEST = re.compile("[0-9a-f]{16}")
_LOOKS = ".mtl", ".png", ".jpg", ".jpeg", ".webp", ".ktx2"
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
    paths = json.dumps([str(each.absolute()) for each in files])
    stamp = cache / f"{sha256(paths.encode()).hexdigest()[:16]}.json"
    if not (digest := _stamped_digest(stamp)):
        with writing(cache):
            cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / ".lock"):  # Many envs may start at once.
            if not (digest := _stamped_digest(stamp)):
                digest, sources = _prepare_all(files, cache)
                write_json(stamp, [digest, {str(each): _state_of(each) for each in sources}])
    return read_library(cache / digest)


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


def _stamped_digest(stamp: Path) -> str | None:
    """Returns the digest from the last preparation, unless one of its files has changed since."""
    if not stamp.exists():
        return None
    digest, states = json.loads(read_bytes(stamp))
    is_current = all(_state_of(Path(name)) == state for name, state in states.items())
    return digest if is_current and (stamp.parent / digest / INDEX).exists() else None


def _state_of(path: Path) -> list[int]:
    if not path.exists():
        return []
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]


def _prepare_all(files: list[Path], cache: Path) -> tuple[str, set[Path]]:
    """Prepares every model into a folder of the cache.

    Returns:
        The folder's name, which is the digest, and the paths whose change would outdate it.
    """
    with TemporaryDirectory(dir=cache) as scratch, writing(cache), warnings.catch_warnings():
        warnings.simplefilter("ignore", ScoutWarning)  # Each home that has the model reports them.
        listings = {each.id: each for each in _listings(files, Path(scratch))}
        _log.warning(f"Preparing {len(listings):,} furniture models. Later starts reuse them.")
        prepared, digest, sources = Path(scratch, "prepared"), sha256(), set(files)
        prepared.mkdir()
        entries: list[Entry] = []
        shapes = []
        for listing, model, doubts, checksums in _models(listings):
            model.outline  # noqa: B018 - It is cached in the pickle, which saves a hull for each.
            (prepared / f"{len(entries)}.pickle").write_bytes(pickle.dumps(model))
            facts = model.category, model.size, model.supports, listing.credit, tuple(doubts)
            entries.append(Entry(listing.id, *facts))
            shapes.append(_shape_of(checksums))
            # Computed vertices and decoded images are left out, since they vary between machines.
            turn = (listing.turn.round(6) + 0.0).tolist()
            content = listing.id, listing.category, listing.size_m, turn, sorted(checksums.values())
            digest.update(json.dumps(content).encode())
            sources.update(checksums)
            if doubts:  # A texture that is missing may be added to one of these folders.
                sources.update(listing.mesh.parent.glob("**/"))
        if not entries:
            raise InputError(f"{files[0]} has no model of a category that the homes have.")
        (prepared / INDEX).write_bytes(pickle.dumps(_with_held_out(entries, shapes)))
        folder = cache / digest.hexdigest()[:16]
        if folder.exists():  # Other processes may be reading it. Only its credits can differ.
            (prepared / INDEX).replace(folder / INDEX)
            read_library.cache_clear()
        else:
            shutil.move(prepared, folder)
    # The files that were unpacked from an archive are gone by now.
    return folder.name, {each.absolute() for each in sources if each.exists()}


def _models(
    listings: dict[str, Listing],
) -> Iterator[tuple[Listing, Model, list[str], dict[Path, str]]]:
    """Yields each listing with its model, its doubts, and a checksum of each file that was read."""
    for _, listing in sorted(listings.items()):
        try:
            with errors_naming(listing.place), noting_reads() as checksums:
                model, doubts = prepare(listing)
        except InputError as error:
            if not listing.doubt:
                raise
            # Its category was a guess, and the user cannot correct an archive.
            _log.warning(f"A model is left out. {error}")
        else:
            yield listing, model, [*doubts, *filter(None, [listing.doubt])], checksums


def _listings(files: list[Path], scratch: Path) -> Iterator[Listing]:
    for number, path in enumerate(files):
        if path.name.lower() == TABLE:
            yield from mesh_folder_listings(path)
        else:
            yield from sweet_home_listings(path, scratch / str(number))


def _shape_of(checksums: dict[Path, str]) -> str:
    """Returns a key that is the same for every size and colour of one mesh."""
    return " ".join(each for path, each in checksums.items() if path.suffix.lower() not in _LOOKS)


def _with_held_out(entries: list[Entry], shapes: list[str]) -> tuple[Entry, ...]:
    """Holds out a fifth of each category that has three shapes or more, and at least one.

    A shape that is held out is so in every row that uses it, or training would see it.
    """
    first_ids: dict[str, dict[str, str]] = defaultdict(dict)
    for entry, shape in zip(entries, shapes, strict=True):
        first_ids[entry.category].setdefault(shape, entry.id)
    held_out: set[str] = set()
    for ids in first_ids.values():
        if len(ids) >= _LEAST_TO_HOLD_OUT:
            ranks = {shape: sha256(ascii(name).encode()).digest() for shape, name in ids.items()}
            held_out.update(sorted(ids, key=ranks.__getitem__)[: len(ids) // _HELD_OUT_ONE_IN or 1])
    pairs = zip(entries, shapes, strict=True)
    return tuple(entry._replace(held_out=shape in held_out) for entry, shape in pairs)
