"""The truth leaves the env through `privileged` only."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support.toys import CENTRES, call, pixel_of, play, to_task, toy_scene

from scout_env import ScoutError

# The farthest target stays, and with it the radius.
MOVED = CENTRES | {"mug-0": (1.8, 0.9, 1.1), "mug-1": (2.6, 0.2, 0.6)}


def without_images(obs, *rest):
    *flags, info = rest
    names = [frame["name"] for frame in info.get("frames", [])]
    return obs | {"rgb": None}, flags, info | {"frames": names}


@pytest.mark.parametrize("action_mode", ["calls", "arrays"])
def test_moving_the_targets_changes_only_the_images(make_toy_env, action_mode):
    here, there = (
        make_toy_env(toy_scene(centres), action_mode=action_mode, image_size=48)
        for centres in (CENTRES, MOVED)
    )
    first, other = here.reset(), there.reset()
    assert not np.array_equal(first[0]["rgb"], other[0]["rgb"])
    assert data_equivalence(without_images(*first), without_images(*other), exact=True)

    here.action_space.seed(0)
    for _ in range(300):
        action = here.action_space.sample()
        if action_mode == "calls":
            exact = [{"id": name, "xyz_m": to_task(centre)} for name, centre in CENTRES.items()]
            action.insert(0, call("submit_positions", predictions=exact))
            for each in action:
                if "id" in each["arguments"]:
                    each["arguments"]["id"] = "mug-0"
        one, two = here.step(action), there.step(action)
        if one[2]:
            here.reset(), there.reset()
        else:
            assert data_equivalence(without_images(*one), without_images(*two), exact=True)


@pytest.mark.parametrize("protocol", ["standard", "reference"])
def test_privileged_labels_belong_to_their_frame(make_toy_env, protocol):
    env = make_toy_env(protocol=protocol)
    privileged, first_pose = env.unwrapped.privileged, play(env, "get_camera_pose")
    env.step([call("rotate_camera", yaw_deg=180, pitch_deg=0), call("capture_image")])

    mug = to_task(CENTRES["mug-1"])
    column, row = map(int, pixel_of(mug, first_pose))
    assert privileged.instance_ids("frame_0000.png")[row, column] == 1
    assert mug[0] - 0.26 < privileged.depth(0)[row, column] < mug[0] - 0.1
    assert (privileged.instance_ids() == -1).all()
    with pytest.raises(ScoutError, match="no frame 2"):
        privileged.depth(2)


def test_the_score_so_far_is_privileged(make_toy_env):
    env = make_toy_env()
    truth = env.unwrapped.privileged.ground_truth()
    np.testing.assert_allclose(truth["objects"][2]["xyz_m"], to_task(CENTRES["sofa-0"]))
    exact = [{"id": obj["id"], "xyz_m": obj["xyz_m"]} for obj in truth["objects"]]
    _, reward, *_, info = env.step(call("submit_positions", predictions=exact))
    assert (reward, info.keys()) == (0.0, {"scene", "results", "frames"})
    assert env.unwrapped.privileged.metrics()["all_mean_iou"] == pytest.approx(1)
