"""Extra tools for tests. They are in a module so that a command or a Ray worker can import them."""

import os
from pathlib import Path

import numpy as np

from scout_env.extra_tools import ToolContext, ToolError


def remember(context: ToolContext, note: str) -> list[str]:
    """Adds a note, and returns all so far.

    Args:
        note: What to
            remember.
    """
    if log := os.environ.get("CALLS_LOG"):
        with Path(log).open("a") as file:
            file.write(f"{note}\n")
    notes = context.state.setdefault("notes", [])
    notes.append(note)
    if not note:
        raise ToolError("The note is empty.")
    return notes


def crop(context: ToolContext, frame: str, pixel_xy: tuple[float, float]):
    """Shows the 8 px square at a pixel."""
    u, v = map(int, pixel_xy)
    return {"frame": frame, "pixel_xy": [u, v], "crop": context.image(frame)[v : v + 8, u : u + 8]}


def total(context: ToolContext, value: float) -> float:
    """Adds to a sum, which it keeps in an array."""
    context.state["sum"] = context.state.get("sum", np.zeros(1)) + value
    return context.state["sum"][0]


def broken() -> str:
    """Has a bug."""
    return Path("/no/such/weights").read_text()
