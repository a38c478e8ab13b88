"""Draws a dozen of the built-in homes, each from its start and from above, into one picture.

python docs/figures/homes_sheet.py docs/figures/homes.jpg
python docs/figures/homes_sheet.py docs/figures/furnished.jpg --furniture LIBRARY
"""

import argparse

from PIL import Image, ImageDraw, ImageFont

from scout_env import scene_names
from scout_env.report.scene_picture import VIEW_PX, scene_views
from scout_env.scenes.sources import find_furniture, find_scene

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("out")
parser.add_argument("--first", type=int, default=0, help="the number of the first home")
parser.add_argument("--furniture", help="draw homes of `validation`, with this library")
args = parser.parse_args()
library = find_furniture(args.furniture)
names = scene_names("validation" if library else "rooms")[args.first : args.first + 12]

sheet = Image.new("RGB", (6 * VIEW_PX, 4 * VIEW_PX))
for index, name in enumerate(names):
    views = scene_views(find_scene(name, furniture=library).load())
    left, top = index % 3 * 2 * VIEW_PX, index // 3 * VIEW_PX
    sheet.paste(views["first frame"], (left, top))
    sheet.paste(views["from above"], (left + VIEW_PX, top))
    ImageDraw.Draw(sheet).text((left + VIEW_PX + 8, top + 6), name, font=ImageFont.load_default(16))
sheet.save(args.out, quality=85)
