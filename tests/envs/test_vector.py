"""The vector env, held to Gymnasium's own vectorisation of the single env."""

import copy
import pickle
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from support.extras import require

import scout_env
from scout_env import TOOLS, ScoutError

ID = "scout_env:SpatialScout-v0"
SCENES = ["rooms_005", "rooms_008", "rooms_011"]
SMALL = {"scenes": SCENES, "image_size": 24, "max_turns": 4, "action_mode": "arrays"}


def native(num_envs=3, **arguments):
    return closing(gym.make_vec(ID, num_envs, **SMALL | arguments))


def gymnasiums(kind, vector_kwargs, **arguments):
    return closing(gym.make_vec(ID, 3, kind, vector_kwargs, **SMALL | arguments))


def sampled_actions(action_mode, steps=14):
    """With some early finishes, so that the envs fall out of step, and some that score."""
    with gymnasiums("sync", {}, action_mode=action_mode) as envs:
        envs.reset(seed=0)
        truths = [env.unwrapped.privileged.ground_truth() for env in envs.envs]
        envs.action_space.seed(0)
        actions = [envs.action_space.sample() for _ in range(steps)]
    for step, action in enumerate(actions):
        if action_mode == "calls":
            if step % 2:
                action[step % 3].append({"name": "finish_mapping"})
            continue
        action["tools"][step % 3, 9] = step % 2
        action["mark_frames"] = np.minimum(action["mark_frames"], [0, 1, -1, -1])
        for row, truth in enumerate(truths):
            action["submit_xyz"][row, :35] = [obj["xyz_m"] for obj in truth["objects"][:35]]
    return actions


def rollout(envs, actions, seed=0):
    history = [envs.reset(seed=seed)]
    for action in actions:
        history.append(envs.step(action))
        ended = history[-1][2]
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            history.append(envs.reset(options={"reset_mask": np.asarray(ended)}))
    return history


def switched_on(envs, *tools):
    action = envs.action_space.sample()
    action["tools"][:] = np.isin(TOOLS, tools)
    action["move"][:] = 0.1
    return action


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("action_mode", ["arrays", "calls"])
def test_it_equals_the_sync_and_async_vector_envs(action_mode, mode):
    actions, arguments = (
        sampled_actions(action_mode),
        {"action_mode": action_mode, "episodes_per_scene": 2},
    )
    with native(autoreset_mode=mode, **arguments) as envs:
        assert envs.metadata["autoreset_mode"] is mode
        history, spaces = rollout(envs, actions), (envs.observation_space, envs.action_space)
    assert all(step[0] in spaces[0] for step in history)
    steps = [step for step in history if len(step) == 5]
    assert sum(step[2].sum() for step in steps) > 8
    assert action_mode == "calls" or any(step[1].any() for step in steps)
    assert all((step[1][~step[2]] == 0).all() for step in steps)

    for kind, context in [("sync", {}), ("async", {"context": "fork"})]:
        with gymnasiums(kind, {"autoreset_mode": mode} | context, **arguments) as envs:
            assert (envs.observation_space, envs.action_space) == spaces
            assert data_equivalence(history, rollout(envs, actions), exact=True), kind


@pytest.mark.parametrize("context", ["spawn", "forkserver"])
def test_workers_that_start_afresh_agree_too(context):
    actions = sampled_actions("arrays", steps=3)
    with native() as ours, gymnasiums("async", {"context": context}) as theirs:
        assert data_equivalence(rollout(ours, actions), rollout(theirs, actions), exact=True)


def test_one_seed_gives_one_episode_in_any_slot_batch_size_or_thread_count():
    def episodes(num_envs, slot, threads):
        with native(num_envs, scenes="train", threads=threads, max_turns=1) as envs:
            seen = [envs.reset(seed=[7 if i == slot else i for i in range(num_envs)])]
            seen += [envs.step(switched_on(envs, "move_camera", "capture_image")) for _ in range(3)]
            return [
                ({key: value[slot] for key, value in s[0].items()}, s[-1]["scene"][slot])
                for s in seen
            ]

    alone = episodes(1, 0, threads=1)
    assert alone[0][1] != alone[-1][1]
    assert data_equivalence(alone, episodes(4, 2, threads=3), exact=True)


def test_a_partial_reset_changes_one_scene_and_the_others_do_not_notice():
    with native() as envs, native() as undisturbed:
        action = switched_on(envs, "move_camera", "capture_image")
        for each in (envs, undisturbed):
            each.reset(seed=0)
            each.step(action)
        mask = np.array([False, True, False])
        _, info = envs.reset(options={"reset_mask": mask, "scene": "rooms_040"})
        assert (info["_scene"].tolist(), info["scene"][1]) == (mask.tolist(), "rooms_040")
        obs, expected = envs.step(action)[0], undisturbed.step(action)[0]
        assert all(np.array_equal(obs[key][~mask], expected[key][~mask]) for key in obs)
        assert obs["budget"][:, 0].tolist() == [2, 3, 2]


def test_a_scene_for_each_slot_and_a_batched_privileged_door():
    with native(max_turns=9) as envs:
        _, info = envs.reset(options={"scene": [SCENES[2], SCENES[0], SCENES[0]]})
        privileged, scenes = envs.unwrapped.privileged, envs.unwrapped._batch.scenes
        assert info["scene"].tolist() == [SCENES[2], SCENES[0], SCENES[0]]
        assert scenes[1] is scenes[2]

        action = switched_on(envs, "move_camera", "capture_image", "submit_positions")
        action["submit"][:] = [[1], [0], [1]]
        for row, truth in enumerate(privileged.ground_truth()):
            centres = [obj["xyz_m"] for obj in truth["objects"]]
            action["submit_xyz"][row, : len(centres)] = centres
        envs.step(action)
        np.testing.assert_allclose(privileged.metrics()["all_mean_iou"], [1, 0, 1], atol=1e-4)

        with gym.make(ID, **SMALL) as env:
            env.reset(options={"scene": SCENES[0]})
            first = env.unwrapped.privileged.labels()
        assert np.array_equal(privileged.instance_ids(frames=[1, 0, 1])[1], first.instance_ids)
        assert np.array_equal(privileged.depth(frames=0, slots=[2])[0], first.depth_m)
        assert not np.array_equal(privileged.depth()[2], first.depth_m)
        assert privileged.depth(slots=np.zeros(3, bool)).shape == (0, 24, 24)


def test_only_captures_are_drawn_and_only_ends_are_scored(monkeypatch):
    with native() as envs:
        envs.reset(seed=0)
        batch, drawn, scored = envs.unwrapped._batch, [], []
        draw, metrics = batch.renderer.draw, batch.metrics
        monkeypatch.setattr(batch.renderer, "draw", lambda *a: drawn.extend(a[0]) or draw(*a))
        monkeypatch.setattr(batch, "metrics", lambda row: scored.append(row) or metrics(row))
        action = switched_on(envs, "move_camera")
        action["tools"][2, TOOLS.index("capture_image")] = 1
        action["tools"][0, TOOLS.index("finish_mapping")] = 1
        envs.step(action)
        assert (drawn, scored) == ([2], [0])


def test_a_nan_fails_that_envs_tool_alone():
    with native() as envs:
        envs.reset(seed=0)
        action = switched_on(envs, "move_camera", "capture_image")
        action["move"][1, 0] = np.nan
        obs, *_ = envs.step(action)
        assert obs["tool_status"][:, [3, 5]].tolist() == [[1, 1], [2, 1], [1, 1]]
        assert obs in envs.observation_space


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]
)
def test_a_copy_goes_on_identically(duplicate):
    first, *rest = sampled_actions("arrays", steps=8)
    with native() as envs:
        rollout(envs, [first])
        with closing(duplicate(envs)) as twin:
            for action in rest:
                assert data_equivalence(envs.step(action), twin.step(action), exact=True)


def test_batched_samples_seldom_finish():
    with native(50) as envs:
        envs.action_space.seed(0)
        assert 0 < np.mean([envs.action_space.sample()["tools"][:, 9] for _ in range(20)]) < 0.03


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_torch_output_is_the_same_numbers_as_tensors(mode, device):
    torch = require("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    arguments = {"autoreset_mode": mode, "device": device}
    actions = sampled_actions("arrays", steps=6)
    as_tensors = [{key: torch.as_tensor(x, device=device) for key, x in a.items()} for a in actions]
    as_tensors[0]["move"].requires_grad_()
    with native(**arguments) as plain, native(output="torch", **arguments) as envs:
        steps = zip(rollout(envs, as_tensors), rollout(plain, actions), strict=True)
        for (obs, *flags, info), (plain_obs, *plain_flags, plain_info) in steps:
            plain_flags[:1] = [rewards.astype(np.float32) for rewards in plain_flags[:1]]
            pairs = [
                *zip([*obs.values(), *flags], [*plain_obs.values(), *plain_flags], strict=True)
            ]
            for row in np.flatnonzero(info.get("_final_obs", False)):
                pairs.append((info["final_obs"][row]["rgb"], plain_info["final_obs"][row]["rgb"]))
            for tensor, array in pairs:
                assert tensor.device.type == device
                assert data_equivalence(tensor.cpu().numpy(), array, exact=True)


def test_the_single_env_gives_tensors_too():
    torch = require("torch")
    with gym.make(ID, **SMALL | {"action_mode": "calls"}, output="torch") as env:
        env.reset(seed=0)
        obs, *flags, info = env.step([{"name": "capture_image"}, {"name": "finish_mapping"}])
        assert all(map(torch.is_tensor, [*obs.values(), *flags, info["frames"][0]["image"]]))
        assert [flag.item() for flag in flags] == [0.0, True, False]


def test_mistakes_name_the_fix():
    with native(autoreset_mode="Disabled") as envs:
        with pytest.raises(ResetNeeded):
            envs.step(envs.action_space.sample())
        envs.reset(seed=0)
        with pytest.raises(ScoutError, match=r"'rotate'.*\(3, 2\), not \(2,\)"):
            envs.step(envs.action_space.sample() | {"rotate": np.zeros(2)})
        with pytest.raises(ScoutError, match="list of 3"):
            envs.reset(options={"scene": scout_env.scene_names("rooms")})
        with pytest.raises(ScoutError, match="3 booleans"):
            envs.reset(options={"reset_mask": [0, 2]})
        with pytest.raises(ScoutError, match="whole number"):
            envs.reset(seed="12")
        with pytest.raises(ScoutError, match="among 3 envs"):
            envs.unwrapped.privileged.metrics(slots=[3])
        envs.step(switched_on(envs, "finish_mapping"))
        with pytest.raises(ResetNeeded, match="reset_mask"):
            envs.step(envs.action_space.sample())
    with pytest.raises(ScoutError, match="'SameStep'"):
        native(autoreset_mode="later")
    with pytest.raises(ScoutError, match="Lower num_envs or image_size"):
        native(10**7, image_size=3000)
