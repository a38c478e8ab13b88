"""The models that furnish a home. Importing a module here registers its categories."""

from scout_env.scenes.homes.catalog import (  # noqa: F401
    bed_and_bath,
    books,
    decor,
    floor_lamps,
    house_plants,
    kitchen,
    living_storage,
    low_tables,
    seating,
    study,
    televisions,
)
from scout_env.scenes.homes.catalog.models import Model, Support
from scout_env.scenes.homes.catalog.registry import FINISH_COUNT, categories, model, shape_count

__all__ = ["FINISH_COUNT", "Model", "Support", "categories", "model", "shape_count"]
