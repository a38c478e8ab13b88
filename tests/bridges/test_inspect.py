"""The Inspect task, by its registered name, through Inspect's own command and provider."""

import json
import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
from support.extras import require
from support.providers import KEY_ENV, Provider
from support.script import SCENES, SMALL, TURNS, play, true_metrics


def test_the_scripted_play_scores_the_same(tmp_path):
    require("inspect_ai")
    require("anthropic")
    arguments = [
        word for item in (SMALL | {"limit": 2}).items() for word in ("-T", "{}={}".format(*item))
    ]
    with Provider(play) as provider:
        done = subprocess.run(
            [
                *(Path(sys.executable).with_name("inspect"), "eval", "scout_env/spatial_scout"),
                *("--model", "anthropic/claude-opus-4-7"),
                *("--model-base-url", provider.base_url("anthropic")),
                *("--log-format", "json", "--display", "plain", "--max-retries", "0", *arguments),
            ],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | KEY_ENV | {"XDG_DATA_HOME": str(tmp_path)},
        )
    assert (done.returncode, len(provider.requests)) == (0, 2 * TURNS), done
    assert all("count_tokens" in why for why in provider.refused)  # Inspect does without it.
    (log,) = (json.loads(path.read_text()) for path in tmp_path.glob("logs/*.json"))
    scores = {sample["id"]: sample["scores"]["eight_metrics"]["value"] for sample in log["samples"]}
    assert scores == {scene: true_metrics(scene) | {"finished": 1} for scene in SCENES[:2]}
    assert len(provider.requests[-1].images) == 4


def test_each_epoch_has_the_start_of_that_repeat(tmp_path, monkeypatch):
    inspect_ai = require("inspect_ai")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from scout_env.bridges.inspect import spatial_scout

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    silence = ModelOutput.from_content("mockllm/model", "Done.")
    silence.usage = ModelUsage()  # Or Inspect would fetch a tokenizer, to count.
    model = get_model("mockllm/model", custom_outputs=[silence] * 2)
    task = {"scenes": "train_1", "random_start": True, **SMALL}
    (log,) = inspect_ai.eval(
        spatial_scout(**task), model=model, epochs=2, log_dir=str(tmp_path), display="none"
    )
    with gym.make("scout_env:SpatialScout-v0", **task) as env:
        radii = [f"within {env.reset(seed=seed)[0]['radius'][0]:.3f} m" for seed in (0, 1)]
    told = [[radius in sample.messages[1].text for radius in radii] for sample in log.samples]
    assert told == [[True, False], [False, True]]


def test_an_extra_tool_is_offered_and_its_image_is_shown(tmp_path, monkeypatch):
    inspect_ai = require("inspect_ai")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from scout_env.bridges.inspect import spatial_scout

    def reply(messages, tools, *_):
        offered.append(tools[-1])
        mark = {"frame": "frame_0000.png", "pixel_xy": [1, 1]}
        call = ("crop", mark) if len(offered) == 1 else ("finish_mapping", {})
        output = ModelOutput.for_tool_call("mockllm/model", *call)
        output.usage = ModelUsage()
        return output

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    offered, task = [], spatial_scout(limit=1, extra_tools="support.tools:crop", **SMALL)
    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = inspect_ai.eval(task, model=model, log_dir=str(tmp_path), display="none")
    assert list(offered[0].parameters.properties) == ["frame", "pixel_xy"]
    result, user = log.samples[0].messages[3:5]
    assert json.loads(result.text)["crop"] == "tool_0000_0.png"
    assert [part.type for part in user.content].count("image") == 1
    assert "extra_tools=crop" in log.eval.metadata["variants"]
