"""What stands in bedrooms and bathrooms."""

from scout_env.scenes.homes.catalog.bed_and_bath import (  # noqa: F401
    baths,
    bedroom_storage,
    beds,
    bedside,
    cleaning,
    clothing,
    laundry,
    linen,
    luggage,
    scales,
    sinks,
    toiletries,
    toilets,
    toys,
    wall_fittings,
)
