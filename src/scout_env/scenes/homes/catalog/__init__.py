"""The models that furnish a home. Importing this package registers all of them.

A category, such as `sofa`, has three or more shapes, and each shape has four finishes. A shape is a
function that yields parts made with the `kit`. `registry` looks shapes up, and `models` has what
they are built into. The other modules hold the shapes, by kind of object.
"""

from scout_env.scenes.homes.catalog import (  # noqa: F401
    books_and_stationery,
    computers,
    electronics,
    groceries,
    housekeeping,
    kitchenware,
    large_appliances,
    leisure,
    ornaments,
    pictures_and_clocks,
    plumbing,
    seats_and_beds,
    small_appliances,
    storage,
    tables_and_lamps,
    textiles,
    toiletries,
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
