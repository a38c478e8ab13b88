"""Makes layouts: `floor_plan` draws the rooms, `furniture` and `clutter` say what goes where,
`furnisher` finds each thing a place, and `space` keeps them apart.
"""

from scout_env.scenes.rooms.generator.home import HOME_KINDS, generate_layout

__all__ = ["HOME_KINDS", "generate_layout"]
