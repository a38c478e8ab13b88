"""Office furniture, electronics, ornaments and things for hobbies."""

from scout_env.scenes.rooms.catalog.study import (  # noqa: F401
    coat_racks,
    desks,
    office_chairs,
    wall_fixtures,
)
