"""The adapters for verl and SkyRL, in those trainers' own rollout code with a scripted model."""

import json
from pathlib import Path

import pytest
from support.extras import needs
from support.trainers import needs_trainers, run_with_trainers

from scout_env.chat.text_calls import write_text
from scout_env.envs.single import ScoutEnv

pytestmark = [needs_trainers, needs("trl"), needs("ray"), needs("skyrl_gym")]

ENV = {"image_size": 48, "compact": True, "extra_tools": ["scout_env.extra_tools:draw_map"]}
ROW = {"scene": "train_1", "target_count": 4}
END = "<|im_end|>"


@pytest.fixture(scope="module")
def replies():
    """They map one target of four, and then two more in a long last reply."""
    with ScoutEnv(image_size=48) as env:
        env.reset(options=ROW)
        objects = env.privileged.ground_truth()["objects"]
    points = [{"id": each["id"], "xyz_m": each["xyz_m"]} for each in objects]
    first, second = (
        {"name": "submit_positions", "arguments": {"predictions": some}}
        for some in (points[:1], points[1:3])
    )
    return [
        write_text("", [{"name": "capture_image"}, {"name": "draw_map"}]),
        write_text("", [first]),
        write_text("", [second, {"name": "finish_mapping"}]) + " And so on." * 100,
    ]


@pytest.fixture(scope="module")
def made(replies, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rollouts")
    plan = {"env": ENV, "row": ROW, "replies": replies, "cut_at": 1400}
    (folder / "plan.json").write_text(json.dumps(plan))
    return run_with_trainers(Path(__file__).with_name("rollouts.py"), folder)


@pytest.mark.parametrize("trainer", ["verl", "skyrl"])
def test_a_rollout_gets_the_score_and_learns_from_the_replies_alone(made, replies, trainer):
    rollout = made[trainer]
    assert rollout["reward"] == pytest.approx(0.75)
    assert rollout["metrics"]["all_mean_iou"] == pytest.approx(0.75)
    assert (rollout["metrics"]["finished"], rollout["metrics"]["cut_off"]) == (1, 0)
    assert rollout["written"] == "".join(reply + END for reply in replies)
    for told in "You fly a camera", "tool_0000_0.png, not a frame:", "1 of 4 mapped":
        assert told in rollout["whole"]


@pytest.mark.parametrize("trainer", ["verl", "skyrl"])
def test_a_rollout_that_is_cut_keeps_its_map_and_stays_in_the_metrics(made, trainer):
    rollout = made[f"{trainer}, cut"]
    assert rollout["reward"] == pytest.approx(0.25)
    assert rollout["metrics"]["all_mean_iou"] == pytest.approx(0.25)
    assert (rollout["metrics"]["finished"], rollout["metrics"]["cut_off"]) == (0, 1)


def test_verl_gets_every_image_and_log_probability(made, replies):
    assert made["verl"]["images_sent"] == [1, 3, 3]
    assert made["verl"]["images_learnt_from"] == 3
    assert made["verl"]["logprob"] == -sum(len(reply) + 1 for reply in replies)  # A token a byte.
    assert "finish_mapping" in made["verl, cut"]["written"]  # It was written, and not played.


def test_a_set_up_that_would_hide_the_frames_or_allow_one_turn_is_refused(made):
    assert "drops images in user messages" in made["verl, no images"]
    for set_up in "no images", "batched", "one turn":
        assert "generator.vision_language_generator=true" in made[f"skyrl, {set_up}"]
