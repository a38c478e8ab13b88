import sys

import numpy as np
import pytest
from PIL import Image
from support.command import scout
from support.thor import KITCHEN, THOR_SCENES, write_thor
from support.vulkan import require_maniskill
from typer.testing import CliRunner

from scout_env.cli import app
from scout_env.errors import InputError, UnavailableError
from scout_env.render.maniskill import runtime, stock_process
from scout_env.render.raster import RasterRenderer
from scout_env.report import frame_pairs
from scout_env.scenes.official import find_official, load_official


def panels(path):
    picture = np.asarray(Image.open(path))
    return [picture[56:440, left : left + 384] for left in (8, 400, 792)]


def test_the_other_side_is_what_maniskill_showed_of_the_thor_scene(shared):
    require_maniskill()
    data = shared / "thor/data"
    pairs = frame_pairs.frame_pairs(load_official(KITCHEN, data), find_official(KITCHEN, data))
    for number, pair in enumerate(pairs[:8]):
        expected = np.asarray(Image.open(shared / f"thor/expected/view_{number}.png"))
        assert np.mean(pair.theirs != expected) < 0.01, pair.view
    assert len(pairs) == 12


def test_the_command_on_a_real_apartment(data_dir, home):
    require_maniskill()
    arguments = "scenes", "verify", "replicacad_apt_0", "--frames", "--data-dir", data_dir
    result = scout(*arguments, cwd=home)
    assert "replicacad_apt_0 looks the same in 12 views" in result.stdout
    assert result.stdout.endswith("Frames: 1 matching, 0 failing.\n")
    assert (result.returncode, result.stderr) == (0, "")
    ours, theirs, _ = panels(home / "worst-frames.png")
    assert ours.std() > 10
    assert 0 < np.abs(ours.astype(int) - theirs).mean() < 2


def test_the_worst_view_of_all_is_drawn_and_a_crash_stops_no_other_scene(home, monkeypatch):
    same, worst, crashing, off = THOR_SCENES

    def flawed_frames(name, _scene_datasets, _ids, poses, sizes):
        if name == crashing:
            raise InputError("ManiSkill fails on it.")
        renderer = RasterRenderer(*sizes, threads=1)
        renderer.load(0, load_official(name, home))
        frames = renderer.draw(np.zeros(len(poses), int), poses)
        frames[2] ^= {same: 0, worst: 16, off: 4}[name]
        return frames

    write_thor(home)
    monkeypatch.setattr(runtime, "check", lambda _: None)
    monkeypatch.setattr(frame_pairs, "stock_frames", flawed_frames)
    out = home / "pair.png"
    options = "--frames", "--data-dir", str(home), "--out", str(out)
    result = CliRunner().invoke(app, ["scenes", "verify", *THOR_SCENES, *options])
    assert str(result.exception).endswith("Frames: 1 matching, 3 failing.")
    lines = result.stdout.splitlines()[-5:]
    assert lines[0].startswith(f"{same} looks the same in")
    # 20 log10(255 / 16), and 20 log10(255 / 4).
    assert lines[1].startswith(f"{worst} differs in 1 of")
    assert lines[1].endswith("least 24.0 dB")
    assert lines[2] == f"{crashing} has no frames to compare. ManiSkill fails on it."
    assert lines[3].endswith("least 36.1 dB")
    assert lines[4].endswith(f"{out}: {worst}, yaw 90 and pitch 0 from the start")
    ours, theirs, difference = panels(out)
    assert (ours ^ theirs == 16).all()
    assert (difference == 128).all()


@pytest.mark.parametrize(
    ("script", "error", "says"),
    [
        ('touch "$6/started"; kill -SEGV $$', InputError, r"fails on it \(it crashed: Segm"),
        ('touch "$6/started"; echo "KeyError: 3" >&2', InputError, r"fails on it \(KeyError: 3\)"),
        ("exit 3", UnavailableError, r"fails to start \(exit status 3\)"),
    ],
)
def test_how_maniskills_process_ended_is_told(home, monkeypatch, script, error, says):
    python = home / "python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(runtime, "check", lambda _: None)
    with pytest.raises(error, match=says):
        stock_process.stock_frames(KITCHEN, home, (), np.eye(4)[None], (64, 64))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--out", "a.png"], "--out is for the picture that --frames makes"),
        (["--frames", "--out", "a.txt"], "--out must end in .png"),
        (["--frames", "--out", "absent/a.png"], "there is no folder absent"),
    ],
)
def test_a_picture_that_cannot_be_written_is_refused_first(options, says):
    assert says in str(CliRunner().invoke(app, ["scenes", "verify", *options]).exception)
