"""Fills furnished rooms with small things, each in a place where it belongs."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from random import Random

from scout_env.scenes.homes.catalog import categories
from scout_env.scenes.homes.furnisher import Furnisher
from scout_env.scenes.homes.space import Piece

FLOOR, WALL = "floor", "wall"

_SHELVED = "book row_of_books vase candle cactus globe camera speaker"
_TOILETRIES = "shampoo_bottle towel toilet_paper tissue_box spray_bottle candle"

# For each kind of room and each place in it, the things that belong there.
_BELONGINGS = {
    "living_room": {
        "sofa armchair": "cushion",
        "coffee_table": "book mug remote_control candle game_controller cell_phone bowl laptop "
        "apple wine_glass teapot",
        "side_table": "table_lamp vase book mug cactus headphones",
        "tv_stand": "speaker game_controller remote_control",
        "bookshelf wall_shelf chest_of_drawers": _SHELVED,
        FLOOR: "house_plant guitar ball shoes cardboard_box electric_fan coat_rack dumbbell",
        WALL: "picture wall_clock",
    },
    "kitchen": {
        "kitchen_counter dishwasher": "microwave toaster kettle coffee_machine blender knife_block "
        "cutting_board bread cereal_box wine_bottle mug bowl spray_bottle",
        "kitchen_sink": "soap_dispenser mug",
        "stove": "pot frying_pan kettle",
        "dining_table": "plate bowl mug wine_glass wine_bottle apple banana bread teapot vase "
        "cereal_box cell_phone",
        "wall_shelf": "mug bowl teapot cactus wine_glass",
        FLOOR: "trash_can bucket house_plant",
        WALL: "wall_clock picture",
    },
    "bedroom": {
        "bed": "teddy_bear book laptop hat headphones cushion",
        "armchair": "cushion teddy_bear",
        "nightstand": "alarm_clock book cell_phone mug tissue_box table_lamp",
        "chest_of_drawers": "hat vase hair_dryer camera candle towel tissue_box",
        "desk": "laptop desk_lamp book pen_holder",
        "wall_shelf": _SHELVED,
        FLOOR: "shoes backpack suitcase laundry_basket guitar dumbbell ball electric_fan",
        WALL: "picture wall_clock",
    },
    "bathroom": {
        "bathroom_sink": "soap_dispenser toothbrush_holder hair_dryer",
        "bathtub shower": "rubber_duck shampoo_bottle",
        "toilet": "toilet_paper",
        "washing_machine stool nightstand": f"{_TOILETRIES} hair_dryer",
        "wall_shelf": f"{_TOILETRIES} cactus rubber_duck toothbrush_holder soap_dispenser",
        FLOOR: "plunger trash_can bathroom_scale laundry_basket bucket shoes toilet_paper",
        WALL: "towel_rack picture",
    },
    "office": {
        "desk": "laptop desk_lamp pen_holder stapler mug cell_phone headphones book binder apple",
        "filing_cabinet": "cactus binder globe",
        "bookshelf wall_shelf": f"{_SHELVED} binder",
        "armchair": "cushion",
        FLOOR: "trash_can cardboard_box backpack coat_rack electric_fan floor_lamp",
        WALL: "wall_clock picture",
    },
}
# We have no shapes for these categories. They are placed if a library has a model of them.
_CUTLERY = "fork spoon knife butter_knife"
_POCKET = "key_chain watch"
_REAL_BELONGINGS = {
    "living_room": {
        "coffee_table": f"cup newspaper bottle toy {_POCKET}",
        "side_table": "photo_frame statue telephone cup",
        "tv_stand": "statue photo_frame",
        "bookshelf wall_shelf chest_of_drawers": "statue photo_frame radio toy",
        FLOOR: "beanbag basket boots handbag mat tennis_racket",
        WALL: "light_switch",
    },
    "kitchen": {
        "kitchen_counter dishwasher": "paper_towel_roll salt_shaker knife ladle spatula "
        "dish_sponge bottle cup radio",
        "dining_table": f"cup salt_shaker bottle newspaper {_CUTLERY}",
        "wall_shelf": "cup salt_shaker bottle",
        FLOOR: "basket mat",
        WALL: "light_switch hand_towel",
    },
    "bedroom": {
        "bed": "cloth handbag toy tennis_racket",
        "nightstand": f"photo_frame cup {_POCKET}",
        "chest_of_drawers": f"cloth photo_frame statue handbag {_POCKET}",
        "desk": "pen desktop",
        "wall_shelf": "toy statue photo_frame",
        FLOOR: "boots beanbag safe tennis_racket mat",
        WALL: "light_switch",
    },
    "bathroom": {
        "washing_machine stool nightstand wall_shelf": "dish_sponge cloth bottle cup",
        FLOOR: "clothes_dryer scrub_brush mat basket",
        WALL: "light_switch hand_towel toilet_paper_hanger",
    },
    "office": {
        "desk": f"pen desktop telephone cup newspaper photo_frame {_POCKET}",
        "filing_cabinet bookshelf wall_shelf": "statue radio photo_frame",
        FLOOR: "safe",
        WALL: "light_switch",
    },
}


def _by_place(tables: dict[str, dict[str, str]]) -> dict[str, dict[str, list[str]]]:
    return {
        kind: {
            place: things.split() for places, things in table.items() for place in places.split()
        }
        for kind, table in tables.items()
    }


BELONGINGS, REAL_BELONGINGS = _by_place(_BELONGINGS), _by_place(_REAL_BELONGINGS)

# The most of each category that a room may have. For any other category it is one.
_SEVERAL = {
    4: "book plate mug cushion shampoo_bottle toilet_paper towel binder",
    3: "row_of_books picture candle bowl apple wine_glass cardboard_box",
    2: "vase cactus speaker shoes wine_bottle pot table_lamp house_plant game_controller dumbbell "
    "cereal_box banana spray_bottle towel_rack rubber_duck",
}
_MOST = {thing: most for most, things in _SEVERAL.items() for thing in things.split()}
_MOST_IN_A_HOME = 4
# `_MOST_IN_A_HOME` and `_ATTEMPTS` are for a home of up to this many things, and scale with it.
_USUAL_COUNT = 40

# These stand at the back of their host, turned by at most this much from the way that it faces.
_UPRIGHT_DEG = {"row_of_books": 0, "microwave": 4, "cushion": 14} | dict.fromkeys(
    ("toaster", "coffee_machine", "blender", "knife_block", "speaker", "alarm_clock"), 30
)
# These stand anywhere on their host, turned by at most this much, so that their fronts show.
_FRONTED_DEG = dict.fromkeys(
    (
        "laptop",
        "teddy_bear",
        "camera",
        "binder",
        "desk_lamp",
        "cereal_box",
        "desktop",
        "photo_frame",
        "radio",
        "telephone",
    ),
    45,
)
# The height of the middle of what hangs lower or higher than a picture.
_HANGING_Z_M = {
    "wall_clock": 1.95,
    "towel_rack": 1.15,
    "light_switch": 1.15,
    "hand_towel": 1.2,
    "toilet_paper_hanger": 0.7,
}
# These stand with their backs to a wall, and other things on the floor stand at an angle.
_AGAINST_WALL = {"clothes_dryer", "safe"}
_ATTEMPTS = 120


@cache
def known_categories() -> frozenset[str]:
    """Returns every category that a home can have: ours, and those that need real furniture."""
    tables = REAL_BELONGINGS.values()
    real = (thing for table in tables for things in table.values() for thing in things)
    return frozenset([*categories(), *real])


@cache
def host_categories() -> frozenset[str]:
    """Returns the categories that other things may be put on."""
    tables = [*BELONGINGS.values(), *REAL_BELONGINGS.values()]
    return frozenset(["rug", *(place for table in tables for place in table)]) - {FLOOR, WALL}


def add_clutter(rooms: Sequence[Furnisher], count: int, grouped_share: float, rng: Random) -> bool:
    """Adds small things to the rooms until the home has `count` objects.

    Args:
        rooms: The furnished rooms, which are changed in place.
        count: The number of objects wanted, furniture included.
        grouped_share: Roughly the fraction of objects whose category occurs more than once.
        rng: The home's random stream.

    Returns:
        Whether the home now has exactly `count` objects.
    """
    in_home = Counter(piece.category for room in rooms for piece in room.space.pieces)
    in_room = {room: Counter(piece.category for piece in room.space.pieces) for room in rooms}
    scale, missing = math.ceil(count / _USUAL_COUNT), count - in_home.total()
    options = [
        (room, place, thing)
        for room in rooms
        for place in _places(room)
        for thing in _belongings(room, _name(place))
    ]
    numbers_of = defaultdict(list)
    for number, (_, _, thing) in enumerate(options):
        numbers_of[thing].append(number)
    # An option's weight moves from the first list to the second once the home has its category.
    # It is 0 in both once the option is ruled out.
    new_weights = [0.35 if isinstance(place, str) else 1.0 for _, place, _ in options]
    repeat_weights = [0.0] * len(options)

    def update_weights(thing: str) -> None:
        for number in numbers_of[thing]:
            room_is_full = in_room[options[number][0]].get(thing, 0) >= _MOST.get(thing, 1)
            if room_is_full or in_home[thing] >= _MOST_IN_A_HOME * scale:
                repeat_weights[number] = 0.0
            else:
                repeat_weights[number] += new_weights[number]
            new_weights[number] = 0.0

    for thing in in_home:
        update_weights(thing)
    for _ in range(_ATTEMPTS * scale):
        if missing <= 0:
            break
        # Categories are repeated as late as possible, when there are most to choose from.
        grouped = count - missing - list(in_home.values()).count(1)
        repeat = grouped_share * count - grouped > 1.3 * missing - 0.7
        wanted, others = (repeat_weights, new_weights) if repeat else (new_weights, repeat_weights)
        weights = wanted if any(wanted) else others
        if not any(weights):
            break
        (number,) = rng.choices(range(len(options)), weights)
        room, place, thing = options[number]
        if _put(room, place, thing):
            in_home[thing] += 1
            in_room[room][thing] += 1
            missing -= 1
            update_weights(thing)
        else:
            weights[number] = 0.0
    return missing == 0


def _belongings(room: Furnisher, place: str) -> list[str]:
    ours, real = (each[room.room.kind].get(place, []) for each in (BELONGINGS, REAL_BELONGINGS))
    return ours + [thing for thing in real if thing in room.stock.real_shapes]


def _places(room: Furnisher) -> list[Piece | str]:
    return [FLOOR, WALL, *room.space.pieces]


def _name(place: Piece | str) -> str:
    return place if isinstance(place, str) else place.category


def _put(room: Furnisher, place: Piece | str, thing: str) -> Piece | None:
    if isinstance(place, str):
        if place == FLOOR:
            return (
                room.against_wall(thing, 0.4) if thing in _AGAINST_WALL else room.near_wall(thing)
            )
        return room.on_wall(thing, _HANGING_Z_M.get(thing, 1.55))
    if thing in _UPRIGHT_DEG:
        return room.on(place, thing, _UPRIGHT_DEG[thing], (None, 0.9))
    return room.on(place, thing, _FRONTED_DEG.get(thing, 180))
