"""What pretrained models need to know of a category: its plain name, and its usual size."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from scout_env.arrays import Floats
from scout_env.mapping.sightings import size_m
from scout_env.scenes.homes import catalog
from scout_env.task.truth import category_word

_SYNONYMS = {
    "bike": "bicycle",
    "choppingboard": "cutting board",
    "couch": "sofa",
    "fridge": "refrigerator",
    "setupbox": "set-top box",
    "tv": "television",
}
"""Replacements that detectors recognise better."""
_ALIKE = {"cellphone": "phone", "monitor": "television", "mug": "cup"}
"""Nouns that count as equal when categories are matched to labels."""


def spoken(category: str) -> str:
    """Returns a category as plain words, such as "television stand" for `tv_stand`."""
    return " ".join(_SYNONYMS.get(word, word) for word in category_word(category).split("_"))


def label_matrix(labels: Sequence[str], categories: Sequence[str]) -> Floats:
    """Returns (labels, categories), with 1 where the two end in the same noun, and else 0."""
    same = [[_noun(label) == _noun(word) for word in categories] for label in labels]
    return np.reshape(same, (len(labels), len(categories))).astype(float)


def _noun(words: str) -> str:
    last = spoken(words).rpartition(" ")[2]
    return _ALIKE.get(last, last)


def usual_sizes_m(categories: Sequence[str]) -> Floats:
    """Returns each category's typical size in our generated homes, or 0 if they have none like it.

    A category that they lack gets the size of those with its noun: `oak_table` that of all tables.
    """
    return np.array([_usual_size_m(category) for category in categories])


@cache
def _usual_size_m(category: str) -> float:
    same = [each for each in catalog.categories() if spoken(each) == spoken(category)]
    alike = same or [each for each in catalog.categories() if _noun(each) == _noun(category)]
    models = [
        catalog.model(each, shape, 0)
        for each in alike
        for shape in range(catalog.shape_count(each))
    ]
    return float(np.median([size_m(np.array(each.size)) for each in models])) if models else 0.0
