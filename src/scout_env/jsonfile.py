"""Reads and writes JSON files, with errors that name the file and the place in it."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from scout_env.errors import InputError, MissingDataError

Model = TypeVar("Model", bound=BaseModel)

_PROBLEMS_SHOWN = 3


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(json.loads(path.read_bytes()))
    except FileNotFoundError:
        raise MissingDataError(f"{path} is missing.") from None
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'])) or 'the top level'}: {problem['msg']}"
            for problem in error.errors()[:_PROBLEMS_SHOWN]
        )
        raise InputError(f"{path}: {'; '.join(problems)}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def write_json(path: Path, content: Any) -> None:
    """A reader finds the old file or the new one, never a part of one."""
    partial = path.with_name(path.name + ".partial")
    partial.write_text(json.dumps(content, indent=1) + "\n", "utf-8")
    partial.replace(path)
