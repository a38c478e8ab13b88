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
def category_word(category: str) -> str:
    """`CoffeeTable`, `coffee table` and `coffee_table_02` are all `coffee_table`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", group_of(category)).lower()


def category_index(category: str) -> int:
    return _INDICES.get(category_word(category)) or _INDICES["other"]
