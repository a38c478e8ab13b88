"""The TRL bridge in the real `GRPOTrainer`, with a tiny random model."""

import json
import re
import runpy
import sys
from functools import partial
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Literal

import numpy as np
import pytest
from huggingface_hub import constants
from PIL import Image
from support.extras import require

import scout_env
from scout_env.bridges.narrated import HAS_ENDED
from scout_env.bridges.trl import CHAT_TEMPLATE_KWARGS, ScoutEnvironment, make_dataset
from scout_env.chat.narrator import Jpeg
from scout_env.envs.single import ScoutEnv
from scout_env.errors import InputError

trl = require("trl")
torch = require("torch")

pytestmark = pytest.mark.filterwarnings("ignore:You are using .environment_factory.:UserWarning")

EXAMPLE = Path(__file__).parents[2] / "examples/grpo_trl.py"
SMALL = {"target_count": 4, "image_size": 48}
# How many true centres each episode of a group submits, in each of two steps. The instance
# that maps everything in the first step maps nothing in the second, so a leftover would show.
SUBMITTED = [(4, 1), (0, 2)]


@pytest.fixture(scope="module", autouse=True)
def offline():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
            patch.setenv(name, "1")
            patch.setattr(constants, name, True)  # The variable was read on import.
        yield


@pytest.fixture(scope="module")
def model_folder(tmp_path_factory):
    from support.tiny_vlm import save_tiny_vlm

    folder = tmp_path_factory.mktemp("model")
    save_tiny_vlm(folder)
    return str(folder)


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def true_centres(scene):
    with ScoutEnv(scenes="train", **SMALL) as env:
        env.reset(options={"scene": scene})
        objects = env.privileged.ground_truth()["objects"]
    return [{"id": each["id"], "xyz_m": each["xyz_m"]} for each in objects]


def play_plainly(scene, count):
    """An episode's calls, and the frames and the score that they get without TRL."""
    calls = [
        call("move_camera", forward=0.1 * count, right=0.3, up=0.0),
        call("capture_image"),
        call("submit_positions", predictions=true_centres(scene)[:count]),
        call("finish_mapping"),
    ]
    with ScoutEnv(scenes="train", **SMALL) as env:
        first = env.reset(options={"scene": scene})[0]["rgb"].copy()
        obs, score, *_ = env.step(calls)
    return SimpleNamespace(calls=calls, frames=[first, obs["rgb"]], score=score)


def script_generation(trainer, replies):
    """Each `generate` answers with the next of `replies`, a text for each episode."""
    tokenizer, replies = trainer.processing_class.tokenizer, iter(replies)
    asked = []

    def generate(input_ids, pixel_values, **_):
        asked.append(SimpleNamespace(texts=tokenizer.batch_decode(input_ids), pixels=pixel_values))
        texts = [text + tokenizer.eos_token for text in next(replies)]
        new = tokenizer(texts, padding=True, padding_side="right", return_tensors="pt")
        return torch.cat([input_ids, new["input_ids"]], dim=1)

    trainer.model.generate = generate
    return asked


def as_replies(group):
    turns = zip(*(episode.calls for episode in group), strict=True)
    replies = [[f"<tool_call>\n{json.dumps(c)}\n</tool_call>" for c in turn] for turn in turns]
    return [*replies, ["Done."] * len(group)]


@pytest.fixture(scope="module")
def run(model_folder, tmp_path_factory):
    """Two scripted steps of training, with what the model was shown in each."""
    dataset = make_dataset(len(SUBMITTED))
    trainer = trl.GRPOTrainer(
        model=model_folder,
        args=trl.GRPOConfig(
            output_dir=tmp_path_factory.mktemp("run"),
            num_train_epochs=1,
            num_generations=2,
            per_device_train_batch_size=2,
            max_completion_length=4096,
            chat_template_kwargs=CHAT_TEMPLATE_KWARGS,
            shuffle_dataset=False,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
            use_cpu=True,
            bf16=False,
        ),
        train_dataset=dataset,
        environment_factory=partial(ScoutEnvironment, **SMALL),
    )
    groups = [
        [play_plainly(scene, count) for count in counts]
        for scene, counts in zip(dataset["scene"], SUBMITTED, strict=True)
    ]
    asked = script_generation(trainer, [reply for group in groups for reply in as_replies(group)])
    learnt_from = []
    trainer.model.model.vision_tower.register_forward_pre_hook(
        lambda _, inputs: learnt_from.append(inputs[0])
    )
    trainer.train()
    turns = len(asked) // len(groups)
    steps = [
        SimpleNamespace(
            group=group,
            asked=asked[at * turns : (at + 1) * turns],
            learnt_from=learnt_from[at],
            log=trainer.state.log_history[at],
        )
        for at, group in enumerate(groups)
    ]
    return SimpleNamespace(trainer=trainer, steps=steps)


def as_pixels(run, frames):
    images = [Image.open(BytesIO(Jpeg.of(frame).data)) for frame in frames]
    return run.trainer.processing_class.image_processor(images, return_tensors="pt")["pixel_values"]


def test_the_trainer_offers_the_ten_tools_with_their_arguments(run):
    prompt = run.steps[0].asked[0].texts[0]
    lines = re.search(r"<tools>\n(.*?)\n</tools>", prompt, re.DOTALL)[1].splitlines()
    offered = [json.loads(line)["function"] for line in lines]
    assert len(offered) == 10
    assert {tool["name"] for tool in offered} == set(scout_env.TOOLS)

    def arguments(tools):
        schemas = {tool["name"]: tool["parameters"] for tool in tools}
        return {
            name: ({key: v["type"] for key, v in s["properties"].items()}, s.get("required", []))
            for name, s in schemas.items()
        }

    assert arguments(offered) == arguments(scout_env.tool_schemas())


def test_a_group_starts_from_one_scenes_first_frame(run):
    for step in run.steps:
        first = step.asked[0]
        assert first.texts[0] == first.texts[1]
        assert torch.equal(first.pixels, as_pixels(run, [each.frames[0] for each in step.group]))
    assert not torch.equal(*(step.asked[0].pixels for step in run.steps))


def test_both_frames_reach_generation_and_the_loss(run):
    for step in run.steps:
        frames = as_pixels(run, [frame for each in step.group for frame in each.frames])
        assert len(frames.unique(dim=0)) == 3  # One start, and a capture for each episode.
        assert torch.equal(step.asked[-1].pixels, frames)
        # The trainer shuffles the episodes before it learns from them.
        assert torch.equal(step.learnt_from.unique(dim=0), frames.unique(dim=0))
        assert step.log["grad_norm"] > 0


def test_the_reward_is_the_plain_envs_score(run):
    for step, counts in zip(run.steps, SUBMITTED, strict=True):
        scores = [each.score for each in step.group]
        assert scores == pytest.approx([count / 4 for count in counts])
        assert step.log["reward"] == pytest.approx(np.mean(scores))
        assert step.log["reward_std"] == pytest.approx(np.std(scores, ddof=1))
        assert step.log["tools/failure_frequency"] == 0


def test_a_reused_instance_starts_clean(run):
    assert run.trainer.environments[0].get_reward() == 0
    first, second = (step.asked[-1].texts[0] for step in run.steps)
    assert HAS_ENDED not in second
    counters = re.compile(r"frame_\d+\.png:|Turns left: \d+\. Images left: \d+")
    assert "frame_0001.png:" in counters.findall(second)
    assert counters.findall(second) == counters.findall(first)


def test_the_model_is_told_that_a_reply_without_a_call_is_the_end(run):
    assert "A reply with no tool call ends the episode." in run.steps[0].asked[0].texts[0]


def test_calls_after_the_end_get_an_error_and_earn_nothing():
    scene = make_dataset(1)[0]["scene"]
    centres, environment = true_centres(scene), ScoutEnvironment(**SMALL)
    environment.reset(scene=scene)
    environment.submit_positions(centres[:1])
    (last,) = environment.finish_mapping()
    assert not re.search(r"iou|0\.25|error", last["text"], re.IGNORECASE)
    late = [environment.capture_image, environment.finish_mapping]
    for tool in [partial(environment.submit_positions, centres), *late]:
        (block,) = tool()
        assert json.loads(block["text"]) == {"error": HAS_ENDED}
    assert environment.get_reward() == pytest.approx(0.25)


def test_the_example_trains_and_saves_a_model(model_folder, tmp_path, monkeypatch):
    tiny = ["--homes", "1", "--group", "2", "--tokens", "8", "--cpu", "--out", str(tmp_path)]
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), model_folder, *tiny])
    # In this process, which has already paid for the imports.
    trainer = runpy.run_path(str(EXAMPLE), run_name="__main__")["trainer"]
    assert trainer.state.global_step == 1
    assert trainer.args.chat_template_kwargs == CHAT_TEMPLATE_KWARGS
    assert trainer.state.log_history[-1]["rewards/ScoutEnvironment/mean"] == 0
    assert (tmp_path / "model.safetensors").is_file()


def test_the_trainer_offers_only_the_tools_that_the_env_has(model_folder, tmp_path):
    tools = ["capture_image", "submit_positions"]
    trainer = trl.GRPOTrainer(
        model=model_folder,
        args=trl.GRPOConfig(tmp_path, use_cpu=True, bf16=False, report_to="none"),
        train_dataset=make_dataset(1),
        environment_factory=partial(ScoutEnvironment, tools=tools, **SMALL),
    )
    assert sorted(tool.__name__ for tool in trainer.tools) == tools
    assert "triangulate" not in " ".join(tool.__doc__ for tool in trainer.tools)
    env = ScoutEnvironment(tools=tools, **SMALL)
    env.reset("train_0")
    assert "frame_0001.png" in env.capture_image()[0]["text"]


def test_the_tools_tell_of_a_solid_camera():
    free, solid = (ScoutEnvironment(camera=camera, **SMALL) for camera in ("free", "solid"))
    assert "passes through walls" in free.move_camera.__doc__
    assert "passes through walls" not in solid.move_camera.__doc__
    assert "stops short" in solid.set_camera_position.__doc__


def small_trainer(model_folder, out, tokens=4096, template=None, **env):
    processor = require("transformers").AutoProcessor.from_pretrained(model_folder)
    processor.chat_template = template or processor.chat_template
    settings = {"num_generations": 2, "per_device_train_batch_size": 2, "max_steps": 1}
    settings |= {"logging_steps": 1, "save_strategy": "no", "report_to": "none", "use_cpu": True}
    settings |= {"max_completion_length": tokens, "chat_template_kwargs": CHAT_TEMPLATE_KWARGS}
    return trl.GRPOTrainer(
        model=model_folder,
        processing_class=processor,
        args=trl.GRPOConfig(out, bf16=False, **settings),
        train_dataset=make_dataset(1),
        environment_factory=partial(ScoutEnvironment, **SMALL, **env),
    )


def as_reply(*calls, prose=""):
    return prose + "\n".join(f"<tool_call>\n{json.dumps(each)}\n</tool_call>" for each in calls)


def test_calls_that_the_trainer_rolls_back_earn_nothing(model_folder, tmp_path):
    trainer = small_trainer(model_folder, tmp_path, tokens=1500)
    first, *others = (call("submit_positions", predictions=[p]) for p in true_centres("train_0"))
    # The second episode's last calls fit, and their results do not.
    last = [as_reply(others[0]), as_reply(*others, prose="Hm. " * 100)]
    script_generation(trainer, [[as_reply(first)] * 2, last, ["Done."]])
    trainer.train()
    assert [each.get_reward() for each in trainer.environments] == pytest.approx([0.5, 1])
    assert trainer.state.log_history[0]["reward"] == pytest.approx((0.5 + 0.25) / 2)


def swatch(shade: Literal["dark", "light"], size: tuple[int, int], note: str | None = None):
    """Paints a swatch.

    Args:
        shade: Its shade.
    """
    return note, Image.new("RGB", size, {"dark": "black"}[shade])


def test_an_extra_tool_is_offered_and_its_image_is_shown(model_folder, tmp_path):
    trainer = small_trainer(model_folder, tmp_path, extra_tools=[swatch])
    reply = as_reply(call("swatch", shade="dark", size=[40, 40], note="Here."))
    asked = script_generation(trainer, [[reply] * 2, ["Done."] * 2])
    trainer.train()
    first, second = asked
    (line,) = (line for line in first.texts[0].splitlines() if '"name": "swatch"' in line)
    offered = json.loads(line)["function"]
    assert offered["description"] == "Paints a swatch."
    assert offered["parameters"]["required"] == ["shade", "size"]
    assert offered["parameters"]["properties"]["shade"]["enum"] == ["dark", "light"]
    assert offered["parameters"]["properties"]["size"]["items"] == {"type": "integer"}
    assert '["Here.","tool_0000_0.png"]' in second.texts[0]
    assert (len(first.pixels), len(second.pixels)) == (2, 4)


def test_a_bug_in_an_extra_tool_stops_the_training(model_folder, tmp_path):
    trainer = small_trainer(model_folder, tmp_path, extra_tools=[swatch])
    reply = as_reply(call("swatch", shade="light", size=[40, 40]))
    script_generation(trainer, [[reply] * 2, ["Done."] * 2])
    with pytest.raises(KeyError, match="light") as raised:
        trainer.train()
    assert raised.traceback[-1].name == "swatch"


def test_a_template_that_drops_a_tools_images_is_refused_at_set_up(model_folder, tmp_path):
    template = (files("trl") / "chat_templates/gemma4.jinja").read_text()
    with pytest.raises(InputError, match=r"drops images in tool messages.*TextEnv"):
        small_trainer(model_folder, tmp_path, template=template)
