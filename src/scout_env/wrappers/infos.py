"""Reads a vector env's `info`, where each key has a row for each env and a mask named `_key`."""

from typing import Any, TypeAlias

import numpy as np

from scout_env.arrays import Ints

Info: TypeAlias = dict[str, Any]


def rows_with(info: Info, key: str) -> Ints:
    """Returns the indices of the envs for which a vector env's `info` has `key`."""
    return np.flatnonzero(info.get(f"_{key}", False))


def info_of(info: Info, row: int) -> Info:
    """Returns one env's part of a vector env's `info`, as a single env would have returned it."""
    return {
        key: info_of(value, row) if isinstance(value, dict) else _plain(value[row])
        for key, value in info.items()
        if _holds(info, key, row)
    }


def _holds(info: Info, key: str, row: int) -> bool:
    if f"_{key}" in info:
        return bool(info[f"_{key}"][row])
    # Gymnasium's own wrappers put arrays with no mask inside a dict that has one.
    return not key.startswith("_") and isinstance(info[key], np.ndarray)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
