"""A tool that returns an image."""

from math import hypot

import numpy as np
from PIL import Image, ImageDraw

from scout_env.arrays import Floats
from scout_env.envs.extra.context import ToolContext
from scout_env.task.camera import transform

_SIZE_PX, _NAMES_PX = 512, 128


def draw_map(context: ToolContext) -> Image.Image:
    """Draws your submitted points and your frames' cameras from above.

    The first camera is in the middle and faces up the picture, so +y is to the left. The grid is in
    metres, and the circle is the search radius. The camera is now at the red dot.
    """
    poses = [*map(context.pose, context.frames), context.pose()]
    reach_m = max(context.radius_m + 0.5, *(hypot(*pose[:3, 3]) for pose in poses))
    middle, px_per_m = _SIZE_PX / 2, 0.45 * _SIZE_PX / reach_m

    def pixel(point: Floats) -> tuple[float, float]:
        forward, left, _ = px_per_m * transform(context.task_to_level, point)
        return middle - left, middle - forward

    picture = Image.new("RGB", (_SIZE_PX + _NAMES_PX, _SIZE_PX), "white")
    draw = ImageDraw.Draw(picture)
    for line in np.arange(middle % px_per_m, _SIZE_PX, px_per_m).tolist():
        draw.line([line, 0, line, _SIZE_PX], "gainsboro")
        draw.line([0, line, _SIZE_PX, line], "gainsboro")
    draw.circle((middle, middle), context.radius_m * px_per_m, outline="grey")
    for number, pose in enumerate(poses):
        colour = "royalblue" if number < len(context.frames) else "red"
        place, ahead, beyond = (
            pixel(pose[:3, 3] + pose[:3, 0] * px / px_per_m) for px in (0, 24, 34)
        )
        draw.line([place, ahead], colour, 2)
        draw.circle(place, 3, colour)
        if number < len(context.frames):
            draw.text(beyond, str(number), colour, anchor="mm", font_size=12)
    # The names stand in a column, since those of neighbours would hide each other.
    from_the_top = sorted(context.map, key=lambda name: pixel(context.map[name])[1])
    for number, name in enumerate(from_the_top):
        place = pixel(context.map[name])
        label = _SIZE_PX, _SIZE_PX * (number + 0.5) / len(from_the_top)
        draw.line([place, label], "darkseagreen")
        draw.circle(place, 4, "darkgreen")
        draw.text(label, f" {name}", "black", anchor="lm", font_size=12)
    return picture
