"""Generated homes. Start at `suites`, which turns a seed into a `Layout` and that into a scene.

- `order` has `Homes` and its names, and `kinds` says which rooms go together and what they hold.
- `generator` draws a `layout` at random. `rooms` joins the rooms, `furniture` and `clutter` say
  what goes where, `furnisher` finds each thing a place, and `space` keeps things apart.
- `shell` builds the floors, walls, windows and lights.
- `catalog` has the objects, which are modelled with the `kit`.
"""

LOOKS_VERSION = 1
"""Each run records it. Raise it when a change to textures, lights or the shell alters frames."""
