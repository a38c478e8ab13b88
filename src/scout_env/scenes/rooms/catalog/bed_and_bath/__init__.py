"""What stands in bedrooms and bathrooms."""

from scout_env.scenes.rooms.catalog.bed_and_bath import (  # noqa: F401
    baths,
    bedroom_storage,
    beds,
    laundry,
    sinks,
    toilets,
    wall_fittings,
)
