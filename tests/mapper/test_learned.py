"""`--agent learned`, with the weights that ship."""

import subprocess
import sys
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from support.extras import require
from support.playing import play_out

from scout_env import ScoutError
from scout_env.agents.mapper import LearnedMapper, learned
from scout_env.agents.mapper.learned import SHIPPED
from scout_env.mapping.detectors import loading
from scout_env.mapping.features import features
from scout_env.mapping.onnx_files import open_session
from scout_env.scenes import Homes

HOME = Homes(rooms=["office"], targets=12, count=1)


def test_it_sees_and_flies_as_the_policy_does_in_its_own_task(monkeypatch):
    """The task follows the agent's actions, as a near tie between two views may go either way."""
    seen = []

    def noted(*arguments):
        seen.append(features(*arguments))
        return seen[-1]

    monkeypatch.setattr(learned, "features", noted)
    task = {"scenes": HOME, "max_images": 5, "image_size": 192}
    with gym.make("SpatialScout-v0", **task) as env:
        info, _ = play_out(LearnedMapper(), env)
        poses = env.unwrapped.episodes.frame_poses.copy()
    policy = open_session(SHIPPED, "no policy", threads=1)
    with gym.make("SpatialScoutViews-v0", keep=["targets", "plan"], **task) as env:
        obs, _ = env.reset(seed=0)
        for agents_obs in seen:
            for key, value in agents_obs.items():
                assert value == pytest.approx(obs[key][: len(value)], abs=0.05)
            (actions,) = policy.run(None, {key: value[None] for key, value in agents_obs.items()})
            obs, reward, *_ = env.step(actions[0])
        assert env.unwrapped.episodes.frame_poses == pytest.approx(poses, abs=1e-3)
    assert info["metrics"]["all_mean_iou"] == pytest.approx(reward, abs=0.01)
    assert reward > 0.1


def test_the_weights_beat_the_planner_with_todays_observations():
    policy = open_session(SHIPPED, "no policy", threads=1)
    task = {"detector": "simulated", "keep": ["targets", "plan"], "render_size": 128}
    with closing(gym.make_vec("SpatialScoutViews-v0", 12, scene_workers=0, **task)) as envs:
        scores = []
        for act in lambda obs: policy.run(None, obs)[0], lambda _: envs.demonstrate():
            obs, _ = envs.reset(seed=0)
            for _ in range(11):
                obs, rewards, *_ = envs.step(act(obs))
            scores.append(rewards.mean())
    assert scores[0] > scores[1]


@pytest.mark.parametrize(
    "task",
    [
        {"max_images": 12},
        {"max_images": 40, "max_turns": 12},
        {"max_images": 12, "camera": "solid"},
    ],
    ids=str,
)
def test_it_spends_any_budget_on_a_map(task):
    with gym.make("SpatialScout-v0", scenes=HOME, image_size=192, **task) as env:
        info, results = play_out(LearnedMapper(), env)
        assert env.unwrapped.episodes.frame_count[0] == task["max_images"]
    assert not [result for result in results if "error" in result]
    assert info["metrics"]["all_mean_iou"] > 0.3


def test_it_is_small_and_needs_no_torch(tmp_path):
    assert SHIPPED.stat().st_size < 2e6
    code = (
        "import sys, scout_env; sys.modules['torch'] = None; "
        "scout_env.evaluate('learned', out=sys.argv[1], limit=1, max_images=3, image_size=96)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True, timeout=300)
    assert len(list(tmp_path.rglob("frame_*.png"))) == 3


def test_a_file_that_is_no_policy_is_refused(tmp_path):
    np.save(tmp_path / "weights.npy", np.zeros(3))
    for path in loading.SHIPPED, tmp_path / "weights.npy":
        with pytest.raises(ScoutError, match="is no policy"):
            LearnedMapper(path)
    with pytest.raises(ScoutError, match="no policy at"):
        LearnedMapper(tmp_path)


def test_a_policy_for_rows_of_another_width_is_refused(tmp_path):
    model = require("onnx").load(SHIPPED)
    targets = next(each for each in model.graph.input if each.name == "targets")
    targets.type.tensor_type.shape.dim[-1].dim_value += 1
    (tmp_path / "policy.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ScoutError, match="in the shapes that"):
        LearnedMapper(tmp_path)
