"""Kitchen furniture, appliances, tableware and food."""

from scout_env.scenes.homes.catalog.kitchen import (  # noqa: F401
    bread,
    cabinets,
    cereal_boxes,
    cookware,
    dining,
    drink_makers,
    fruit,
    kettles,
    range_hoods,
    sinks,
    stoves,
    tableware,
    trash_cans,
    utensils,
    white_goods,
    wine,
    worktop_cookers,
)
