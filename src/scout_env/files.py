"""Reads and writes files, so that every failure names the file and the cause."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from scout_env.errors import InputError, MissingDataError, NoRoomError

Model = TypeVar("Model", bound=BaseModel)

_PROBLEMS_SHOWN = 3
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LFS_POINTER = b"version https://git-lfs"
_CLUTTER = {"__macosx", "desktop.ini", "ehthumbs.db", "lost+found", "thumbs.db"}
_checksums: ContextVar[dict[Path, str] | None] = ContextVar("checksums", default=None)


@contextmanager
def errors_naming(path: Path | str) -> Iterator[None]:
    """Puts `path` before the message of any error inside, so that a parser need not know it."""
    try:
        yield
    except (InputError, MissingDataError) as error:
        raise type(error)(f"{path}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{path}: it is too large for the memory that is left") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk's error inside into a `NoRoomError` that names `path`."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM or isinstance(error, NoRoomError):
            raise
        raise NoRoomError(error.errno, error.strerror, str(path)) from error


def cache_folder() -> Path:
    """Returns scout-env's folder in the user's cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "scout-env"


def contents(folder: Path) -> list[Path]:
    """Returns a folder's entries, sorted, without hidden files and file managers' leftovers."""
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.casefold() not in _CLUTTER
    )


@contextmanager
def noting_reads() -> Iterator[dict[Path, str]]:
    """Yields a dict that gets the SHA-256 of each file that `read_bytes` reads meanwhile."""
    checksums: dict[Path, str] = {}
    token = _checksums.set(checksums)
    try:
        yield checksums
    finally:
        _checksums.reset(token)


def read_bytes(path: Path) -> bytes:
    """Returns a file's content.

    Raises:
        MissingDataError: The file is not there.
        InputError: It cannot be read, or is a Git LFS pointer.
    """
    try:
        data = path.read_bytes()
    except FileNotFoundError as error:
        raise MissingDataError(f"{path} is missing") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    if data.startswith(_LFS_POINTER):
        raise InputError(
            f"{path} is a Git LFS pointer, and not the file itself; run `git lfs pull`"
        )
    if (checksums := _checksums.get()) is not None:
        checksums[path] = sha256(data).hexdigest()
    return data


def read_text(path: Path) -> str:
    """Returns a UTF-8 file's text, without a byte order mark and with plain line ends."""
    try:
        return TextIOWrapper(BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text in UTF-8: {error}") from error


def parse_json(data: bytes, model: type[Model]) -> Model:
    """Parses UTF-8 JSON into a pydantic model, or raises an `InputError` that says where it is
    wrong.
    """
    try:
        return model.model_validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"this is not JSON in UTF-8: {error}") from error
    except ValidationError as error:
        raise InputError("; ".join(map(_describe, error.errors()[:_PROBLEMS_SHOWN]))) from error


def read_json(path: Path, model: type[Model]) -> Model:
    """Reads a JSON file into a pydantic model. An error names the file."""
    data = read_bytes(path)
    with errors_naming(path):
        return parse_json(data, model)


def require_free(*paths: Path, overwrite: bool) -> None:
    """Raises `InputError` if any of `paths` exists, unless `overwrite` is true."""
    if not overwrite and (taken := next((path for path in paths if path.exists()), None)):
        raise InputError(f"{taken} exists. Choose another --out, or replace it with --overwrite.")


def write_json(path: Path, content: Any) -> None:
    """Writes `content` as JSON, atomically."""
    write_whole(path, (json.dumps(content, indent=1) + "\n").encode())


def read_picture(path: Path) -> Image.Image:
    """Reads a picture as RGB, or raises an `InputError` that names it."""
    try:
        with Image.open(path) as picture:
            return picture.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path.name} cannot be read: {error}") from None


def write_picture(path: Path, picture: Image.Image, **options: Any) -> None:
    """Writes a picture atomically, in the format of the path's suffix.

    Pillow's own `save` leaves a JPEG cut short, with no error, on a nearly full disk.
    """
    data = BytesIO()
    picture.save(data, Image.registered_extensions()[path.suffix.lower()], **options)
    write_whole(path, data.getvalue())


def write_whole(path: Path, data: bytes) -> None:
    """Writes a file atomically: a reader finds the old file or the new one, never a part of one."""
    partial = path.with_name(path.name + ".partial")
    try:
        with writing(path):
            partial.write_bytes(data)
            partial.replace(path)
    except NoRoomError:
        partial.unlink(missing_ok=True)
        raise


def _describe(problem: ErrorDetails) -> str:
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
