"""Where the built-in agents get their random numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def episode_seed(info: Mapping[str, Any]) -> int:
    """The seed that the runner puts in the first `info`, or 0 in one straight from an env."""
    return int(info.get("seed", 0))


def episode_rng(info: Mapping[str, Any], *keys: int) -> np.random.Generator:
    """A new generator from the episode's seed. Other `keys` give other draws."""
    return np.random.default_rng([*keys, episode_seed(info)])
