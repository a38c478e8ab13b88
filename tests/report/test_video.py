"""`scout video`."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.command import scout
from support.extras import require
from support.runs import FINISH, submission, target, write_episode

import scout_env
from scout_env.errors import InputError
from scout_env.report.video import pictures
from scout_env.report.video.pictures import Storyboard
from scout_env.report.video.writing import write_video

SUBMITTED, PATH, MARK = (209, 96, 15), (215, 38, 61), (255, 224, 0)


@pytest.fixture(scope="module")
def episode(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    task = {"target_count": 6, "max_images": 10, "image_size": 96, "protocol": "reference"}
    scout_env.evaluate("teacher", out=folder, limit=1, **task)
    return folder / "train_0"


def where(picture, colour):
    return abs(np.asarray(picture, int) - colour).max(axis=2) < 30


def test_each_frame_has_its_marks_and_the_path_and_the_map_grow(episode):
    board = Storyboard(episode, None)
    drawn = {moment: board.draw(moment) for moment in board.moments}
    assert {moment.frame for moment in drawn} == set(range(len(list(episode.glob("frame_*")))))
    turns = map(json.loads, (episode / "turns.jsonl").read_text().splitlines())
    asked = [json.loads(call["arguments"]) for turn in turns for call in turn["calls"]]
    mark = [each for each in asked if "observations" in each][-1]["observations"][0]
    picture = next(drawn[each] for each in drawn if each.frame == int(mark["frame"][6:10]))
    x, y = (round(3 * value) for value in mark["pixel_xy"])  # From the tools' 128 px to 384.
    ring = np.argwhere(where(picture, MARK)[y - 7 : y + 8, x - 7 : x + 8])
    assert ring.mean(axis=0) == pytest.approx([7, 7], abs=1.5)
    with Image.open(episode / mark["frame"]) as frame:
        shrunk = np.asarray(picture.crop((0, 0, 384, 384)).resize(frame.size), int)
        assert np.median(abs(shrunk - frame)) <= 2
    first, *_, last = (each.crop((384, 0, 768, 384)) for each in drawn.values())
    assert where(first, SUBMITTED).sum() == 0 < where(last, SUBMITTED).sum()
    assert where(last, PATH).sum() > where(first, PATH).sum()


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_the_command_writes_an_animation_and_keeps_an_earlier_file(episode, tmp_path, suffix):
    done = scout("video", episode, "--out", out := tmp_path / "new" / f"a.{suffix}")
    assert (done.returncode, "100%" in done.stderr) == (0, True)
    with Image.open(out) as video:
        assert video.format == suffix.upper()
        assert len(list(ImageSequence.Iterator(video))) == len(Storyboard(episode, None).moments)
        plan = video.convert("RGB").crop((384, 0, 768, 384))
    assert min(where(plan, colour).sum() for colour in (PATH, SUBMITTED)) > 20
    assert "--overwrite" in scout("video", episode, "--out", out).stderr


def test_an_mp4_decodes_to_the_pictures(episode, tmp_path):
    ffmpeg, board = require("imageio_ffmpeg").get_ffmpeg_exe(), Storyboard(episode, None)
    write_video(episode, tmp_path / "a.mp4", fps=2)
    command = [ffmpeg, "-i", tmp_path / "a.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    raw = subprocess.run(command, capture_output=True, check=True).stdout
    frames = np.frombuffer(raw, np.uint8).reshape(-1, 416, 768, 3)
    assert len(frames) == len(board.moments) + 6
    assert abs(frames[-1] - np.asarray(board.draw(board.moments[-1]), int)).mean() < 4


@pytest.mark.parametrize("trace", [[], [*submission("mug-0", [2, 0, 0]), FINISH]])
def test_an_official_episode_needs_no_frames_and_no_scene(tmp_path, trace):
    mugs = [target("mug-0", (2, 0, 0), 0.5), target("mug-1", (2, 2, 0), 0.5)]
    write_episode(tmp_path / "a", mugs, {"mug-0": (2, 0, 0)}, trace)
    write_video(tmp_path / "a", tmp_path / "a.gif", fps=2)
    with Image.open(tmp_path / "a.gif") as video:
        video.seek(video.n_frames - 1)
        assert where(video.convert("RGB"), SUBMITTED).any()


def test_a_long_episode_skips_frames_and_keeps_its_ends(episode, monkeypatch):
    whole = Storyboard(episode, None).moments
    monkeypatch.setattr(pictures, "MOST_PICTURES", 3)
    first, _, last = Storyboard(episode, None).moments
    assert (first, last) == (whole[0], whole[-1])


def test_a_run_or_another_format_is_refused_with_what_to_give(episode, tmp_path):
    with pytest.raises(InputError, match=r"such as .*train_0"):
        write_video(episode.parent, tmp_path / "a.gif", fps=2)
    with pytest.raises(InputError, match=r"\.webp or \.mp4"):
        write_video(episode, tmp_path / "a.avi", fps=2)
