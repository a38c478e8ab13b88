import copy
import json
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AsyncVectorEnv, AutoresetMode
from PIL import Image
from support.extras import OUTPUTS
from support.toys import call

import scout_env
from scout_env import wrappers
from scout_env.arrays import to_numpy
from scout_env.records.reader import read_turns
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report

CAPTURE, FINISH = call("capture_image"), call("finish_mapping")


def ended_scores(folder):
    scores = scout_env.score_run(folder)
    ended = [name for name, why in scores.end_reasons.items() if why != "abandoned"]
    return sorted(scores.episodes[name]["all_mean_iou"] for name in ended)


def test_a_loop_leaves_what_the_runner_would(tmp_path):
    class Agent:
        def reset(self, obs, info):
            guess = {"id": info["inventory"][0]["id"], "xyz_m": [1, 0, 0]}
            turn = call("rotate_camera", yaw_deg=30, pitch_deg=0)
            submit = call("submit_positions", predictions=[guess])
            self.turns = [[turn, CAPTURE, turn, CAPTURE], ["nonsense", submit], [FINISH]]

        def act(self, obs, info):
            return self.turns.pop(0)

    arguments = {"scenes": "rooms_004", "image_size": 32}
    scout_env.evaluate(Agent, out=tmp_path / "run", **arguments)
    env = wrappers.Record(
        gym.make("SpatialScout-v0", **arguments), tmp_path / "loop", agent="Agent"
    )
    with env:
        agent = Agent()
        agent.reset(*env.reset(seed=0))
        for turn in agent.turns:
            env.step(turn)
        env.reset()

    def content(folder):
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    (recorded,) = (path for path in (tmp_path / "loop").iterdir() if path.is_dir())
    assert content(recorded) == content(tmp_path / "run" / "rooms_004")
    written = write_report([tmp_path / "loop", tmp_path / "run"], tmp_path)
    assert (written.problems, "Scene by scene" in written.path.read_text()) == ([], True)


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_vector_loop_of_arrays_replays_as_calls(make, tmp_path, mode, output):
    envs = make(num_envs=3, autoreset_mode=mode, output=output, target_count=9, max_targets=9)
    envs = wrappers.vector.Record(envs, tmp_path)
    seen = {image.tobytes() for image in to_numpy(envs.reset(seed=0)[0]["rgb"])}
    envs.action_space.seed(0)
    rng, rewards = np.random.default_rng(0), []
    for _ in range(24):
        action = envs.action_space.sample()
        action["position"] *= 0.05
        action["rotate"] *= 0.1
        action["mark_frames"] = rng.integers(-1, 2, action["mark_frames"].shape)
        action["submit_xyz"] = rng.normal([2, 0, 0], 0.5, action["submit_xyz"].shape)
        action["submit"][0, 0] = rng.choice([0, 1, 2, 7])
        obs, reward, ended, _, info = envs.step(action)
        rewards += to_numpy(reward)[to_numpy(ended)].tolist()
        shown = [*obs["rgb"], *(last["rgb"] for last in info.get("final_obs", ()) if last)]
        if mode == AutoresetMode.DISABLED and ended.any():
            shown += list(envs.reset(options={"reset_mask": ended})[0]["rgb"])
        seen |= {to_numpy(image).tobytes() for image in shown}
    envs.close()

    assert np.count_nonzero(rewards) > 5
    assert ended_scores(tmp_path) == pytest.approx(sorted(rewards), abs=1e-6)
    assert set(dict(replay_run(tmp_path, None)).values()) == {None}
    assert scout_env.score_run(tmp_path).tool_use.backed_share > 0
    saved = {np.asarray(Image.open(path)).tobytes() for path in tmp_path.glob("*/*.png")}
    assert saved <= seen
    assert len(seen - saved) <= 3  # First frames of episodes that had no turn.


@pytest.mark.parametrize("outside", [False, True])
def test_it_may_lie_on_either_side_of_chat(make, tmp_path, outside):
    layers = [partial(wrappers.Record, out=tmp_path), wrappers.Chat][:: -1 if outside else 1]
    env = layers[1](layers[0](make(action_mode="calls")))
    env.reset(seed=0)
    env.step({"content": [{"type": "text", "text": "A look."}], "tool_calls": [CAPTURE]})
    env.step([FINISH])
    turns = read_turns(next(tmp_path.glob("00000-*")))
    assert (turns[0].memo.text, turns[1].memo) == ("A look.", None)


def test_only_episodes_that_read_the_truth_are_marked(make, tmp_path):
    env = wrappers.Record(make(action_mode="calls"), tmp_path)
    for peeks in (False, True, False):
        env.reset()
        if peeks:
            env.unwrapped.privileged.depth()
        env.step(FINISH)
    infos = sorted(tmp_path.glob("*/run_info.json"))
    assert [json.loads(path.read_text())["privileged"] for path in infos] == [False, True, False]
    assert scout_env.score_run(tmp_path).privileged


def test_it_records_both_turns_of_a_view_planning_step(make, tmp_path):
    envs = wrappers.vector.ViewPlanning(make(num_envs=2, max_turns=6, max_images=3))
    envs = wrappers.vector.Record(envs, tmp_path)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    rewards = sum(envs.step(envs.action_space.sample())[1] for _ in range(2))
    scores = scout_env.score_run(tmp_path)
    assert ended_scores(tmp_path) == pytest.approx(sorted(rewards))
    assert (scores.privileged, scores.tool_use.turns_per_episode) == (True, 4)


def test_a_reset_abandons_a_close_scores_nothing_and_a_copy_does_neither(make, tmp_path):
    env = wrappers.Record(make(action_mode="calls"), tmp_path, every=2)
    for _ in range(3):
        env.reset()
        env.step(CAPTURE)
    assert scout_env.score_run(tmp_path).end_counts == {"abandoned": 1, "in_play": 1}
    twin = copy.deepcopy(env)
    twin.step(FINISH)
    twin.close()
    assert scout_env.score_run(tmp_path).end_counts == {"abandoned": 1, "in_play": 1}
    env.close()
    scores = scout_env.score_run(tmp_path)
    assert scores.end_counts == {"abandoned": 1, "stopped": 1}
    assert scores.all_episodes.episode_count == 1


def test_processes_and_later_loops_share_a_folder(tmp_path):
    def recorded_env():
        env = gym.make("scout_env:SpatialScout-v0", scenes="rooms_000", image_size=16, threads=1)
        return wrappers.Record(env, tmp_path)

    envs = AsyncVectorEnv([recorded_env] * 2, context="spawn")
    envs.reset(seed=0)
    envs.step(([FINISH], [CAPTURE, FINISH]))
    envs.close()
    with recorded_env() as env:
        env.reset()
        env.step(FINISH)
    over = scout_env.score_run(tmp_path).finished
    assert (over.episode_count, over.scene_count) == (3, 1)


def test_a_mistake_is_refused_at_once(make, tmp_path):
    wrappers.Record(make(), tmp_path)
    for env, keywords, message in [
        (make(max_turns=9), {}, "max_turns was 5"),
        (make(), {"agent": "another"}, "holds another run"),
        (make(), {"every": 0}, "at least 1"),
        (make(num_envs=1), {}, "vector.Record"),
    ]:
        with pytest.raises(scout_env.ScoutError, match=message):
            wrappers.Record(env, tmp_path, **keywords)


def test_a_time_limit_ends_the_recording(make, tmp_path):
    env = wrappers.Record(make(action_mode="calls", max_episode_steps=1), tmp_path)
    env.reset()
    env.step(CAPTURE)
    assert scout_env.score_run(tmp_path).end_counts == {"abandoned": 1}
