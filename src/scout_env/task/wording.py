"""Fits a text to the tools that there are, so that it tells of no other."""

import re
from typing import NamedTuple

from scout_env.task.rules import Rules
from scout_env.task.tools import TOOLS, SubmitPositions, TriangulateObservations

_VERBS = {TriangulateObservations.name: "triangulate", SubmitPositions.name: "submit"}


class _Choice(NamedTuple):
    holds: bool

    def __format__(self, texts: str) -> str:
        if_so, _, otherwise = texts.partition("|")
        return if_so if self.holds else otherwise


def worded(template: str, rules: Rules, **values: object) -> str:
    """As `str.format`, but `{name:this}` and `{name:this|or that}` depend on the tool `name`.

    So do `moves`, for either way to move, and `new_views`, for one of those with a capture.
    """
    has = {name: name not in rules.absent_tools for name in TOOLS}
    has["moves"] = has["move_camera"] or has["set_camera_position"]
    has["new_views"] = has["moves"] and has["capture_image"]
    return template.format_map(values | {name: _Choice(holds) for name, holds in has.items()})


def without_asides(description: str, rules: Rules) -> str:
    """A tool's description, less any later sentence on what an absent tool would do."""
    for name in rules.absent_tools & _VERBS.keys():
        description = re.sub(rf"(?<=\.) [^.\n]*\b{_VERBS[name]}\b[^.\n]*\.", "", description)
    return description
