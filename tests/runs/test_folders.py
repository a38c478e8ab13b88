"""Folders as they really are: on a disk that fills up, and with a file manager's leavings."""

import errno
import shutil
import sys

import gymnasium as gym
import pytest
from PIL import Image
from support.command import scout
from support.full_disk import assert_says_how_to_resume, files_limited_to
from support.script import SCENES, SMALL, SMALL_FLAGS, TURNS, scripted_turn, true_metrics

import scout_env
from scout_env.report.pages import write_report
from scout_env.wrappers import Record

RUN = ["run", "--agent", "sweep", "--limit", 1, "--max-images", 20, *SMALL_FLAGS]


@pytest.fixture(scope="module")
def clean_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean") / "run"
    assert scout(*RUN, "--out", folder).returncode == 0
    assert scout_env.score_run(folder).all_episodes.macro["all_mean_iou"] > 0
    return folder


@pytest.fixture
def run(clean_run, tmp_path):
    return shutil.copytree(clean_run, tmp_path / "run")


def record(folder):
    with Record(gym.make("SpatialScout-v0", scenes=SCENES[0], **SMALL), folder) as env:
        env.reset(seed=0)
        results = []
        for number in range(TURNS):
            results += env.step(scripted_turn(SCENES[0], number, results))[4]["results"]


def sizes_in(folder):
    return {str(path.relative_to(folder)): path.stat().st_size for path in folder.rglob("*.*")}


@pytest.mark.parametrize(("room", "name"), [(0, "run.json"), (8_000, "rooms_000/")])
def test_a_run_on_a_full_disk_resumes(clean_run, tmp_path, room, name):
    with files_limited_to(room):
        done = scout(*RUN, "--out", tmp_path)
    assert done.returncode == 1
    assert_says_how_to_resume(done.stderr, f"{tmp_path}/{name}")
    assert scout(*RUN, "--out", tmp_path).returncode == 0
    assert scout_env.score_run(tmp_path).episodes == scout_env.score_run(clean_run).episodes


@pytest.mark.parametrize("room", [0, 1_500, 4_000])
def test_record_on_a_full_disk_keeps_what_it_has(tmp_path, room):
    record(tmp_path)
    with files_limited_to(room), pytest.raises(scout_env.ScoutError) as refused:
        record(tmp_path)
    assert_says_how_to_resume(str(refused.value), tmp_path)
    assert (isinstance(refused.value, OSError), refused.value.errno) == (True, errno.EFBIG)
    record(tmp_path)
    assert list(scout_env.score_run(tmp_path).episodes.values()) == [true_metrics()] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("name", ["eight_metrics.json", "eight_metrics.csv", "objects.csv"])
def test_scoring_on_a_full_disk_spoils_no_figures(run, name):
    before = sizes_in(run)
    (run / f"{name}.partial").symlink_to("/dev/full")
    done = scout("score", run)
    assert done.returncode == 1
    assert_says_how_to_resume(done.stderr, run / name)
    assert sizes_in(run) == before


@pytest.mark.parametrize("kind", [".jpg", ".html"])
def test_a_report_that_lacks_one_byte_of_room_says_so(run, tmp_path, kind):
    write_report([run], out := tmp_path / "report")
    room = min(size for name, size in sizes_in(out).items() if name.endswith(kind)) - 1
    with files_limited_to(room), pytest.raises(scout_env.ScoutError) as refused:
        write_report([run], out)
    assert_says_how_to_resume(str(refused.value), out)
    for picture in out.rglob("*.jpg"):
        with Image.open(picture) as image:
            image.load()


def test_a_preview_on_a_full_disk_is_not_left_cut_short(tmp_path):
    out = tmp_path / "a.jpg"
    assert scout("scenes", "show", SCENES[0], "--out", out).returncode == 0
    whole = out.read_bytes()
    with files_limited_to(len(whole) - 1):
        done = scout("scenes", "show", SCENES[0], "--out", out, "--overwrite")
    assert_says_how_to_resume(done.stderr, out)
    assert out.read_bytes() == whole


def litter(top):
    """As Finder, Explorer, Jupyter and a zip file from a Mac do, in every folder."""
    for folder in [top, *(path for path in top.rglob("*") if path.is_dir())]:
        paths = list(folder.iterdir())
        for name in (".DS_Store", "Thumbs.db", "Desktop.ini", *(f"._{p.name}" for p in paths)):
            (folder / name).write_bytes(b"\x00\x05\x16\x07\xff")
        for name in (".ipynb_checkpoints", "__MACOSX"):
            (folder / name).mkdir()
            (folder / name / "ground_truth.json").write_text("{")


def test_a_folder_with_only_clutter_is_empty(clean_run, tmp_path):
    for name in ("run", "recorded"):
        (tmp_path / name).mkdir()
        litter(tmp_path / name)
    assert scout(*RUN, "--out", tmp_path / "run").returncode == 0
    assert scout_env.score_run(tmp_path / "run").episodes == scout_env.score_run(clean_run).episodes
    record(tmp_path / "recorded")
    assert scout_env.score_run(tmp_path / "recorded").episodes == {
        "00000-rooms_000": true_metrics()
    }


def test_a_file_of_the_users_is_named_and_left_alone(tmp_path):
    litter(tmp_path)
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(scout_env.ScoutError, match=r"other files in it, such as 'thesis\.tex'"):
        record(tmp_path)


def test_clutter_in_a_run_and_in_its_report_changes_nothing(run, tmp_path):
    scores = scout_env.score_run(run)
    page = write_report([run], out := tmp_path / "report").path.read_text("utf-8")
    litter(tmp_path)
    assert scout_env.score_run(run) == scores
    assert write_report([run], out) == (out / "report.html", [])
    assert (out / "report.html").read_text("utf-8") == page
    assert "1 of 1 episodes replay" in scout("replay", run).stdout
    (run / SCENES[0] / "run_info.json").unlink()  # So that it has to be resumed.
    assert scout(*RUN, "--out", run).returncode == 0
    assert scout_env.score_run(run).episodes == scores.episodes
