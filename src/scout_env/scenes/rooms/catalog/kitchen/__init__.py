"""Kitchen furniture, appliances, tableware and food."""

from scout_env.scenes.rooms.catalog.kitchen import (  # noqa: F401
    cabinets,
    dining,
    sinks,
    stoves,
    trash_cans,
    white_goods,
)
