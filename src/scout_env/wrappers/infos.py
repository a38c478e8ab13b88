"""Reads a vector env's `info`, where each key has a row for each env and a mask named `_key`."""

from typing import Any, TypeAlias

import numpy as np

from scout_env.arrays import Ints

Info: TypeAlias = dict[str, Any]


def rows_with(info: Info, key: str) -> Ints:
    return np.flatnonzero(info.get(f"_{key}", False))


def info_of(info: Info, row: int) -> Info:
    """What a single env would have returned."""
    return {
        key: info_of(value, row) if isinstance(value, dict) else _plain(value[row])
        for key, value in info.items()
        if f"_{key}" in info and info[f"_{key}"][row]
    }


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
