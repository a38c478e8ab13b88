"""The real OWL-ViT, DETR and SigLIP, against the true masks of a real apartment."""

import gymnasium as gym
import numpy as np
import pytest
from support.extras import needs, require
from support.playing import play_out
from support.pretrained import DETR, OWL_VIT, SIGLIP, needs_model
from support.toys import call

from scout_env import ScoutError
from scout_env.agents.mapper import OpenMapper, load_detector
from scout_env.mapping.detectors.words import label_matrix, usual_sizes_m
from scout_env.mapping.sightings import from_boxes
from scout_env.scenes import Homes
from scout_env.task.camera import heading_deg, invert, transform


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def armchair(data_dir):
    """A frame that faces one, and the least and greatest pixel of its mask."""
    with gym.make("SpatialScout/replicacad_apt_1-v0", data_dir=data_dir) as env:
        _, info = env.reset(seed=0)
        target = next(
            n for n, each in enumerate(info["inventory"]) if each["category"] == "chair_01"
        )
        truth = env.unwrapped.privileged.batched.targets()
        centre = truth.centres[0, target]
        inwards = truth.centres[0, : len(info["inventory"])].mean(axis=0) - centre
        position = centre + 2.4 * inwards / np.linalg.norm(inwards) + (0, 0, 0.6)
        yaw_deg, pitch_deg = map(float, heading_deg(centre - position))
        episodes, in_task = (
            env.unwrapped.episodes,
            transform(invert(truth.task_to_world[0]), position),
        )
        turn_deg = (yaw_deg - episodes.yaw_deg[0] + 180) % 360 - 180
        obs, *_ = env.step(
            [
                call("set_camera_position", **dict(zip("xyz", in_task.tolist(), strict=True))),
                call(
                    "rotate_camera", yaw_deg=turn_deg, pitch_deg=pitch_deg - episodes.pitch_deg[0]
                ),
                call("capture_image"),
            ]
        )
        mask = np.argwhere(target == env.unwrapped.privileged.instance_ids().T)
    return obs["rgb"], mask.min(axis=0), mask.max(axis=0)


@needs("transformers")
@pytest.mark.parametrize(
    "model", [pytest.param(name, marks=needs_model(name)) for name in (OWL_VIT, DETR)]
)
def test_a_real_detector_marks_an_armchair(model, armchair):
    image, least, greatest = armchair
    found = load_detector(f"hf:{model}")(image, ["bike", "chair", "bowl"])
    off_px = np.linalg.norm(found.pixels - (least + greatest) / 2, axis=1)
    best = np.argmax(found.scores[:, 1] * (off_px < 0.15 * max(greatest - least)))
    assert off_px[best] < 0.15 * max(greatest - least)
    assert found.scores[best, 1] > 0.5
    bike_m, chair_m, bowl_m = found.usual_sizes_m
    assert chair_m > bowl_m > bike_m == 0


@needs("transformers")
@needs_model(OWL_VIT)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_each_frame_of_a_batch_has_its_own_words(armchair, device):
    if device == "cuda" and not require("torch").cuda.is_available():
        pytest.skip("needs a CUDA device")
    image, least, greatest = armchair
    images, words = np.stack([image, image[:, ::-1]]), [["chair"], ["bowl", "chair"]]
    plain, mirrored = load_detector(f"hf:{OWL_VIT}", device).batch(images, words)
    x, y = (least + greatest) / 2
    for found, middle in (plain, (x, y)), (mirrored, (len(image) - x, y)):
        near = np.linalg.norm(found.pixels - middle, axis=1) < 0.15 * max(greatest - least)
        assert found.scores[near, -1].max() > 0.4


@needs("transformers")
@needs("sentencepiece")
@needs_model(OWL_VIT)
@needs_model(SIGLIP)
def test_the_open_mapper_maps_from_pixels_alone(monkeypatch):
    monkeypatch.setattr("scout_env.mapping.joining._MOST_NAMED", 12)
    home = Homes(rooms=["living_room"], targets=6, count=1)
    with gym.make("SpatialScout-v0", scenes=home, max_images=12) as env:
        info, results = play_out(OpenMapper(), env)
        assert not env.unwrapped.privileged.batched.used.any()
    assert not [result for result in results if "error" in result]
    assert info["metrics"]["all_mean_iou"] > 0.2


@needs("transformers")
@needs_model(DETR)
def test_a_detector_with_fixed_labels_says_what_it_lacks():
    with pytest.raises(ScoutError, match="does not know lathe,"):
        load_detector(f"hf:{DETR}")(np.zeros((64, 64, 3), np.uint8), ["fridge", "lathe"])


@needs("transformers")
def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(ScoutError, match="does not load as an object detector"):
        load_detector(f"hf:{tmp_path}")


def test_labels_meet_categories_by_their_nouns():
    labels, categories = ["dining table", "couch", "cat"], ["sofa", "coffee_table", "table_lamp"]
    assert label_matrix(labels, categories).tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_a_usual_size_is_that_of_the_category_or_else_of_its_noun():
    categories = ["DiningTable", "table_02", "oak_table", "side table", "cup", "mug", "lathe"]
    dining, table, oak, side, cup, mug, lathe = usual_sizes_m(categories)
    assert dining > table == oak > side > cup == mug > lathe == 0


def test_repeated_boxes_count_once_and_a_cut_off_one_is_less_sure():
    boxes = np.array([[20, 20, 40, 60], [21, 20, 41, 61], [80, 20, 130, 60], [50, 70, 60, 80.0]])
    found = from_boxes(boxes, np.array([[0.9], [0.5], [0.8], [0.01]]), 100)
    assert found.pixels.tolist() == [[30, 40], [90, 40]]
    assert found.covariances[1, 0, 0] > 10 * found.covariances[0, 0, 0]
