"""From an inventory's categories to the words that other people's detectors know."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats
from scout_env.envs.vocabulary import category_word

_SYNONYMS = {
    "bike": "bicycle",
    "choppingboard": "cutting board",
    "couch": "sofa",
    "fridge": "refrigerator",
    "setupbox": "set-top box",
    "tv": "television",
}
"""Words that detectors know better."""
_ALIKE = {"cellphone": "phone", "monitor": "television", "mug": "cup"}
"""Near enough for a detector that has a fixed list of labels."""
_ALSO_CALLED = {
    "book": "book spine",
    "cabinet": "sideboard, chest of drawers, dresser",
    "camera": "digital camera",
    "chair": "armchair, bar stool",
    "cup": "mug, teacup",
    "cushion": "pillow",
    "cutting board": "chopping board, wooden board",
    "indoor plant": "potted plant, houseplant",
    "kitchen counter": "countertop",
    "kitchen utensil": "bottle, jar, tray, cooking pot, shaker, spoon",
    "mat": "doormat, floor mat",
    "monitor": "television, computer monitor",
    "monitor stand": "tv stand, stand",
    "pan": "frying pan, saucepan, cooking pot, pot",
    "picture": "picture frame, painting",
    "plate": "dish, saucer",
    "set-top box": "cable box, dvd player, router",
    "small appliance": "toaster, coffee machine, blender, kettle, mixer, food processor",
    "sponge dish": "sponge",
    "vase": "flower vase",
    "wall cabinet": "bookshelf, shelf, bookcase, shelving unit",
}
"""A model knows a toaster when it sees one, and no small appliance."""
_COMMON_SIGHTS = (
    "wall, floor, door, window, stairs, ceiling, wheel, handle, sink, faucet, shoe, cushion, sofa, "
    "box, basket, bag, clock, rack, stool, umbrella, clothes, remote control, drawer, knife block"
)


def spoken(category: str) -> str:
    return " ".join(_SYNONYMS.get(word, word) for word in category_word(category).split("_"))


def phrases_for(categories: Sequence[str]) -> list[list[str]]:
    """What to ask for: a list for each category, and a last one of what is none of them.

    Without those, a model must call a door or a wheel by the nearest of the inventory's names.
    """
    asked = []
    for category in categories:
        name, rivals = spoken(category), [each for each in categories if each != category]
        more = [each for each in _ALSO_CALLED.get(name, "").split(", ") if each]
        # With a stool in the inventory, "bar stool" is no name for a chair.
        asked.append([name, *_none_of(more, rivals)])
    return [*asked, _none_of(_COMMON_SIGHTS.split(", "), categories) or ["background"]]


def _none_of(phrases: list[str], categories: Sequence[str]) -> list[str]:
    taken = set(map(_noun, categories))
    return [phrase for phrase in phrases if _noun(phrase) not in taken]


def label_matrix(labels: Sequence[str], categories: Sequence[str]) -> Floats:
    """(labels, categories): 1 where both end in one noun, as `dining table` and `desk_table` do."""
    same = [[_noun(label) == _noun(word) for word in categories] for label in labels]
    return np.reshape(same, (len(labels), len(categories))).astype(float)


def _noun(words: str) -> str:
    last = spoken(words).rpartition(" ")[2]
    return _ALIKE.get(last, last)
