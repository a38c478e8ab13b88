"""Reading files so that every failure names the file and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from scout_env.errors import InputError, MissingDataError

Model = TypeVar("Model", bound=BaseModel)


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Puts `path` before the message of an error inside, so that a parser states only the cause."""
    try:
        yield
    except (InputError, MissingDataError) as error:
        raise type(error)(f"{path}: {error}") from error


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError as error:
        raise MissingDataError(f"{path} is missing") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error


def parse_json(data: bytes, model: type[Model]) -> Model:
    try:
        return model.model_validate_json(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"this is not JSON in UTF-8: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{place}: {first['msg']}" if place else first["msg"]) from error


def read_json(path: Path, model: type[Model]) -> Model:
    data = read_bytes(path)
    with errors_naming(path):
        return parse_json(data, model)
