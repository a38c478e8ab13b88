"""Runs a user's functions as tools. `scout_env.extra_tools` has the public names.

- `functions` reads a tool's schema from a function.
- `context` has what such a function may know of its episode.
- `runner` calls it, and turns what it returns into a result.
"""
