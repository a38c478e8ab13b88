"""The seeds and random generators of the built-in agents."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def episode_seed(info: Mapping[str, Any]) -> int:
    """Returns the seed that the runner put in the episode's first `info`, or 0 without a runner."""
    return int(info.get("seed", 0))


def episode_rng(info: Mapping[str, Any], *keys: int) -> np.random.Generator:
    """Returns a new generator from the episode's seed. Different `keys` give different streams."""
    return np.random.default_rng([*keys, episode_seed(info)])
