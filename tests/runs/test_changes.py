"""A score is of what was run: a run is tied to its settings, the user's code and its scenes."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from support.command import scout
from support.toys import call

import scout_env
from scout_env.errors import InputError, ScoutWarning
from scout_env.records.replay import replay_run
from scout_env.records.user_code import code_digests
from scout_env.report.pages import write_report
from scout_env.wrappers import Record

TINY = {"image_size": 16, "limit": 1}
CAPTURE, FINISH = call("capture_image"), call("finish_mapping")
AGENT = """\
class Mine:
    def reset(self, obs, info): ...

    def act(self, obs, info):
        from helpers import turns

        return turns.LAST
"""
SCRIPT = """\
import scout_env

LIMIT = {limit}
scores = scout_env.evaluate(Mine, out="run", image_size=16, limit=LIMIT)
{more}
"""


class Looks:
    """Takes so many images, and finishes. It can be resumed, and be made to crash."""

    crashes = False

    def __init__(self, images=1, note=None):
        self._images = images

    def reset(self, obs, info): ...

    def act(self, obs, info):
        if obs["frame_index"][0] < self._images:
            return [CAPTURE]
        if self.crashes:
            raise RuntimeError("A bug.")
        return [FINISH]

    def memo(self):
        return {}

    def recall(self, obs, info, memo): ...


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in paths}


def crash(monkeypatch, **arguments):
    monkeypatch.setattr(Looks, "crashes", True)
    with pytest.raises(RuntimeError, match="A bug"):
        scout_env.evaluate(Looks, **arguments)
    monkeypatch.setattr(Looks, "crashes", False)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "helpers").mkdir()
    (tmp_path / "helpers/turns.py").write_text('LAST = [{"name": "finish_mapping"}]\n')
    (tmp_path / "mine.py").write_text(AGENT)
    return tmp_path


@pytest.fixture
def room(tmp_path):
    trimesh.creation.box((0.4, 0.4, 0.4)).export(tmp_path / "crate.glb")
    trimesh.creation.box((6, 0.1, 6)).export(tmp_path / "floor.glb")
    document = {
        "version": 1,
        "camera": {"position": [0, 0, 1.4], "yaw_deg": 0, "pitch_deg": -12},
        "stage": {"mesh": "floor.glb"},
        "objects": [{"id": "a", "category": "crate", "mesh": "crate.glb", "position": [2, 0, 1]}],
    }
    (path := tmp_path / "room.json").write_text(json.dumps(document))
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_to_a_module_that_the_agent_imports_is_refused_and_named(project):
    def run(*flags):
        words = "run", "--agent", "mine:Mine", "--image-size", 16, "--out", "run"
        return scout(*words, *flags, cwd=project)

    assert "Nothing is played" not in run("--limit", 1).stderr
    (project / "mine.py").write_bytes(b"# A comment.\r\n" + AGENT.replace("\n", "\r\n").encode())
    assert run("--limit", 1).stderr.startswith("Nothing is played")

    (project / "helpers/turns.py").write_text("LAST = []\n")
    before, refused = files_in(project / "run"), run("--limit", 2)
    assert (refused.returncode, files_in(project / "run")) == (1, before)
    assert "the code of helpers.turns has changed" in refused.stderr

    mixed = "Mixed: the code of helpers.turns has changed"
    assert mixed in run("--limit", 2, "--allow-changes").stdout
    assert mixed in run("--limit", 2).stdout
    assert scout_env.score_run(project / "run").end_counts == {"finished": 1, "no_tool_call": 1}


def test_a_script_may_change_its_limit_and_what_it_prints(project):
    def run(limit, more=""):
        (project / "go.py").write_text(AGENT + SCRIPT.format(limit=limit, more=more))
        return subprocess.run(
            [sys.executable, "go.py"], cwd=project, capture_output=True, text=True
        )

    assert run(1).returncode == 0
    assert run(2, "count = len(scores.episodes)\nprint(count)").stdout == "2\n"
    assert "the code of go has changed" in run(2, "Mine.gain = 2").stderr


def test_a_notebooks_cell_is_code_too(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", type(sys)("__main__"))
    cell = """
GAINS = [1, 7]
def helper(*, k=3): return sum(each + 10 for each in GAINS)
class A:
    @property
    def act(self): return helper()
"""

    def digests(code):
        exec(code, names := {"__name__": "__main__"})
        return code_digests([names["A"]])

    assert digests(cell) == digests("\n\n" + cell)
    edits = [("7", "8"), ("k=3", "k=4"), ("10", "11"), ("return helper()", "return -helper()")]
    assert all(digests(cell.replace(*each)) != digests(cell) for each in edits)


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        (Looks, partial(Looks, 2), "images was not set and is now 2"),
        (Looks, partial(Looks, note={"a": 1}), "note was not set and is now"),
        (partial(Looks, note="x"), Looks, "note was .* and is now not set"),
        (partial(Looks, note=Path("a.pt")), partial(Looks, note=Path("b.pt")), "b.pt"),
        (partial(Looks, note=np.ones(2)), partial(Looks, note=np.zeros(2)), "note was"),
        (partial(Looks, note=Looks(1)), partial(Looks, note=Looks(2)), "note was"),
        (lambda: Looks(1), lambda: Looks(3), "images was 1 and is now 3"),
    ],
)
def test_an_argument_that_is_changed_added_or_removed_is_refused(first, second, named, tmp_path):
    scout_env.evaluate(first, out=tmp_path, **TINY)
    scout_env.evaluate(first, out=tmp_path, **TINY)
    with pytest.raises(InputError, match=named):
        scout_env.evaluate(second, out=tmp_path, **TINY)


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("[2, 0, 1]", "[2, 1, 1]", "its targets|the box of a"),
        ('"floor.glb"', '"floor.glb", "position": [0, 0, 1]', "its stage"),
        ('"version": 1', '"version": 1, "lights": {}', "its lights"),
    ],
)
def test_an_edited_scene_is_refused(room, monkeypatch, is_open, old, new, named):
    arguments = {"out": room.parent / "run", "scenes": room, **TINY}
    if is_open:
        crash(monkeypatch, **arguments)
    else:
        scout_env.evaluate(Looks, **arguments)
    edit(room, old, new)
    with pytest.raises(InputError, match=f"room.json has changed .*({named})"):
        scout_env.evaluate(Looks, **arguments)
    if is_open:  # Its frames are of the old scene, so it starts again.
        scout_env.evaluate(Looks, allow_changes=True, **arguments)
        assert (arguments["out"] / "room/abandoned_0_turns.jsonl").exists()
    ((_, difference),) = replay_run(arguments["out"], None)
    assert (difference is None) == is_open


def test_a_scene_file_may_be_saved_in_another_layout_but_not_with_another_mesh(room):
    arguments = {"out": room.parent / "run", "scenes": room, **TINY}
    scout_env.evaluate(Looks, **arguments)
    room.write_text(json.dumps(json.loads(room.read_text()), indent=4), "utf-8-sig")
    assert scout_env.evaluate(Looks, **arguments).mixed == []
    trimesh.creation.box((6, 3, 6)).export(room.parent / "floor.glb")
    with pytest.raises(InputError, match="its stage"):
        scout_env.evaluate(Looks, **arguments)


@pytest.mark.parametrize(("repeats_then", "repeats_now"), [(1, 1), (2, 1), (1, 2)])
def test_overwrite_removes_the_run_and_keeps_the_users_files(tmp_path, repeats_then, repeats_now):
    scout_env.evaluate(Looks, out=tmp_path, image_size=16, limit=2, repeats=repeats_then)
    write_report([tmp_path], tmp_path)
    (tmp_path / "notes.txt").write_text("Mine.")
    scores = scout_env.evaluate("random", out=tmp_path, overwrite=True, repeats=repeats_now, **TINY)
    assert (scores.agent, len(scores.episodes), scores.mixed) == ("random", repeats_now, [])
    assert [(tmp_path / name).exists() for name in ("notes.txt", "report.html")] == [True, False]


def test_overwrite_deletes_no_copied_episode_and_nothing_if_it_cannot_begin(room):
    arguments = {"out": (run := room.parent / "run"), "scenes": room, "overwrite": True, **TINY}
    scout_env.evaluate(Looks, **arguments)
    shutil.copytree(run / "room", run / "backup")
    before = files_in(run)
    with pytest.raises(InputError, match="backup was not played by this run"):
        scout_env.evaluate(Looks, **arguments)
    (room.parent / "floor.glb").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"floor\.glb"):
        scout_env.evaluate(Looks, **arguments)
    assert files_in(run) == before


def test_overwrite_leaves_a_folder_that_is_no_run_alone(tmp_path):
    (tmp_path / "run.json").write_text('{"learning_rate": 1}')
    with pytest.raises(InputError, match="other files"):
        scout_env.evaluate(Looks, out=tmp_path, overwrite=True, **TINY)
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def test_a_mixed_run_keeps_each_episodes_own_settings(tmp_path):
    scout_env.evaluate(Looks, out=tmp_path, **TINY)
    changed = {"out": tmp_path, "image_size": 32, "allow_changes": True}
    scores = scout_env.evaluate(Looks, limit=2, **changed)
    assert "image_size was 16 and is now 32" in scores.mixed
    assert json.loads((tmp_path / "eight_metrics.json").read_text())["mixed"] == scores.mixed
    assert list(replay_run(tmp_path, None)) == [("rooms_000", None), ("rooms_001", None)]
    assert ">mixed<" in write_report([tmp_path], tmp_path).path.read_text("utf-8")
    with pytest.raises(InputError, match="protocol was"):
        scout_env.evaluate(Looks, limit=3, protocol="reference", **changed)


def test_a_folder_of_records_is_never_mixed_into(tmp_path):
    with Record(gym.make("SpatialScout-v0", image_size=16), tmp_path) as env:
        env.reset(seed=0)
        env.step([CAPTURE])
    before = files_in(tmp_path)
    with pytest.raises(InputError, match="holds another run"):
        scout_env.evaluate(Looks, out=tmp_path, allow_changes=True, **TINY)
    assert files_in(tmp_path) == before


def test_a_run_that_played_nothing_takes_any_change(tmp_path, monkeypatch):
    monkeypatch.setattr(Looks, "crashes", True)
    with pytest.raises(RuntimeError):
        scout_env.evaluate(partial(Looks, 0), out=tmp_path, **TINY)
    assert scout_env.evaluate("random", out=tmp_path, **TINY).mixed == []


def test_a_comparison_names_every_setting_that_differs(tmp_path):
    scout_env.evaluate(Looks, out=tmp_path / "a", max_images=10, **TINY)
    scout_env.evaluate(partial(Looks, 2), out=tmp_path / "b", max_images=20, seed=5, **TINY)
    settings = scout_env.compare_runs(tmp_path / "a", tmp_path / "b").settings
    assert settings == {"max_images": ("10", "20"), "seed": ("0", "5"), "images": ("not set", "2")}
    printed = scout("compare", tmp_path / "a", tmp_path / "b").stdout
    assert "max_images differs: 10 in the first run, and 20 in the second." in printed


def test_a_target_count_that_no_scene_has_is_refused_or_not_recorded(tmp_path):
    with pytest.raises(InputError, match="no scene here has more than 40"):
        scout_env.evaluate(Looks, out=tmp_path / "run", target_count=100, **TINY)
    with pytest.warns(ScoutWarning):
        env = gym.make("SpatialScout-v0", image_size=16, target_count=100)
    with Record(env, tmp_path / "loop") as env:
        env.reset(seed=0)
        env.step([FINISH])
    assert scout_env.score_run(tmp_path / "loop").variants == []


def test_an_agents_doubts_are_printed_beside_its_scores(tmp_path):
    class Unsure(Looks):
        doubts = ("The lens was <dirty>.",)

    scores = scout_env.evaluate(Unsure, out=tmp_path, **TINY)
    assert scores.doubts == {"The lens was <dirty>.": ["rooms_000"]}
    assert "Doubt about rooms_000: The lens was <dirty>." in scout("score", tmp_path).stdout
    assert "The lens was &lt;dirty&gt;." in write_report([tmp_path], tmp_path).path.read_text(
        "utf-8"
    )
