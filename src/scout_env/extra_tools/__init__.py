"""Three functions to give as `extra_tools`, and what you need to write your own."""

from scout_env.envs.extra.context import ToolContext
from scout_env.extra_tools.detecting import detect_objects
from scout_env.extra_tools.drawing import draw_map
from scout_env.extra_tools.matching import match_pixel
from scout_env.task.parsing import ToolError

__all__ = ["ToolContext", "ToolError", "detect_objects", "draw_map", "match_pixel"]
