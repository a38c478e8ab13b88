"""The recipes that say which furniture each kind of room has, and how it is arranged.

A recipe yields after each group of pieces, the most important first, so that the rooms of a home
can take turns until it has enough. The first group is essential: if the first yield is None, the
room is started again.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from scout_env.scenes.homes.furnisher import Furnisher
from scout_env.scenes.homes.layout import RoomKind
from scout_env.scenes.homes.space import Piece

Steps: TypeAlias = Iterator[Piece | None]


def living_room(room: Furnisher) -> Steps:
    """Furnishes a living room, starting with a sofa, a television and a coffee table."""
    sofa = room.against_wall("sofa", clear=0.25, margin=0.7)
    stand = room.opposite(sofa, "tv_stand")
    television = room.on(stand, "television", askew_deg=0, place=(0, 0))
    rug = room.facing(sofa, "rug", gap=0.03)
    table = room.on(rug, "coffee_table", 0, (0, 0))
    if rug and not table and "rug" in room.stock.real_shapes:
        # A library's rug may be too small for any table, and would then be in the table's way.
        room.space.remove_last()
        rug = None
    table = table or room.facing(sofa, "coffee_table", gap=0.35)
    yield television and table
    yield room.facing(rug or table, "armchair", 90, gap=0.15, askew_deg=35)
    yield room.above(sofa, "picture", 1.2)
    yield room.on(room.against_wall("bookshelf"), "row_of_books", askew_deg=0)
    yield room.near_wall("floor_lamp", in_corner=True)
    yield room.beside(sofa, "side_table")
    yield room.near_wall("house_plant", in_corner=True)
    yield room.facing(rug or table, room.rng.choice(("armchair", "ottoman")), 270, 0, 0.15, 35)
    yield room.against_wall(room.rng.choice(("chest_of_drawers", "bookshelf")))
    yield room.on_wall("wall_shelf", 1.4)


def kitchen(room: Furnisher) -> Steps:
    """Furnishes a kitchen, starting with a fridge, three fitted units, a table and two chairs."""
    fridge = room.against_wall("fridge", clear=0.7, at_end=True)
    run = [fridge] if fridge else []
    sink, counter, stove = (
        _extend_run(room, run, unit) for unit in ("kitchen_sink", "kitchen_counter", "stove")
    )
    table = room.in_the_open("dining_table")
    chairs = [
        room.facing(table, "chair", side_deg, room.rng.uniform(-0.2, 0.2), 0.07, askew_deg=25)
        or room.facing(table, "chair", side_deg + 90, gap=0.07, askew_deg=25)
        for side_deg in (0, 180)
    ]
    yield fridge and sink and counter and stove and chairs[0] and chairs[1]
    yield room.on(counter, room.rng.choice(("microwave", "coffee_machine")), 3, (0.9, 0.9))
    yield room.above(counter, "kitchen_cupboard", 1.5)
    yield room.on(stove, room.rng.choice(("pot", "frying_pan")))
    yield room.above(stove, "range_hood", 1.6)
    yield room.above(_extend_run(room, run, "kitchen_counter"), "kitchen_cupboard", 1.5)
    yield _extend_run(room, run, "dishwasher")
    yield room.facing(table, "chair", room.rng.choice((90, 270)), gap=0.07, askew_deg=25)
    yield room.near_wall("stool")
    yield room.on_wall("wall_shelf", 1.4)


def bedroom(room: Furnisher) -> Steps:
    """Furnishes a bedroom, starting with a bed, a nightstand and a wardrobe."""
    bed = room.against_wall("bed", clear=0.6, margin=0.6)
    nightstand = room.beside(bed, "nightstand", gap=0.03)
    yield nightstand and room.against_wall("wardrobe")
    yield room.on(nightstand, "table_lamp", place=(0.7, 0.7))
    yield room.above(room.against_wall("chest_of_drawers"), "mirror", 1.05)
    yield room.beside(bed, "nightstand", gap=0.03)
    yield room.above(bed, "picture", 1.35)
    yield room.near_wall(room.rng.choice(("armchair", "chair")), in_corner=True)
    yield room.in_the_open("rug", margin=0.1)
    yield room.on_wall("wall_shelf", 1.4)
    yield room.facing(room.against_wall("desk"), "chair", askew_deg=30)


def bathroom(room: Furnisher) -> Steps:
    """Furnishes a bathroom, starting with a bathtub or a shower, a sink and a toilet."""
    bath = room.against_wall(room.rng.choice(("bathtub", "bathtub", "shower")), 0.4, at_end=True)
    sink = room.against_wall("bathroom_sink")
    room.above(sink, "mirror", 1.15)
    yield bath and sink and room.against_wall("toilet", clear=0.45, margin=0.2)
    yield room.on_wall("towel_rack", 1.15)
    yield room.against_wall("washing_machine", clear=0.45)
    yield room.on_wall("wall_shelf", 1.35)
    yield room.against_wall("nightstand", clear=0.3)
    yield room.on_wall("wall_shelf", 1.5)
    yield room.near_wall("stool")


def office(room: Furnisher) -> Steps:
    """Furnishes an office, starting with a desk, its chair and a monitor."""
    desk = room.against_wall("desk", clear=0.8)
    chair = room.facing(desk, "office_chair", askew_deg=40)
    yield chair and room.on(desk, "monitor", askew_deg=12, place=(0, 0.95))
    yield room.on(desk, "keyboard", askew_deg=10, place=(0, -0.85))
    yield room.on(room.against_wall("bookshelf"), "row_of_books", askew_deg=0)
    yield room.on(room.against_wall("filing_cabinet"), "printer", askew_deg=5)
    yield room.on(desk, "computer_mouse", askew_deg=25, place=(0.5, -0.7), turn_deg=180)
    yield room.on_wall("whiteboard", 1.45)
    yield room.facing(room.against_wall("desk", clear=0.8), "office_chair", askew_deg=40)
    yield room.near_wall("house_plant", in_corner=True)
    yield room.near_wall("armchair", in_corner=True)
    yield room.on_wall("wall_shelf", 1.5)


def _extend_run(room: Furnisher, run: list[Piece], unit: str) -> Piece | None:
    """Adds a kitchen unit flush with the last one, or else starts a run on another wall."""
    piece = room.beside(run[-1] if run else None, unit, gap=0.002, clear=0.7)
    piece = piece or room.against_wall(unit, clear=0.7, at_end=room.rng.random() < 0.5)
    if piece:
        run.append(piece)
    return piece


RECIPES: dict[RoomKind, Callable[[Furnisher], Steps]] = {
    "living_room": living_room,
    "kitchen": kitchen,
    "bedroom": bedroom,
    "bathroom": bathroom,
    "office": office,
}
