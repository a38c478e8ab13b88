"""The typical widths of household objects, which help a zero-shot detector to name them."""

from collections.abc import Sequence

import numpy as np

from scout_env.agents.mapper.words import spoken
from scout_env.arrays import Floats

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
