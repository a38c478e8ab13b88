"""The numbers in `obs["category"]`. Trained policies depend on them, so words are only appended."""

import re
from functools import lru_cache
from importlib.resources import files

from scout_env.task.truth import group_of

CATEGORIES = tuple(files(__package__).joinpath("vocabulary.txt").read_text("utf-8").split())
CAPACITY = 1024
"""The space's bound, which stays as the vocabulary grows."""

_INDICES = {word: index for index, word in enumerate(CATEGORIES)}


@lru_cache(maxsize=4096)
def category_index(category: str) -> int:
    """`CoffeeTable`, `coffee table` and `coffee_table_02` share one number."""
    word = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", group_of(category)).lower()
    return _INDICES.get(word) or _INDICES["other"]
