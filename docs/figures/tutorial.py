"""Follows the tutorial, and draws its pictures. It needs playwright, and Chromium on the path.

python docs/figures/tutorial.py
"""

import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

FIGURES = Path(__file__).resolve().parent
GAP_PX = 12


def follow_tutorial():
    """Returns the variables that its code leaves."""
    text, variables = (FIGURES.parent / "tutorial.md").read_text("utf-8"), {}
    sys.path.insert(0, str(Path.cwd()))
    for kind, code in re.findall(r"^```(.+?)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if kind == "python":
            exec(code, variables)
        elif kind.startswith("python title="):
            Path(kind.split('"')[1]).write_text(code, "utf-8")
        elif code.startswith("scout "):
            subprocess.run([sys.executable, "-m", "scout_env", *code.split()[1:]], check=True)
    return variables


def draw_marks(frames, marks):
    size = len(frames[0])
    sheet = Image.new("RGB", (2 * size + GAP_PX, size), "white")
    pen = ImageDraw.Draw(sheet)
    style = {"font": ImageFont.load_default(16), "stroke_width": 2, "stroke_fill": "black"}
    for left, frame, mark in zip((0, size + GAP_PX), frames, marks, strict=True):
        sheet.paste(Image.fromarray(frame), (left, 0))
        u, v = mark["pixel_xy"]
        pen.circle((left + u, v), 6, fill="yellow", outline="black", width=2)
        pen.text((left + u, v - 28), f"[{u}, {v}]", "yellow", anchor="ms", **style)
        pen.text((left + 8, 6), mark["frame"], "white", **style)
    sheet.save(FIGURES / "tutorial-marks.jpg", quality=85)


def photograph_report(folder):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 660}, offline=True)
        page.goto((folder / "report.html").as_uri())
        page.locator("table").first.screenshot(path=FIGURES / "tutorial-runs.png")
        page.locator("table.episodes").get_by_text("rooms_000").first.click()
        page.wait_for_load_state()
        for _ in range(24):  # To the turn that triangulates.
            page.keyboard.press("ArrowRight")
        page.wait_for_load_state("networkidle")
        page.screenshot(path=FIGURES / "tutorial-episode.jpg", quality=75)


with TemporaryDirectory() as scratch, chdir(scratch):
    left_behind = follow_tutorial()
    draw_marks(left_behind["env"].unwrapped.frames_so_far(), left_behind["marks"])
    photograph_report(Path("runs/orbit").resolve())
