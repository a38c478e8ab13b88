"""What pretrained detectors need to know of a category: its other names, and its usual size."""

from collections.abc import Sequence

import numpy as np

from scout_env.arrays import Floats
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
"""More phrases to ask for. A model recognises "toaster", but not "small appliance"."""
_COMMON_SIGHTS = (
    "wall, floor, door, window, stairs, ceiling, wheel, handle, sink, faucet, shoe, cushion, sofa, "
    "box, basket, bag, clock, rack, stool, umbrella, clothes, remote control, drawer, knife block"
)

_WORDS_BY_WIDTH_M = {
    0.06: "card, egg, key chain, knob, soap bar, watch",
    0.09: "apple, mouse, potato, rubber duck, shaker, sponge, switch, tomato",
    0.12: "camera, cd, cup, mug, pen, pencil, phone, stapler, toilet paper, wine glass",
    0.18: "alarm clock, banana, bottle, bowl, brush, candle, controller, fork, holder, lettuce, "
    "remote control, soap dispenser, sponge dish, spoon, tissue box, utensil",
    0.22: "ball, book, bread, cactus, hair dryer, headphones, kettle, knife, ladle, "
    "paper towel roll, plate, set-top box, shoe, spatula, speaker, teapot, vase",
    0.3: "binder, blender, boots, box, bucket, clock, cutting board, dumbbell, faucet, globe, "
    "handbag, hat, keyboard, knife block, knifeblock, newspaper, pan, pot, row of books, scale, "
    "shoebox, shoes, small appliance, statue, toaster, watering can",
    0.4: "backpack, basket, bin, coffee machine, cushion, garbage can, lamp, laptop, microwave, "
    "picture, pillow, plunger, printer, teddy bear, towel, trash can",
    0.5: "bat, drawer, fan, footstool, hamper, nightstand, ottoman, racket, safe, side table, "
    "stool, suitcase",
    0.7: "dog bed, filing cabinet, guitar, mat, mirror, monitor, monitor stand, painting, "
    "plant, poster, rack, shelf, sink, toilet, umbrella, vacuum cleaner",
    0.85: "armchair, beanbag, chair, coffee table, dishwasher, dryer, range hood, stove, "
    "television, washing machine, whiteboard",
    1.2: "bathtub, bicycle, bookcase, bookshelf, cabinet, chest of drawers, coat rack, cupboard, "
    "desk, dresser, floor lamp, shelving unit, table, television stand, tvstand, window",
    1.6: "counter, counter top, refrigerator, shower, sofa, wardrobe",
    2.0: "bed, rug",
}
_WIDTHS_M = {word: m for m, words in _WORDS_BY_WIDTH_M.items() for word in words.split(", ")}


def spoken(category: str) -> str:
    """Returns a category as plain words, such as "television stand" for `tv_stand`."""
    return " ".join(_SYNONYMS.get(word, word) for word in category_word(category).split("_"))


def phrases_for(categories: Sequence[str]) -> list[list[str]]:
    """Returns the phrases to ask a model for: a list for each category, and one of background.

    Without background phrases, a model would give a door the nearest name in the inventory.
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
    """Returns (labels, categories), with 1 where the two end in the same noun, and else 0."""
    same = [[_noun(label) == _noun(word) for word in categories] for label in labels]
    return np.reshape(same, (len(labels), len(categories))).astype(float)


def _noun(words: str) -> str:
    last = spoken(words).rpartition(" ")[2]
    return _ALIKE.get(last, last)


def usual_sizes_m(categories: Sequence[str]) -> Floats:
    """Returns each category's typical width, or 0 if it is not listed.

    The longest listed ending counts, so `dining_table` gets the width of `table`.
    """
    sizes_m = []
    for category in categories:
        words = spoken(category).split()
        endings = [" ".join(words[first:]) for first in range(len(words))]
        sizes_m.append(next((_WIDTHS_M[each] for each in endings if each in _WIDTHS_M), 0.0))
    return np.array(sizes_m)
