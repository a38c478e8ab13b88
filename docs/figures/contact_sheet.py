"""Draws the catalog's models, each in all its shapes, into one PNG.

python docs/figures/contact_sheet.py sheet.png
python docs/figures/contact_sheet.py sheet.png sofa armchair --size 384 --finishes 2
"""

import argparse
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scout_env.render.raster import RasterRenderer
from scout_env.scenes.homes.catalog import FINISH_COUNT, Model, categories, model, shape_count
from scout_env.scenes.homes.kit import panel, plain
from scout_env.scenes.homes.shell import DAYLIGHT
from scout_env.scenes.scene import Scene
from scout_env.task.camera import FIELD_OF_VIEW_RAD, CameraStart, camera_pose

FLOOR = panel(120, 120, plain("#b9b7b2", 1.0)).turned(x=-90).at(y=-60, z=-0.001).meshes()
# A lens this many times as long as the env's, by cropping: it keeps furniture from looming.
ZOOM = 1.5


def portrait(subject: Model, turn_deg: float) -> Scene:
    """`subject` on a plain floor, with the camera as near as shows all of it."""
    width, depth, height = subject.size
    yaw_deg, pitch_deg = 90 + turn_deg, -40 if height < min(width, depth) / 4 else -25
    axes = camera_pose((0, 0, 0), yaw_deg, pitch_deg)[:3, :3]
    centre = subject.bounds.mean(axis=0)
    seen = (np.concatenate([mesh.vertices for mesh in subject.meshes]) - centre) @ axes
    spread = 0.82 * math.tan(FIELD_OF_VIEW_RAD / 2) / ZOOM
    distance = (np.abs(seen[:, 1:]).max(axis=1) / spread - seen[:, 0]).max()
    start = CameraStart(tuple(centre - distance * axes[:, 0]), yaw_deg, pitch_deg)
    return Scene("portrait", "rooms", start, (subject.placed("it", (0, 0, 0)),), FLOOR, DAYLIGHT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("categories", nargs="*", help="all of them, if none is given")
    parser.add_argument("--size", type=int, default=256, help="pixels for each model")
    parser.add_argument("--columns", type=int, default=6)
    parser.add_argument("--finishes", type=int, default=1, help="how many of each shape")
    parser.add_argument("--turn", type=float, default=28, help="degrees from the front")
    parser.add_argument("--unlabelled", action="store_true", help="to test naming by sight")
    args = parser.parse_args()

    cells = [
        (category, shape, (shape + finish) % FINISH_COUNT)
        for category in args.categories or categories()
        for shape in range(shape_count(category))
        for finish in range(args.finishes)
    ]
    size, columns = args.size, min(args.columns, len(cells))
    sheet = Image.new("RGB", (columns * size, math.ceil(len(cells) / columns) * size), "white")
    margin = round(size * (ZOOM - 1) / 2)
    renderer = RasterRenderer(size + 2 * margin, 2 * (size + 2 * margin))
    for index, cell in enumerate(cells):
        scene = portrait(model(*cell), args.turn)
        renderer.load(0, scene)
        frame = renderer.draw(np.array([0]), scene.start.task_to_world[None])[0]
        picture = Image.fromarray(frame[margin:-margin, margin:-margin])
        if not args.unlabelled:
            caption = "{} {}/{}".format(*cell)
            ImageDraw.Draw(picture).text((5, 3), caption, "black", ImageFont.load_default(13))
        sheet.paste(picture, (index % columns * size, index // columns * size))
    renderer.close()
    sheet.save(args.out)


if __name__ == "__main__":
    main()
