"""The words that `obs["category"]` indexes. Policies depend on them, so they are only appended."""

from importlib.resources import files

from scout_env.task.truth import category_word

CATEGORIES = tuple(files(__package__).joinpath("vocabulary.txt").read_text("utf-8").split())
CAPACITY = 1024
"""The space's bound, which stays as the vocabulary grows."""

_INDICES = {word: index for index, word in enumerate(CATEGORIES)}


def category_index(category: str) -> int:
    """Returns a category's index in `CATEGORIES`, or that of `other` if it is not listed."""
    return _INDICES.get(category_word(category)) or _INDICES["other"]
