"""Takes the picture of `scout play`: python docs/figures/play.py [OUT.jpg WIDTH HEIGHT]"""

import shutil
import sys
import tempfile
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
from playwright.sync_api import sync_playwright

from scout_env.play.game import Mark, open_game
from scout_env.play.server import Server
from scout_env.task.camera import project

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
TASK = {"scenes": "rooms_000"}
out, width, height = sys.argv[1:] or (Path(__file__).with_suffix(".jpg"), 1280, 760)

with gym.make("scout_env:SpatialScout-v0", **TASK) as env:
    obs, _ = env.reset()
    truth = env.unwrapped.privileged.ground_truth()["objects"]
    areas = np.bincount(env.unwrapped.privileged.instance_ids().ravel() + 1)[1:]

with (
    tempfile.TemporaryDirectory() as folder,
    open_game(Path(folder), None, False, None, TASK) as game,
    Server(game) as server,
    sync_playwright() as driver,
):
    for right, yaw_deg in (0.9, 15), (0.6, 12):
        game.call({"name": "move_camera", "arguments": {"forward": 0.3, "right": right, "up": 0}})
        game.call({"name": "rotate_camera", "arguments": {"yaw_deg": yaw_deg, "pitch_deg": -3}})
        game.call({"name": "capture_image"})
    poses = np.array([[*pose, [0, 0, 0, 1]] for pose in game.state()["frames"]])
    marked = []
    for target in (truth[at] for at in np.argsort(-areas)[:7] if areas[at]):
        pixels, _ = project(poses, obs["intrinsics"], np.array(target["xyz_m"]))
        if ((pixels > 0) & (pixels < 383)).all():
            for frame in 0, 2:
                met = game.mark(Mark(id=target["id"], frame=frame, pixel=pixels[frame].round()))
            marked.append({"id": target["id"], "xyz_m": met["xyz_m"]})
    game.call({"name": "submit_positions", "arguments": {"predictions": marked[1:]}})

    threading.Thread(target=server.serve_forever, daemon=True).start()
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    page = browser.new_page(viewport={"width": int(width), "height": int(height)})
    page.goto(server.url)
    page.get_by_role("button", name=marked[0]["id"], exact=True).click()
    page.locator("#strip button").last.click()
    page.wait_for_timeout(500)
    page.screenshot(path=out, quality=85, full_page=int(width) < 900)
    server.shutdown()
