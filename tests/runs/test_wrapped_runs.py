"""`evaluate` with wrappers, and with array policies."""

import json
from functools import partial
from itertools import count

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from support.command import scout
from support.script import SCENES, SMALL, SMALL_FLAGS, TURNS, scripted_turn, true_metrics

import scout_env
from scout_env import ProviderError, ScoutError
from scout_env.agents.random_agent import RandomAgent
from scout_env.records.replay import replay_run
from scout_env.wrappers import Chat, FlatActions, TransformFrames, ViewPlanning

ARRAYS = {"action_mode": "arrays", "image_size": 64, "max_images": 6}
CIRCLE = np.float32([0, 0, 0, 0.3, -0.6, 0.5])


class Circle:
    def reset(self, obs, info):
        pass

    def act(self, obs, info):
        return CIRCLE


class Paid:
    """Each `act` is on `bill`, and those in `outages` break off."""

    def __init__(self, choose, bill, outages=()):
        self.choose, self.bill, self.outages = choose, bill, outages

    def reset(self, obs, info):
        self.seen = []

    def act(self, obs, info):
        if len(self.seen) in self.outages:
            raise ProviderError("Down.")
        self.recall(obs, info, {})
        self.bill.append(self.seen)
        return self.choose(self.seen)

    def memo(self):
        return {}

    def recall(self, obs, info, memo):
        self.seen = [*self.seen, (obs, info)]


def paying(choose, bill, fail_at):
    """A run resumes only with the same arguments, but it overlooks lists, which may be logs."""
    outages = [fail_at]
    return lambda: Paid(choose, bill, outages)


def scripted(seen):
    results = [result for _, info in seen for result in info.get("results", ())]
    return scripted_turn(SCENES[0], len(seen) - 1, results)


class Drift(gym.ActionWrapper):
    def action(self, calls):
        up = {"forward": 0, "right": 0, "up": self.np_random.uniform(0, 0.01)}
        return [{"name": "move_camera", "arguments": up}, *calls]


def test_a_policy_plays_each_scene_once_and_scores_as_in_a_loop(tmp_path):
    scores = scout_env.evaluate(
        Circle, out=tmp_path, wrappers=[ViewPlanning], limit=3, concurrency=2, **ARRAYS
    )
    assert list(scores.episodes) == SCENES[:3]
    with ViewPlanning(gym.make("SpatialScout-v0", **ARRAYS)) as env:
        for scene, metrics in scores.episodes.items():
            env.reset(seed=0, options={"scene": scene})
            assert [env.step(CIRCLE)[1] for _ in range(5)][-1] == metrics["all_mean_iou"] > 0
    assert scores.privileged
    assert scores.variants[0].startswith("ViewPlanning(pixel_noise=0.5")
    assert not any(dict(replay_run(tmp_path, None)).values())


@pytest.mark.parametrize(
    ("choose", "arguments"),
    [
        (scripted, {"wrappers": [Drift], **SMALL}),
        (scripted, {"wrappers": [Chat], **SMALL}),
        (lambda seen: CIRCLE, {"wrappers": [ViewPlanning], **ARRAYS}),
    ],
    ids=["changed calls", "messages", "two turns a step"],
)
def test_a_resumed_run_pays_for_no_turn_twice_and_ends_alike(tmp_path, choose, arguments):
    bills = {"whole": [], "resumed": []}
    for name, fail_at in ("whole", None), ("resumed", 3), ("resumed", None):
        agent = paying(choose, bills[name], fail_at)
        scores = scout_env.evaluate(agent, out=tmp_path / name, limit=1, **arguments)
        assert bool(scores.open) == bool(fail_at)
    np.testing.assert_equal(bills["resumed"], bills["whole"])
    assert len(bills["whole"]) == TURNS
    assert scores.episodes == scout_env.score_run(tmp_path / "whole").episodes
    assert scores.episodes[SCENES[0]]["all_mean_iou"] > 0
    assert dict(replay_run(tmp_path / "resumed", None)) == {SCENES[0]: None}


def test_a_resumed_agent_is_shown_the_frames_that_it_saw(tmp_path):
    shades, bill = count(1), []

    def fickle(env):
        return TransformFrames(env, lambda image, view: np.full_like(image, next(shades)))

    for fail_at in 3, None:
        agent = paying(scripted, bill, fail_at)
        scores = scout_env.evaluate(agent, out=tmp_path, wrappers=[fickle], limit=1, **SMALL)
    assert [obs["rgb"].max() for obs, _ in bill[-1]] == [1, 1, 2, 4, 4]
    assert [np.max(Image.open(path)) for path in sorted(tmp_path.glob("*/*.png"))] == [1, 2, 3, 4]
    assert scores.episodes[SCENES[0]] == true_metrics()


def test_a_folder_refuses_other_wrappers(tmp_path):
    def dimmed(by):
        return lambda env: TransformFrames(env, lambda image, view: image // by)

    play = partial(scout_env.evaluate, RandomAgent, out=tmp_path, limit=1, max_turns=2, **SMALL)
    assert play(wrappers=[dimmed(2)]).episodes == play(wrappers=[dimmed(2)]).episodes
    for others in [], [dimmed(3)], [dimmed(2)] * 2:
        with pytest.raises(ScoutError, match="holds another run: wrappers was"):
            play(wrappers=others)


def test_a_time_limit_ends_an_episode_as_it_stands(tmp_path):
    class Still(Circle):
        def act(self, obs, info):
            return np.zeros(286)

    wrappers = [FlatActions, partial(gym.wrappers.TimeLimit, max_episode_steps=3)]
    scores = scout_env.evaluate(Still, out=tmp_path, wrappers=wrappers, limit=1, **ARRAYS)
    assert (scores.end_counts, scores.privileged) == ({"abandoned": 1}, False)
    assert json.loads((tmp_path / SCENES[0] / "run_info.json").read_text())["turns"] == 3


def blacken(env):
    return gym.wrappers.TransformObservation(env, lambda obs: obs | {"rgb": 0 * obs["rgb"]}, None)


@pytest.mark.parametrize(
    ("wrappers", "message"),
    [
        (Chat, "a list of functions"),
        ([lambda env: None], "must return the env"),
        ([FlatActions], 'action_mode="arrays"'),
        ([blacken], "TransformFrames"),
    ],
)
def test_a_wrong_wrapper_says_what_would_do(tmp_path, wrappers, message):
    with pytest.raises(ScoutError, match=message):
        scout_env.evaluate(RandomAgent, out=tmp_path, wrappers=wrappers, limit=1, **SMALL)
    assert not list(tmp_path.glob("*/*.png"))


def test_the_flag_takes_a_function_from_the_working_directory(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from scout_env.wrappers import TransformFrames\n"
        "def black(image, view): return 0 * image\n"
        "def blind(env): return TransformFrames(env, black)\n"
    )
    flags = ["--agent", "random", "--wrapper", "mine:blind", "--limit", 1, "--max-turns", 4]
    done = scout("run", *flags, *SMALL_FLAGS, cwd=tmp_path)
    assert "Variant: target_count=3; blind: TransformFrames(f=black)" in done.stdout, done.stderr
    frames = list(tmp_path.glob("runs/random-rooms-blind/*/*.png"))
    assert {np.max(Image.open(path)) for path in frames} == {0}
