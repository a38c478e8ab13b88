"""Programs and run folders of each earlier release still work. `store.py` made the files."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import pytest
from support.command import scout
from support.extras import require
from support.interface import BRIDGES, OUT_OF_REACH, as_data, core_interface, module_interface
from support.providers import KEY_ENV, MODELS, Provider
from support.script import SCENES, SMALL, TURNS, play, true_metrics

import scout_env
from scout_env.wrappers import Record

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
RUNS = [run for release in RELEASES for run in sorted((release / "runs").iterdir())]
SCORE_FILES = ("eight_metrics.json", "statistics.json")

IN_THE_CHANGELOG = [
    f"/{env}/arguments/scenes/0 was 'rooms' and is 'train'" for env in ("env", "vector_env")
] + ["/commands/scout scenes import/--scale was '1.0' and is 'None'"]
"""The deliberate breaks. Each has its upgrade step in CHANGELOG.md."""
MOVED = {"scout_env.agents.mapper.planning.": "scout_env.mapping.planning."}
"""Private modules that have moved, and whose names show in a default's `repr`."""


def label(path):
    return path.relative_to(Path(__file__).parent).as_posix()


def stored(release, name):
    text = (release / f"{name}.json").read_text()
    for then, now in MOVED.items():
        text = text.replace(then, now)
    return json.loads(text)


def losses(then, now, path=""):
    """What `now` lacks or has changed. It may have more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        if then.keys() == {"position", "default"}:  # A keyword may gain a position or a default.
            then = {key: value for key, value in then.items() if value is not None}
        for key, value in then.items():
            yield from losses(value, now[key], f"{path}/{key}") if key in now else [f"{path}/{key}"]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{path}/{number}")
    elif now != (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then):
        yield f"{path} was {then!r} and is {now!r}"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/**/*.*")}


def test_a_loss_is_noticed():
    then = {"f": {"a": {"position": 0, "default": "1"}, "b": {"position": None, "default": None}}}
    now = {"f": {"a": {"position": 1, "default": "1"}, "c": {"position": 0, "default": "2"}}}
    assert list(losses(then, now)) == ["/f/a/position was 0 and is 1", "/f/b"]


@pytest.mark.parametrize("release", RELEASES, ids=label)
def test_names_arguments_ids_and_flags(release):
    lost = losses(stored(release, "interface"), as_data(core_interface()))
    lost = (path for path in lost if path not in IN_THE_CHANGELOG)
    assert [path for path in lost if path.rpartition("/")[2] not in OUT_OF_REACH] == []


@pytest.mark.parametrize("release", RELEASES, ids=label)
@pytest.mark.parametrize("bridge", BRIDGES)
def test_the_bridges(release, bridge):
    require(BRIDGES[bridge])
    assert list(losses(stored(release, "bridges")[bridge], module_interface(bridge))) == []


@pytest.mark.parametrize("run", RUNS, ids=label)
def test_a_run_scores_as_it_did(run):
    then = stored(run.parents[1], "scores")[run.name]
    assert list(losses(then, as_data(scout_env.score_run(run)))) == []


@pytest.mark.parametrize("release", RELEASES, ids=label)
def test_the_runs_make_a_report(release, tmp_path):
    done = scout("report", *(release / "runs").iterdir(), "--out", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("run", [run for run in RUNS if "broken" not in run.name], ids=label)
def test_a_run_replays(run):
    done = scout("replay", run)
    assert (done.returncode, "2 of 2 episodes replay" in done.stdout) == (0, True)


@pytest.mark.parametrize("release", RELEASES, ids=label)
@pytest.mark.parametrize("name", ["ended", "repeated"])
def test_the_same_command_plays_no_ended_episode_again(release, name, tmp_path):
    folder = shutil.copytree(release / "runs" / name, tmp_path / name)
    done = scout(*stored(release, "commands")[name], "--out", folder)
    assert done.returncode == 0, done.stderr
    then, now = contents(release / "runs" / name), contents(folder)
    for path in [path for path in then if path.name in SCORE_FILES]:  # They may gain keys.
        assert list(losses(json.loads(then.pop(path)), json.loads(now[path]))) == []
    assert [path for path in then if path.name != "run.json" and then[path] != now[path]] == []


@pytest.mark.parametrize("release", RELEASES, ids=label)
@pytest.mark.parametrize("api", MODELS)
def test_a_models_run_resumes_in_mid_episode(release, api, tmp_path):
    require("pydantic_ai")
    name = f"broken_off_{api}"
    folder = shutil.copytree(release / "runs" / name, tmp_path / name)
    with Provider(play) as provider:  # It refuses a history whose thinking has changed.
        flags = ["--base-url", provider.base_url(api), "--out", folder]
        done = scout(*stored(release, "commands")[name], *flags, env=KEY_ENV)
    assert done.returncode == 0, done.stderr
    assert [request.turn for request in provider.requests] == list(range(3, TURNS))
    assert scout_env.score_run(folder).episodes == {SCENES[0]: true_metrics()}


@pytest.mark.parametrize("release", RELEASES, ids=label)
def test_record_adds_to_its_folder(release, tmp_path):
    folder = shutil.copytree(release / "runs" / "recorded", tmp_path / "recorded")
    with Record(gym.make("SpatialScout-v0", scenes=SCENES[0], **SMALL), folder) as env:
        env.reset(seed=0)
        env.step([{"name": "finish_mapping"}])
    assert scout_env.score_run(folder).end_counts == {"finished": 2, "abandoned": 1}
