"""How the report's build time grows with the episodes, and how soon its pages open in Chromium.

python benchmarks/report_size.py RUN

RUN is a run folder of 80 episodes, such as benchmarks/ceiling.py's center-100-images-0-px.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from scout_env.report.pages import write_report

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

episodes = sorted(path.parent for path in Path(sys.argv[1]).resolve().glob("*/ground_truth.json"))
with tempfile.TemporaryDirectory() as scratch:
    for count in (2, 20, 40, 80):  # The first warms up.
        (part := Path(scratch, str(count))).mkdir()
        for episode in episodes[:count]:
            (part / episode.name).symlink_to(episode)
        began = time.perf_counter()
        report = write_report([part], part).path
        seconds = time.perf_counter() - began
        print(f"{count} episodes: {seconds:.1f} s, {seconds / count:.2f} s each")

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(offline=True)
        page.goto("about:blank")
        for path in (report, max(part.glob("*/*.html"), key=lambda path: path.stat().st_size)):
            page.goto(path.as_uri())
            loaded_ms = page.evaluate("performance.getEntriesByType('navigation')[0].domComplete")
            print(f"{path.name}: {path.stat().st_size / 1e3:.0f} kB, loads in {loaded_ms:.0f} ms")
