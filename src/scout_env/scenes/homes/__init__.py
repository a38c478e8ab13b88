"""Homes made by code. Start at `suites`, which turns a `Layout` into a scene.

- `order` has `Homes` and its names, and `kinds` says which rooms go together and what they hold.
- `generator` draws a `layout`: `rooms` joins the rooms, `furniture` and `clutter` say what goes
  where, `furnisher` finds each thing a place, and `space` and `blocks` keep things apart.
- `shell` builds the floors, walls and windows, and `lighting` has the daylight.
- `catalog` has the objects, which are modelled with the `kit`.
"""

LOOKS_VERSION = 1
"""Each run records it. Raise it when a change to textures, lights or the shell alters a frame."""
