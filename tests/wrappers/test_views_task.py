"""`SpatialScoutViews-v0`: real perception, its observations, and the planner's demonstrations."""

import copy
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support.extras import OUTPUTS, needs, require
from support.toys import START, box_object, rotation, toy_scene

from scout_env import ScoutError
from scout_env.agents.mapper import Detections, View, load_detector
from scout_env.mapping.orbit import action_for, fly
from scout_env.mapping.planning import Progress
from scout_env.scenes import Homes
from scout_env.task.camera import camera_pose

VIEWS = "SpatialScoutViews-v0"
OFFICES = Homes(rooms=["office"], targets=12, count=3)
CIRCLE = np.float32([0, 0, 0, 0.4, -0.5, 0.6])
HIGH_CIRCLE = np.float32([0, 0, 0, 0.4, -0.8, 1])
CUBE = np.array([2.0, 0.5, 0.8])


def red_blobs(images, categories):
    """A detector of the one red box in a toy scene."""
    frames = []
    for image in np.asarray(images).astype(int):
        rows, columns = np.nonzero(image[..., 0] > 1.5 * image[..., 2] + 5)
        if not len(rows):
            frames.append(Detections([], [], []))
            continue
        pixel, size_px = [columns.mean() + 0.5, rows.mean() + 0.5], np.sqrt(len(rows) / 1.4)
        frames.append(Detections([pixel], [[0.9]], [size_px]))
    return frames


def episode(env, choose):
    steps = [env.reset(seed=0)]
    while "metrics" not in steps[-1][-1]:
        steps.append(env.step(choose(env)))
    return steps


def test_it_is_a_gymnasium_env_of_boxes_on_train_homes():
    with gym.make(VIEWS, max_images=3) as env:
        assert list(env.observation_space) == ["rgb", "targets", "plan", "summary"]
        assert all(isinstance(box, gym.spaces.Box) for box in env.observation_space.values())
        with pytest.warns(UserWarning, match="different from the unwrapped"):
            check_env(env, skip_render_check=True, skip_close_check=True)
        assert env.unwrapped.scene_name().startswith("train_")


@pytest.mark.parametrize("camera", ["free", "solid"])
def test_the_planner_maps_a_home_and_nothing_is_privileged(camera):
    with gym.make(VIEWS, scenes=OFFICES, camera=camera, image_size=192) as env:
        steps = episode(env, lambda env: env.get_wrapper_attr("demonstrate")())
        assert not env.unwrapped.privileged.batched.used.any()
        assert all(step[0] in env.observation_space for step in steps)
    rewards = [step[1] for step in steps[1:]]
    assert rewards[:-1] == [0] * 10
    assert rewards[-1] == steps[-1][-1]["metrics"]["all_mean_iou"] > 0.2


def test_moving_the_truth_with_the_frames_kept_changes_no_observation():
    plays = []
    for shift_m in 0, 0.5:
        with gym.make(VIEWS, scenes=OFFICES, max_images=7) as env:
            steps, targets = [env.reset(seed=0)], env.unwrapped._batch.targets
            for truth in targets.centres, targets.boxes:
                truth += shift_m
            steps += [env.step(env.get_wrapper_attr("demonstrate")()) for _ in range(6)]
            centre = env.unwrapped.privileged.batched.targets().centres[0, 0]
        plays.append((centre, [step[0] for step in steps]))
    assert plays[1][0] - plays[0][0] == pytest.approx(0.5)
    np.testing.assert_equal(plays[0][1], plays[1][1])
    assert (plays[0][1][-1]["targets"][:, 1] > 0.2).sum() >= 3


def test_which_of_two_boxes_is_the_target_changes_no_observation():
    """Two scenes draw the same frames, but their targets are different boxes."""
    other = np.add(START.position, rotation(70, 0) @ (CUBE - START.position))  # At the same radius.
    plays = []
    for target, scenery in (CUBE, other), (other, CUBE):
        scene = toy_scene({"mug-0": target})
        scene = replace(scene, scenery=(box_object("mug-1", scenery),), keeps_scenery=True)
        with gym.make(VIEWS, scenes=scene, detector=red_blobs, max_images=4) as env:
            plays.append(episode(env, lambda _: [0, 0, 0.5, 0.02, -0.2, -0.5]))
    for ours, theirs in zip(*plays, strict=True):
        for key, value in ours[0].items():
            assert value == pytest.approx(theirs[0][key], abs=1e-5)
    assert plays[0][-1][0]["targets"][0, 1] > 0


def test_the_observation_places_a_target_where_it_is():
    with gym.make(
        VIEWS, scenes=toy_scene({"mug-0": CUBE}), detector=red_blobs, max_images=5
    ) as env:
        observation, reward, *_ = episode(env, lambda _: HIGH_CIRCLE)[-1]
        yaw_deg = env.unwrapped.episodes.yaw_deg[0]
    assert reward > 0.7
    radius_m, focus = np.linalg.norm(CUBE - START.position), np.add(START.position, (0, 0, -0.7))
    forward, left, up = rotation(yaw_deg, 0).T @ (CUBE - focus)
    is_target, chance, *place, log_size = observation["targets"][0, :6]
    assert (is_target, chance > 0.3) == (1, True)
    assert place == pytest.approx([forward / radius_m, left / radius_m, up], abs=0.03)
    assert np.exp(log_size) == pytest.approx(0.3, abs=0.06)
    assert not observation["targets"][1:].any()
    seen, targets, within = observation["plan"]
    cell = tuple(int((1.5 - each / radius_m) / 3 * 16) for each in (forward, left))
    assert [tuple(each) for each in np.argwhere(targets)] == [cell]
    assert seen[cell] > 0.5
    assert within.mean() == pytest.approx(np.pi / 9, abs=0.03)


def test_the_observation_tells_the_frames_that_show_a_target_from_those_that_miss_it():
    shown = []

    def blind_in_the_third_frame(images, categories):
        frames = [Detections([], [], [])] if len(shown) == 2 else red_blobs(images, categories)
        shown.append(len(frames[0].pixels) > 0)
        return frames

    task = {"scenes": toy_scene({"mug-0": CUBE}), "max_images": 5}
    with gym.make(VIEWS, detector=blind_in_the_third_frame, **task) as env:
        row = episode(env, lambda _: HIGH_CIRCLE)[-1][0]["targets"][0]
        episodes = env.unwrapped.episodes
        cameras = (episodes.task_to_world[0] @ episodes.frame_poses[0])[:, :3, 3]
        to_cameras = (cameras - CUBE) @ rotation(episodes.yaw_deg[0], 0)
    assert shown == [True, True, False, True, True]
    ranges_m = np.linalg.norm(to_cameras, axis=1)
    sides = to_cameras / ranges_m[:, None]
    assert row[15:19] == pytest.approx([np.log(5), *sides[shown].mean(axis=0)], abs=0.03)
    assert row[19:23] == pytest.approx([np.log(2), *sides[2]], abs=0.03)
    assert 10 * np.exp(row[23] + row[5]) == pytest.approx(ranges_m[shown].min(), abs=0.05)


def test_a_target_that_was_seen_once_is_uncertain_along_the_line_of_sight():
    with gym.make(VIEWS, scenes=toy_scene({"mug-0": CUBE}), detector=red_blobs) as env:
        row = env.reset(seed=0)[0]["targets"][0]
    forward, left, up = row[16:19]
    along = [forward**2, left**2, up**2, forward * left, forward * up, left * up]
    assert row[9:15] == pytest.approx(along, abs=0.01)


@needs("torch")
@pytest.mark.parametrize("output", OUTPUTS)
def test_a_torch_module_detects_as_its_function_does(output):
    torch = require("torch")

    class Module(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.one = torch.nn.Parameter(torch.ones(()))

        def forward(self, images, categories):
            assert isinstance(images, torch.Tensor)
            assert not self.training
            frames = red_blobs(images, categories)
            return [each._replace(pixels=torch.tensor(each.pixels) * self.one) for each in frames]

    scores = []
    for detector in red_blobs, Module():
        task = {"scenes": toy_scene({"mug-0": CUBE}), "max_images": 5, "output": output}
        envs = gym.make_vec(VIEWS, 2, detector=detector, **task)
        envs.reset(seed=0)
        scores.append([envs.step(np.tile(HIGH_CIRCLE, (2, 1)))[1] for _ in range(4)][-1].tolist())
        envs.close()
    assert scores[0] == pytest.approx(scores[1], abs=1e-4)
    assert min(scores[0]) > 0.7
    assert detector.training


def test_a_slot_plays_and_is_advised_as_a_single_env_is():
    envs, env = gym.make_vec(VIEWS, 3, scenes=OFFICES), gym.make(VIEWS, scenes=OFFICES)
    envs.reset(seed=4), env.reset(seed=6)
    for _ in range(7):
        actions = envs.demonstrate()
        assert actions in envs.action_space
        assert actions[2] == pytest.approx(env.get_wrapper_attr("demonstrate")())
        ours, theirs = envs.step(actions)[0], env.step(actions[2])[0]
        np.testing.assert_allclose(ours["targets"][2], theirs["targets"], atol=1e-5)
    twin = copy.deepcopy(env)
    np.testing.assert_equal(env.step(CIRCLE)[0], twin.step(CIRCLE)[0])
    envs.close(), env.close(), twin.close()


def test_a_paused_slot_keeps_its_focus():
    envs = gym.make_vec(VIEWS, 2, scenes=OFFICES, detector=load_detector())
    before, _ = envs.reset(seed=0)
    with envs.unwrapped.paused([1]):
        after, *_ = envs.step(np.full((2, 6), 0.5))
    assert (after["summary"] == before["summary"]).all(axis=1).tolist() == [False, True]
    envs.close()


def red_blob(image, categories):
    return red_blobs([image], [categories])[0]


def test_a_named_function_detects_in_single_frames_as_for_the_mapper():
    task = {"scenes": toy_scene({"mug-0": CUBE}), "max_images": 5}
    with gym.make(VIEWS, detector=f"{__name__}:red_blob", **task) as env:
        assert episode(env, lambda _: HIGH_CIRCLE)[-1][1] > 0.7


def test_the_action_for_a_view_flies_to_that_view():
    rng, misses_m = np.random.default_rng(0), []
    for _ in range(100):
        focus, yaw_deg = rng.uniform(-1, 1, 3) * (2, 2, 0.5), rng.uniform(-180, 180)
        now = focus[None], np.array([yaw_deg]), np.array([6.0])
        _, *view = (part[0] for part in fly(rng.uniform(-0.8, 0.8, (1, 6)), *now))
        progress = Progress([], None, camera_pose(0, [yaw_deg], 0), 6.0, 1.0, None)
        _, position, yaw, pitch = fly(action_for(View(*view), focus, progress)[None], *now)
        assert (yaw[0], pitch[0]) == pytest.approx(view[1:])
        misses_m.append(np.linalg.norm(position[0] - view[0]))
    assert max(misses_m) < 0.05


def test_it_plays_furnished_homes(sweet_home):
    with gym.make(VIEWS, furniture=sweet_home, max_images=4, image_size=192) as env:
        assert episode(env, lambda _: CIRCLE)[-1][0]["targets"][:, 1].max() > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"detector": 3}, "detector is"),
        ({"detector": "shiped"}, "no detector at shiped"),
        ({"detector": lambda images, words: []}, "list of 1 Detections"),
        ({"detector": lambda images, words: load_detector()(images[0], words[0])}, "list of 1"),
        ({"detector": lambda images, words: load_detector()(images, words)}, "its method batch"),
        ({"image_size": 64}, "96 px or more"),
        ({"miss_rate": 0.5}, 'need detector="simulated"'),
    ],
)
def test_mistakes_are_named(arguments, message):
    with (
        pytest.raises(ScoutError, match=message),
        gym.make(VIEWS, scenes=OFFICES, **arguments) as env,
    ):
        env.reset(seed=0)
