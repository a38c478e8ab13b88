"""Office furniture, electronics, ornaments and things for hobbies."""

from scout_env.scenes.homes.catalog.study import (  # noqa: F401
    audio,
    cacti,
    cameras,
    cartons,
    coat_racks,
    computers,
    desk_lamps,
    desks,
    fans,
    game_controllers,
    globes,
    guitars,
    handhelds,
    mice,
    office_chairs,
    ornaments,
    printers,
    sports,
    stationery,
    wall_fixtures,
)
