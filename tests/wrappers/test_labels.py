import gymnasium as gym
import numpy as np
import pytest
from scipy import ndimage
from support.extras import OUTPUTS, require
from support.toys import CENTRES, pixel_of, to_task, to_world, toy_scene

from scout_env import wrappers
from scout_env.envs.marking import detect, image_shares
from scout_env.envs.output import Output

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


@pytest.mark.parametrize("output", OUTPUTS)
def test_marks_equal_those_of_each_mask_alone(output):
    ids = np.random.default_rng(0).choice([-1] * 9 + [0, 1], (3, 9, 9)).astype(np.int16)
    ids[1, 3:5, 2:7], ids[2, -1, 4] = 3, 3
    given = Output(output, "cpu").convert(ids)
    marks, shares = detect(given, 5, 18), image_shares(given, 5)
    for at in np.ndindex(3, 5):
        rows, columns = np.nonzero(ids[at[0]] == at[1])
        centroid = 2 * (np.array([columns.mean(), rows.mean()]) + 0.5) if len(rows) else (0, 0)
        np.testing.assert_allclose(marks.pixels[at], centroid)
        assert (marks.areas[at], shares[at]) == (4 * len(rows), len(rows) / 81)
        assert marks.cut_off[at] == bool({0, 8} & {*rows, *columns})


@pytest.mark.parametrize("env_id", ["SpatialScout-v0", "SpatialScoutExplore-v0"])
@pytest.mark.parametrize(
    ("renderer", "device"),
    [
        ("raster", "cpu"),
        *(pytest.param(name, "cuda", marks=pytest.mark.gpu) for name in ("raster", "maniskill")),
    ],
)
def test_labels_are_drawn_with_the_frames_and_stay_on_their_device(
    env_id, renderer, device, monkeypatch
):
    torch = require("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    arguments = {"image_size": 48, "render_size": 48, "max_turns": 3, "output": "torch"}
    arguments["renderer"] = renderer
    if env_id == "SpatialScout-v0":
        arguments["action_mode"] = "arrays"
    envs = wrappers.vector.PrivilegedLabels(gym.make_vec(env_id, 3, device=device, **arguments))
    batch, fetched, to_host = envs.unwrapped._batch, [], torch.Tensor.cpu
    draw_again = batch.renderer.labels
    monkeypatch.setattr(batch.renderer, "labels", lambda *_: pytest.fail("drawn twice"))
    with torch.inference_mode():  # What is made in here must still be writable outside.
        envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(6):
        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "cpu", lambda x: fetched.append(x.numel()) or to_host(x))
            obs = envs.step(envs.action_space.sample())[0]
        cameras = batch.camera_to_world(batch.rows, batch.episodes.frame_count - 1)
        ids, depth_m = map(batch.output.convert, draw_again(batch.rows, cameras))
        assert torch.equal(obs["instance_ids"], ids)
        assert torch.equal(obs["depth"], depth_m)
    assert max(fetched, default=0) < 48 * 48
    envs.close()
