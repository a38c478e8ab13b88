"""The text env, in skyrl-gym too, and the whole loop on a tiny model."""

import filecmp
import json
import re
import subprocess
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import gymnasium as gym
import pytest
from support.extras import needs, require
from support.pretrained import SMOLVLM, needs_model

import scout_env
from scout_env.agents.teacher import TeacherAgent
from scout_env.bridges.templates import check_template
from scout_env.bridges.text import TextEnv
from scout_env.bridges.trl import ScoutEnvironment
from scout_env.chat.compact import narrator_for
from scout_env.chat.options import ChatOptions
from scout_env.chat.retelling import retell
from scout_env.chat.text_calls import write_text
from scout_env.errors import InputError
from scout_env.extra_tools import detect_objects
from scout_env.records.reader import read_run
from scout_env.wrappers import Chat

EXAMPLE = Path(__file__).parents[2] / "examples/teach_smolvlm.py"


@pytest.fixture
def replies(lessons):
    turns = map(json.loads, (lessons / "train_1/turns.jsonl").read_text().splitlines())
    return [write_text(turn["memo"]["text"], turn["calls"]) for turn in turns]


@pytest.fixture
def score(lessons):
    return pytest.approx(scout_env.score_run(lessons).episodes["train_1"]["all_mean_iou"], abs=1e-6)


def test_skyrl_has_the_conversation_and_the_score_of_an_evaluation(replies, score, task):
    skyrl_gym = require("skyrl_gym")
    config = require("omegaconf").DictConfig(task | {"compact": True})
    skyrl_gym.register("scout", "scout_env.bridges.skyrl:ScoutTextEnv")
    try:
        row = {"scene": "train_1", "max_turns": 30}
        with skyrl_gym.make("scout", env_config=config, extras=row) as env:
            history, _ = env.init([{"role": "user", "content": "Unused."}])
            steps = [env.step(reply) for reply in replies]
            assert env.aggregate_metrics([env.get_metrics()])["all_mean_iou"] == score
        with pytest.raises(InputError, match="seed"):
            skyrl_gym.make("scout", env_config=config, extras={})
    finally:
        skyrl_gym.envs.registration.deregister("scout")
    assert [step["done"] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert sum(step["reward"] for step in steps) == score
    for reply, step in zip(replies, steps, strict=True):
        history += [{"role": "assistant", "content": reply}, *step["observations"]]

    env = gym.make("SpatialScout-v0", max_turns=30, **task)
    with Chat(env, tool_format="text", compact=True) as env:
        env.reset(options={"scene": "train_1"})
        assert history == [env.step(reply)[0] for reply in replies][-1][:-1]


def test_the_text_env_gives_pictures_dense_rewards_and_a_record(replies, score, task, tmp_path):
    env = TextEnv(images="pil", dense=True, out=tmp_path / "run", **task)
    assert env.reset(scene="train_1")[1]["content"][-1]["image"].size == (384, 384)
    rewards = [env.step(reply)["reward"] for reply in replies]
    env.close()
    assert sum(rewards) == score
    assert any(rewards[:-1])
    assert scout_env.score_run(tmp_path / "run").finished.macro["all_mean_iou"] == score


@needs("transformers")
@pytest.mark.parametrize("options", [{}, {"marks": "0-1000", "compact": True}], ids=str)
def test_trl_reads_the_tool_texts_of_an_evaluation(options):
    from transformers.utils import get_json_schema

    task = {"camera": "solid", "image_size": 48}
    bridge, chat = (
        ScoutEnvironment(**task, **options),
        Chat(gym.make("SpatialScout-v0", **task), **options),
    )
    for ours in (tool["function"] for tool in chat.tools):
        read = get_json_schema(getattr(bridge, ours["name"]))["function"]
        assert read["description"] == ours["description"]
        for part in json.dumps(ours["parameters"]).split('"description": "')[1:]:
            assert part.partition('"')[0] in json.dumps(read["parameters"])


def test_trl_takes_the_choices_of_reward():
    def reward(finish, **choices):
        env = ScoutEnvironment(target_count=1, image_size=48, **choices)
        env.reset("train_0")
        (target,) = env._env.privileged.ground_truth()["objects"]
        x, y, z = target["xyz_m"]
        env.submit_positions([{"id": target["id"], "xyz_m": [x, y + 0.3, z]}])
        if finish:
            env.finish_mapping()
        return env.get_reward()

    assert reward(False, measure="distance", half_value_m=0.3) == pytest.approx(0.5)
    assert reward(False, measure="distance", require_finish=True) == 0
    assert reward(True, measure="distance", require_finish=True) == pytest.approx(2**-1.5)


@needs("trl")
@needs("pydantic_ai")
@needs_model(SMOLVLM)
def test_the_whole_loop_runs_on_a_tiny_model(tmp_path):
    import transformers as hf

    config = hf.AutoConfig.from_pretrained(SMOLVLM)
    tiny = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config.vision_config.update(tiny)
    config.text_config.update(tiny | {"num_key_value_heads": 1, "head_dim": 16})
    hf.AutoModelForImageTextToText.from_config(config).save_pretrained(model := tmp_path / "tiny")
    hf.AutoProcessor.from_pretrained(SMOLVLM, do_image_splitting=False).save_pretrained(model)

    flags = ["--model", model, "--out", tmp_path, "--episodes", 3, "--homes", 1, "--tokens", 4]
    done = subprocess.run(
        [sys.executable, EXAMPLE, *map(str, flags)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "after: 0 of 0 calls ran; 0 of 1 episodes finished" in done.stdout
    before, after = (tmp_path / f"model_{name}/model.safetensors" for name in ("before", "after"))
    assert not filecmp.cmp(before, after, shallow=False)
    assert scout_env.score_run(tmp_path / "before").usage.input_tokens > 300


@needs("trl")
@pytest.mark.parametrize(
    ("template", "native_fault"),
    [("qwen3_vl", None), ("qwen2_5_vl", "drops the tools, the calls"), ("gemma3", "refuses")],
)
def test_a_template_that_loses_native_calls_is_refused_and_takes_text(template, native_fault):
    from support.tiny_vlm import tiny_processor

    processor, capture = tiny_processor(template), {"name": "capture_image", "arguments": {}}
    for tool_format, reply in ("text", write_text("", [capture])), ("native", [capture]):
        chat = chat_on_a_small_env(tool_format=tool_format)
        chat.reset(seed=0)
        is_refused = tool_format == "native" and native_fault
        refusal = pytest.raises(InputError, match=f"{native_fault}.*--tool-format text")
        with refusal if is_refused else nullcontext():
            check_template(processor, chat.step(reply)[0], chat.tools)


@pytest.mark.parametrize("marks", ["pixels", "0-1000"])
def test_the_detecting_lesson_has_only_numbers_that_the_student_was_shown(tmp_path, marks):
    task = {"target_count": 3, "scenery": True, "extra_tools": [detect_objects]}
    scores = scout_env.evaluate(
        partial(TeacherAgent, marks), out=tmp_path, limit=2, **task, scenes="train"
    )
    assert scores.finished.macro["all_mean_iou"] > 0.1
    run = read_run(tmp_path)
    narrator = narrator_for(run.rules, ChatOptions(marks=marks, compact=True, tool_format="text"))
    for episode in run.episodes:
        *_, detected, paired, points, submitted = retell(episode, narrator, {})
        for told, reply in (detected, paired), (points, submitted):
            copied = re.findall(r"\[[-\d.,]+\]", reply["content"])
            assert copied
            assert all(numbers in told["content"][0] for numbers in copied)


def chat_on_a_small_env(**chat):
    return Chat(gym.make("SpatialScout-v0", image_size=16), **chat)


@pytest.mark.parametrize("make", [chat_on_a_small_env, TextEnv, ScoutEnvironment])
def test_each_chat_keyword_reaches_the_options_and_a_mistyped_one_is_named(make, tmp_path):
    (empty := tmp_path / "empty").touch()
    wrong = {"prompt_file": empty, "tools_file": empty, "marks": "cm", "compact": "yes"}
    for name, value in wrong.items():
        with pytest.raises(InputError, match=f"is empty|{name} is"):
            make(**{name: value})
    with pytest.raises(TypeError, match="unexpected keyword argument 'compct'"):
        make(compct=True)
