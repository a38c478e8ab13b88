"""Draws a dozen of the built-in homes, each from its start and from above, into one picture.

python docs/figures/homes_sheet.py docs/figures/homes.jpg
"""

import sys

from PIL import Image, ImageDraw, ImageFont

from scout_env import scene_names
from scout_env.report.scene_picture import VIEW_PX, scene_views
from scout_env.scenes.sources import find_scene

FIRST = int(sys.argv[2]) if len(sys.argv) > 2 else 0

sheet = Image.new("RGB", (6 * VIEW_PX, 4 * VIEW_PX))
for index, name in enumerate(scene_names("rooms")[FIRST : FIRST + 12]):
    views = scene_views(find_scene(name).load())
    left, top = index % 3 * 2 * VIEW_PX, index // 3 * VIEW_PX
    sheet.paste(views["first frame"], (left, top))
    sheet.paste(views["from above"], (left + VIEW_PX, top))
    ImageDraw.Draw(sheet).text((left + VIEW_PX + 8, top + 6), name, font=ImageFont.load_default(16))
sheet.save(sys.argv[1], quality=85)
