import numpy as np
import pytest
from scipy import ndimage
from support.toys import CENTRES, pixel_of, to_task, to_world, toy_scene

from scout_env import wrappers
from scout_env.marking.masks import detect

BEHIND = {"lamp-0": to_world([-2, 0, 0])}
HIDDEN = {"book-0": to_world(1.6 * to_task(CENTRES["mug-0"]))}
SCENE = CENTRES | BEHIND | HIDDEN
ASIDE = {"name": "move_camera", "arguments": {"forward": 0, "right": 0.3, "up": 0}}


@pytest.mark.parametrize(("protocol", "grid"), [("standard", 96), ("reference", 128)])
def test_the_labels_agree_with_the_scenes_geometry(make, protocol, grid):
    sizes = {"image_size": 96, "render_size": 128}
    env = make(toy_scene(SCENE), action_mode="calls", protocol=protocol, **sizes)
    env = wrappers.PrivilegedLabels(env)
    first, _ = env.reset(seed=0)
    moved, *_ = env.step(ASIDE)
    second, *_, info = env.step({"name": "capture_image"})

    assert first["center_in_frame"].tolist() == [1, 1, 1, 0, 1] + [0] * 35
    assert (first["mask_area"] > 0).tolist() == [1, 1, 1, 0, 0] + [0] * 35
    assert not first["center_pixels"][3].any()
    np.testing.assert_array_equal(moved["center_pixels"], first["center_pixels"])

    assert second in env.observation_space
    pose = info["results"][0]["pose"]
    for index, centre in enumerate(CENTRES.values()):
        expected = pixel_of(to_task(centre), pose, grid)
        np.testing.assert_allclose(second["center_pixels"][index], expected, atol=1e-3)
        mask = second["instance_ids"] == index
        centroid = np.add(ndimage.center_of_mass(mask)[::-1], 0.5) * grid / 96
        np.testing.assert_allclose(second["mask_pixels"][index], centroid, atol=1e-3)
        assert second["mask_area"][index] == pytest.approx(mask.sum() * (grid / 96) ** 2)

        # Each pixel of the mask, taken out to its depth, lies on that target's box.
        rows, columns = np.nonzero(mask)
        left, up = (47.5 - np.array([columns, rows])) / 48 * np.tan(0.5)
        in_camera = np.stack([np.ones_like(left), left, up], -1) * second["depth"][mask, None]
        in_task = in_camera @ np.transpose(pose["camera_to_task_rotation"]) + pose["xyz_m"]
        offsets = np.array([to_world(point) for point in in_task]) - centre
        np.testing.assert_allclose(np.abs(offsets).max(axis=1), 0.15, atol=1e-3)


def test_only_the_chosen_labels_are_added(make):
    plain = make()
    obs, _ = wrappers.PrivilegedLabels(plain, keys=["center_pixels"]).reset(seed=0)
    assert obs.keys() - plain.observation_space.keys() == {"center_pixels"}


def test_changing_an_observation_leaves_the_next_alone(make):
    env = wrappers.PrivilegedLabels(make(action_mode="calls"))
    env.reset(seed=0)[0]["depth"][:] = -1
    assert env.step(ASIDE)[0]["depth"].min() >= 0


def test_a_batch_of_masks_gives_each_frames_own_marks():
    ids = np.random.default_rng(0).choice([-1] * 20 + [0, 1, 3], (2, 3, 6, 6)).astype(np.int16)
    batched = detect(ids, 5, 12)
    for frame in np.ndindex(2, 3):
        for together, alone in zip(batched, detect(ids[frame], 5, 12), strict=True):
            np.testing.assert_array_equal(together[frame], alone)
