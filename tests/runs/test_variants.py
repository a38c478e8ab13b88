"""`tools` and `fov_deg` in a run: recorded, printed, resumed and replayed."""

import json
import shutil
from functools import partial

import pytest
from support.command import scout
from support.script import SCENES, SMALL, SMALL_FLAGS, TURNS, scripted_turn

import scout_env
from scout_env import ProviderError, ScoutError
from scout_env.agents.ceiling import CeilingAgent
from scout_env.agents.sweep import SweepAgent
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report

TOOLS = [name for name in scout_env.TOOLS if name != "move_camera"]
TASK = {"limit": 1, "max_images": 20, "tools": TOOLS, "fov_deg": 80, **SMALL}
VARIANTS = ["tools=all but move_camera", "fov_deg=80", "target_count=3"]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """The folder, and what the command printed."""
    folder = tmp_path_factory.mktemp("swept")
    flags = ["--tools", ",".join(TOOLS[1:]), "--tools", TOOLS[0], "--fov-deg", 80, *SMALL_FLAGS]
    done = scout(
        "run", "--agent", "sweep", "--limit", 1, "--max-images", 20, *flags, "--out", folder
    )
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def test_they_are_recorded_and_shown_beside_the_scores(swept, tmp_path):
    folder, printed = swept
    env = json.loads((folder / "run.json").read_text())["env"]
    assert (env["tools"], env["fov_deg"]) == (TOOLS, 80)
    assert json.loads((folder / "statistics.json").read_text())["variants"] == VARIANTS
    report = write_report([folder], tmp_path / "report")
    assert report.problems == []
    for text in printed, report.path.read_text("utf-8"):
        assert "; ".join(VARIANTS) in text

    shutil.copytree(folder / SCENES[0], tmp_path / "moved" / SCENES[0])
    assert scout_env.score_run(tmp_path / "moved").variants == VARIANTS


def test_a_comparison_says_that_the_tasks_differ(swept, tmp_path):
    plain = {"limit": 1, "max_images": 2, "tools": scout_env.TOOLS[::-1], **SMALL}
    assert scout_env.evaluate(SweepAgent, out=tmp_path, **plain).variants == VARIANTS[2:]
    said = scout("compare", tmp_path, swept[0]).stdout
    assert "in the first run, and 80 in the second." in said
    assert "tools differs" in said


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"fov_deg": 70}, "fov_deg was 80 and is now 70"),
        ({"tools": scout_env.TOOLS}, "tools was all but move_camera and is now all"),
    ],
)
def test_a_folder_refuses_another_variant(swept, change, said):
    with pytest.raises(ScoutError, match=said):
        scout_env.evaluate(SweepAgent, name="sweep", out=swept[0], **TASK | change)


def test_a_replay_is_at_the_recorded_angle(swept, tmp_path):
    folder = shutil.copytree(swept[0], tmp_path / "run")
    assert dict(replay_run(folder, None)) == {SCENES[0]: None}
    run = json.loads((folder / "run.json").read_text())
    del run["env"]["fov_deg"]
    (folder / "run.json").write_text(json.dumps(run))
    assert dict(replay_run(folder, None))[SCENES[0]]


class Scripted:
    def __init__(self, asked, outages=()):
        self.asked, self.outages = asked, outages

    def reset(self, obs, info):
        self.number, self.results = 0, []

    def act(self, obs, info):
        if self.number in self.outages:
            raise ProviderError("Down.")
        self.asked.append(self.number)
        self.recall(obs, info, {})
        return scripted_turn(SCENES[0], self.number - 1, self.results)

    def memo(self):
        return {}

    def recall(self, obs, info, memo):
        self.number, self.results = self.number + 1, [*self.results, *info.get("results", ())]


def test_an_episode_that_called_an_absent_tool_resumes_and_replays(tmp_path):
    asked, outages = [], [3]

    def make_agent():
        return Scripted(asked, outages)

    scout_env.evaluate(make_agent, out=tmp_path, **TASK)
    outages.clear()
    scores = scout_env.evaluate(make_agent, out=tmp_path, **TASK)
    assert (asked, scores.end_counts) == (list(range(TURNS)), {"finished": 1})
    assert "There is no such tool" in (tmp_path / SCENES[0] / "turns.jsonl").read_text()
    assert dict(replay_run(tmp_path, None)) == {SCENES[0]: None}


def test_with_no_way_to_finish_the_scores_say_which_figure_to_read(tmp_path):
    task = TASK | {"tools": scout_env.TOOLS[:-1], "max_turns": TURNS}
    scores = scout_env.evaluate(partial(Scripted, []), out=tmp_path, **task)
    assert (scores.finished, scores.end_counts) == (None, {"out_of_turns": 1})
    assert "no official aggregate" in scout("score", tmp_path).stdout


def test_an_agent_that_needs_an_absent_tool_is_refused_at_once(tmp_path):
    with pytest.raises(ScoutError, match="SweepAgent needs more tools: finish_mapping"):
        scout_env.evaluate(SweepAgent, out=tmp_path / "run", tools=scout_env.TOOLS[:-1])
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("fov_deg", [35, 100])
@pytest.mark.parametrize(("agent", "least_iou"), [(SweepAgent, 0.2), (CeilingAgent, 0.4)])
def test_the_scripted_agents_map_at_other_angles(tmp_path, agent, least_iou, fov_deg):
    task = {"limit": 1, "target_count": 6, "image_size": 128, "max_images": 40, "fov_deg": fov_deg}
    scores = scout_env.evaluate(agent, out=tmp_path, **task)
    print(scores.finished.macro["all_mean_iou"])
    assert scores.finished.macro["all_mean_iou"] > least_iou
