"""The shipped detector on batches of frames, at each size and on each device."""

import gymnasium as gym
import numpy as np
import pytest
from support.extras import needs, require

from scout_env import ScoutError
from scout_env.agents.mapper import load_detector
from scout_env.mapping.detectors.loading import SHIPPED
from scout_env.mapping.detectors.onnx_detector import OnnxDetector
from scout_env.task.camera import project


def first_frames(size_px, count=6):
    """Returns frames of some homes, each home's categories, and the pixels of its targets."""
    envs = gym.make_vec("SpatialScout-v0", count, scenes="validation", image_size=size_px)
    obs, info = envs.reset(seed=0)
    truth = envs.unwrapped.privileged.targets()
    intrinsics = obs["intrinsics"][0] * [[size_px / 2 / obs["intrinsics"][0, 0, 2]]]
    with np.errstate(all="ignore"):
        pixels, _ = project(truth.task_to_world[:, None], intrinsics, truth.centres)
    envs.close()
    names = [[each["category"] for each in inventory] for inventory in info["inventory"]]
    return obs["rgb"], names, pixels


@pytest.mark.parametrize("size_px", [96, 128, 200, 384])
def test_sure_detections_lie_on_their_targets_at_every_size(size_px):
    images, names, true_pixels = first_frames(size_px)
    words = [sorted(set(each)) for each in names]
    hits = []
    for frame, found in enumerate(load_detector().batch(images, words)):
        for pixel, scores, width_px in zip(*found[:3], strict=True):
            if scores.max() > 0.8:
                alike = np.flatnonzero(np.equal(names[frame], words[frame][scores.argmax()]))
                apart_px = np.linalg.norm(true_pixels[frame, alike] - pixel, axis=1)
                hits.append(apart_px.min() < 0.3 * width_px)
    assert len(hits) > 12
    assert np.mean(hits) > 0.75


def test_each_frame_of_a_batch_has_its_own_categories():
    images, names, _ = first_frames(128, 3)
    words = [sorted(set(each)) for each in names]
    detector = load_detector()
    for found, image, asked in zip(detector.batch(images, words), images, words, strict=True):
        assert found.scores.shape[1] == len(asked)
        assert found.scores == pytest.approx(detector(image, asked).scores, abs=1e-4)


def test_a_frame_that_is_too_small_is_refused():
    with pytest.raises(ScoutError, match="96 px or more, and these have 95"):
        load_detector()(np.zeros((95, 95, 3), np.uint8), ["sofa"])


@needs("onnx")
@pytest.mark.parametrize("device", ["cpu:0", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_torch_detects_what_onnx_runtime_does(device):
    torch = require("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    images, names, _ = first_frames(128, 3)
    words = [sorted(set(each)) for each in names]
    # Only a plain "cpu" takes ONNX Runtime, so "cpu:0" runs the GPU's code without one.
    detector = OnnxDetector(SHIPPED, "shipped", device)
    found = detector.batch(torch.as_tensor(images, device=device), words)
    for ours, wanted in zip(found, load_detector().batch(images, words), strict=True):
        sure = wanted.pixels[wanted.scores.max(axis=1) > 0.7]
        assert np.linalg.norm(sure[:, None] - ours.pixels, axis=-1).min(axis=1).max() < 0.5


@pytest.mark.parametrize("device", ["gpu", pytest.param("cuda:99", marks=needs("torch"))])
def test_a_wrong_device_is_refused(device):
    with pytest.raises(ScoutError, match=device):
        load_detector(device=device)
