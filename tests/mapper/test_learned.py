"""`--agent learned`, with the weights that ship."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from support.playing import play_out

from scout_env import ScoutError
from scout_env.agents.mapper import LearnedMapper
from scout_env.agents.mapper.learned import SHIPPED
from scout_env.mapping.detectors import loading
from scout_env.mapping.onnx_files import open_session
from scout_env.scenes import Homes

HOME = Homes(rooms=["office"], targets=12, count=1)


def test_it_takes_the_views_that_the_policy_takes_in_its_own_task():
    task = {"scenes": HOME, "max_images": 5, "image_size": 192}
    policy = open_session(SHIPPED, "no policy", threads=1)
    with gym.make("SpatialScoutViews-v0", keep=["targets", "plan"], **task) as env:
        obs, _ = env.reset(seed=0)
        for _ in range(4):
            (actions,) = policy.run(None, {key: value[None] for key, value in obs.items()})
            obs, reward, *_ = env.step(actions[0])
        poses = env.unwrapped.episodes.frame_poses.copy()
    with gym.make("SpatialScout-v0", **task) as env:
        info, _ = play_out(LearnedMapper(), env)
        assert env.unwrapped.episodes.frame_poses == pytest.approx(poses, abs=0.05)
    assert info["metrics"]["all_mean_iou"] == pytest.approx(reward, abs=0.03)
    assert reward > 0.1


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
