"""The models that furnish a home, by kind of object. Importing a module registers its shapes."""

from scout_env.scenes.homes.catalog import (  # noqa: F401
    audio_and_video,
    baths_and_toilets,
    beds,
    books_and_stationery,
    cabinets,
    chairs,
    cleaning,
    clocks_and_scales,
    clothes_and_bags,
    computers,
    containers,
    cookware,
    fans_and_dryers,
    groceries,
    guitars,
    handhelds,
    lamps,
    large_appliances,
    ornaments,
    plants,
    seating,
    shelves,
    sinks,
    small_appliances,
    stoves,
    tables,
    tableware,
    textiles,
    toiletries,
    toys_and_sports,
    wall_hangings,
)
from scout_env.scenes.homes.catalog.models import Model, Support
from scout_env.scenes.homes.catalog.registry import (
    FINISH_COUNT,
    categories,
    model,
    shape_count,
    shapes_in,
)

__all__ = ["FINISH_COUNT", "Model", "Support", "categories", "model", "shape_count", "shapes_in"]
