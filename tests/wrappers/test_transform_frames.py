import base64
import json
from io import BytesIO

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image
from support.extras import OUTPUTS
from support.toys import call

import scout_env
from scout_env import ScoutError, wrappers

TWO_FRAMES = [
    call("capture_image"),
    call("move_camera", forward=0.5, right=0, up=0),
    call("capture_image"),
]


def numbered(image, view):
    return np.full_like(image, 50 * (view.number + 1))


def images_in(messages):
    parts = (part for each in messages if each["role"] == "user" for part in each["content"])
    urls = (part["image_url"]["url"] for part in parts if "image_url" in part)
    return [Image.open(BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


@pytest.mark.parametrize("order", ["TCR", "RCT", "CTR", "RTC"])
def test_the_model_and_the_folder_get_the_same_frames_in_any_order(make, tmp_path, order):
    layers = {
        "T": lambda env: wrappers.TransformFrames(env, numbered),
        "C": lambda env: wrappers.Chat(env, marks="0-1000"),
        "R": lambda env: wrappers.Record(env, tmp_path),
    }
    env = make(action_mode="calls")
    for letter in order:
        env = layers[letter](env)
    env.reset(seed=0)
    env.step(TWO_FRAMES)
    messages = env.step(call("finish_mapping"))[0]

    saved = map(Image.open, sorted(tmp_path.glob("*/*.png")))
    for images in images_in(messages), saved:
        assert [np.unique(image).tolist() for image in images] == [[50], [100], [150]]
    notes = json.loads((tmp_path / "run.json").read_text())["notes"]
    assert (notes["prompt"], notes["marks"]) == (messages[0]["content"], "0-1000")
    scores = scout_env.score_run(tmp_path)
    assert (scores.variants, scores.privileged) == (["TransformFrames(f=numbered)"], False)


def test_a_view_tells_of_its_own_frame(make):
    views = []
    env = wrappers.TransformFrames(make(action_mode="calls"), lambda i, v: views.append(v) or i)
    env.reset(seed=0)
    obs, *_, info = env.step(TWO_FRAMES)
    shots = [result for result in info["results"] if "frame" in result]
    assert [view.name for view in views[1:]] == [shot["frame"] for shot in shots]
    places = [shot["pose"]["xyz_m"] for shot in shots]
    np.testing.assert_allclose([view.pose[:3, 3] for view in views[1:]], places, atol=1e-6)
    np.testing.assert_allclose(views[0].intrinsics, obs["intrinsics"], rtol=1e-6)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_batch_of_another_size(make, output):
    def beside(image, view):
        return np.hstack([image, np.full_like(image, view.slot)])

    envs = wrappers.vector.TransformFrames(make(num_envs=2, output=output), beside, size=(36, 72))
    wide, plain = np.asarray(envs.reset(seed=0)[0]["rgb"]), make(num_envs=2).reset(seed=0)[0]["rgb"]
    assert wide in envs.observation_space["rgb"]
    assert np.array_equal(wide[:, :, :36], plain)
    assert wide[:, :, 36:].mean(axis=(1, 2, 3)).tolist() == [0, 1]


@pytest.mark.parametrize("f", [lambda i, v: i / 2, lambda i, v: i[::2], lambda i, v: None])
def test_a_wrong_image_says_what_would_do(make, f):
    with pytest.raises(ScoutError, match=r"uint8 with the shape \(36, 36, 3\)"):
        wrappers.TransformFrames(make(), f).reset(seed=0)


def test_blackening_only_the_observation_under_chat_fails_clearly(make):
    def blacken(obs):
        return obs | {"rgb": 0 * obs["rgb"]}

    env = wrappers.Chat(gym.wrappers.TransformObservation(make(action_mode="calls"), blacken, None))
    env.reset(seed=0)
    with pytest.raises(ScoutError, match="TransformFrames"):
        env.step(TWO_FRAMES)
