"""`evaluate(..., batch=N)`, against single envs and against Stable-Baselines3's own loop."""

import gymnasium as gym
import numpy as np
import pytest
from support.extras import require

import scout_env
from scout_env import ScoutError
from scout_env.agents.mapper import Detections
from scout_env.records.replay import replay_run
from scout_env.wrappers import vector

TASK = {"env_id": "SpatialScoutViews-v0", "scenes": "validation", "max_images": 5, "limit": 3}
HOMES = scout_env.scene_names("validation")[:3]


class Homing:
    """Its views depend on what it observes. It plays one env or a batch."""

    made = 0

    def __init__(self, fails_at=None):
        Homing.made += 1
        self.fails_at, self.resets = fails_at, 0

    def reset(self, obs, info):
        self.resets += 1

    def act(self, obs, info):
        if self.resets == self.fails_at:
            raise KeyboardInterrupt
        actions = np.zeros((*obs["summary"].shape[:-1], 6)) + np.array([0, 0, 0, 0.4, -0.6, 0.4])
        actions[..., :2] = obs["summary"][..., 8:10]
        return actions


def test_batches_score_each_scene_once_and_as_single_envs_do(tmp_path):
    task = TASK | {"random_start": True, "seed": 3}
    single = scout_env.evaluate(Homing, out=tmp_path / "single", **task)
    Homing.made = 0
    batched = scout_env.evaluate(Homing, out=tmp_path / "batched", batch=2, **task)
    assert Homing.made == 1
    assert list(batched.episodes) == HOMES
    for home in HOMES:
        assert batched.episodes[home] == pytest.approx(single.episodes[home], abs=1e-6)
    assert batched.finished.macro["all_mean_iou"] > 0.02
    assert not batched.privileged
    assert len(list((tmp_path / "batched").rglob("frame_*.png"))) == 3 * 5
    assert not any(dict(replay_run(tmp_path / "batched", None)).values())


def test_an_interrupted_run_plays_only_what_is_left(tmp_path, caplog):
    task = TASK | {"detector": "simulated", "batch": 4, "repeats": 2}
    whole = scout_env.evaluate(Homing, out=tmp_path / "whole", **task)
    policy = Homing(fails_at=2)
    with pytest.raises(KeyboardInterrupt):
        scout_env.evaluate(lambda: policy, out=tmp_path / "cut", **task)
    assert len(list((tmp_path / "cut").rglob("run_info.json"))) == 4
    resumed = scout_env.evaluate(lambda: policy, out=tmp_path / "cut", **task)
    assert policy.resets == 3
    assert resumed.episodes == whole.episodes
    assert resumed.privileged
    assert "Nothing is played" not in caplog.text
    scout_env.evaluate(lambda: policy, out=tmp_path / "cut", **task)
    assert "Nothing is played" in caplog.text


def test_a_stable_baselines_model_gets_what_its_own_env_would_give_it(tmp_path):
    sb3, vec_env = require("stable_baselines3"), require("stable_baselines3.common.vec_env")
    task = {"detector": "simulated", "max_images": 5, "image_size": 64, "keep": ["rgb"]}
    envs = vector.SB3VecEnv(gym.make_vec(TASK["env_id"], 3, scenes="validation", **task))
    envs = vec_env.VecNormalize(vec_env.VecFrameStack(envs, 2), norm_obs_keys=["summary"])
    model = sb3.PPO("MultiInputPolicy", envs, n_steps=4, batch_size=12, n_epochs=1, seed=0).learn(
        12
    )
    inputs, predict = [], model.predict

    def spy(obs, *arguments, **keywords):
        inputs.append({key: value.copy() for key, value in obs.items()})
        return predict(obs, *arguments, **keywords)[0] + np.array([0, 0, 0, 0.4, -0.6, 0.4]), None

    model.predict, envs.training = spy, False
    envs.seed(0)
    envs.unwrapped._seeds = [0, 0, 0]
    envs.set_options([{"scene": home} for home in HOMES])
    obs = model.get_env().reset()
    for _ in range(4):
        obs, *_ = model.get_env().step(spy(obs, deterministic=True)[0])
    arguments = TASK | task | {"batch": 3, "out": tmp_path}
    scout_env.evaluate(lambda: vector.SB3Policy(model), **arguments)
    assert len(inputs) == 8
    np.testing.assert_equal(inputs[4:], inputs[:4])
    for number, other in enumerate([{"image_size": 96}, {"keep": ["rgb", "plan"]}]):
        elsewhere = arguments | other | {"out": tmp_path.with_name(f"other-task-{number}")}
        with pytest.raises(ScoutError, match=r"trained on observations of .*\(64, 64, 3\)"):
            scout_env.evaluate(lambda: vector.SB3Policy(model), **elsewhere)

    envs.obs_rms["summary"].mean += 1
    with pytest.raises(ScoutError, match="weights"):
        scout_env.evaluate(lambda: vector.SB3Policy(model), **arguments)
    envs.obs_rms["summary"].mean -= 1
    with pytest.raises(ScoutError, match="weights"):
        scout_env.evaluate(lambda: vector.SB3Policy(model.learn(12)), **arguments)
    del model.predict
    model.save(tmp_path / "model")
    with pytest.raises(ScoutError, match="has no env"):
        vector.SB3Policy(sb3.PPO.load(tmp_path / "model"))
    envs.close()


def test_a_run_does_not_resume_with_other_weights_of_its_detector(tmp_path):
    torch = require("torch")

    class Blind(torch.nn.Linear):
        def forward(self, images, categories):
            return [Detections([], [], [])] * len(images)

    task = TASK | {"detector": Blind(1, 1), "out": tmp_path, "batch": 1, "limit": 1}
    scout_env.evaluate(Homing, **task)
    scout_env.evaluate(Homing, **task)
    task["detector"].reset_parameters()
    with pytest.raises(ScoutError, match="detector"):
        scout_env.evaluate(Homing, **task)


@pytest.mark.parametrize(
    ("agent", "arguments", "message"),
    [
        (Homing, {"batch": 0}, "batch must be"),
        (Homing, {"batch": 2, "concurrency": 2}, "takes no concurrency"),
        ("mapper", {"batch": 2}, "Leave out batch"),
        ("learned", {}, "Leave out batch and env_id"),
        (Homing, {"env_id": "SpatialScoutExplore-v0"}, "env_id is"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(agent, arguments, message, tmp_path):
    with pytest.raises(ScoutError, match=message):
        scout_env.evaluate(agent, out=tmp_path / "run", **TASK | arguments)
    assert not (tmp_path / "run").exists()
