"""What goes to a provider through the real SDKs, and what is recorded of it."""

import hashlib
import json
from io import BytesIO

import pytest
from PIL import Image
from support.providers import Failure, Provider, Reply
from support.script import SCENES, TURNS, play, true_metrics

import scout_env

FINISH = Reply([("finish_mapping", {})])


def as_jpeg(path):
    file = BytesIO()
    with Image.open(path) as frame:
        frame.save(file, "JPEG", quality=82)
    return file.getvalue()


def turns_in(folder):
    return [json.loads(line) for line in (folder / "turns.jsonl").read_text().splitlines()]


def test_a_whole_episode_scores_as_the_plain_env_and_sends_each_frame_once(run, api, tmp_path):
    with Provider(play) as provider:
        scores = run(provider, api, {"price": (1, 10)})
    assert (provider.refused, provider.count) == ([], TURNS)
    assert scores.finished.macro == true_metrics()
    last, episode = provider.requests[-1], tmp_path / "run" / SCENES[0]
    assert last.images == [as_jpeg(path) for path in sorted(episode.glob("frame_*.png"))]
    assert len(last.images) == 4
    assert tuple(last.tools) == scout_env.TOOLS
    assert max(map(len, last.texts + last.results)) < 1000  # No image has gone as text.
    assert last.texts[-1] == "Turns left: 96. Images left: 96."
    assert (scores.usage.input_tokens, scores.usage.output_tokens) == (5000, 500)
    assert scores.usage.cost_usd == pytest.approx(0.01)
    assert turns_in(episode)[2]["memo"]["text"] == "Turn 2."


def test_a_resumed_request_equals_the_one_that_would_have_been_sent(run, api):
    with Provider(play) as unbroken:
        run(unbroken, api, out="unbroken")
    with Provider(lambda r: Failure("server") if r.turn == 3 else play(r)) as failing:
        assert run(failing, api, {"retries": 0}).open == {SCENES[0]: "provider_error"}
    with Provider(play) as mended:
        assert run(mended, api).finished.macro == true_metrics()
    assert [r.body for r in mended.requests] == [r.body for r in unbroken.requests[3:]]


def test_a_resumed_request_has_the_saved_frames_and_survives_a_lost_one(run, tmp_path):
    with Provider(lambda r: Failure("server") if r.turn == 3 else play(r)) as failing:
        run(failing, vlm={"retries": 0})
    episode = tmp_path / "run" / SCENES[0]
    Image.new("RGB", (48, 48), "red").save(episode / "frame_0001.png")  # As if from another CPU.
    (episode / "frame_0002.png").unlink()
    with Provider(play) as mended:
        run(mended)
    assert mended.requests[0].images[1] == as_jpeg(episode / "frame_0001.png")
    assert mended.requests[0].images[2] == failing.requests[-1].images[2]
    assert (episode / "frame_0002.png").exists()


@pytest.mark.parametrize("broken", ['{"forward": 0.5, "ri', "[1, 2]", '{"forward": NaN}'])
def test_malformed_arguments_are_a_tool_error_and_poison_no_later_turn(run, api, broken):
    with Provider(lambda r: FINISH if r.turn else Reply([("move_camera", broken)])) as provider:
        assert run(provider, api).end_reasons == {SCENES[0]: "finished"}
    assert "move_camera takes" in provider.requests[1].results[0]


def test_calls_count_whatever_the_finish_reason(run, api):
    with Provider(lambda _: Reply(FINISH.calls, stop="stop")) as provider:
        assert run(provider, api).end_reasons == {SCENES[0]: "finished"}


def test_the_record_has_the_settings_that_were_really_sent(run, api, tmp_path):
    with Provider(lambda _: FINISH) as provider:
        run(provider, api, {"effort": "xhigh", "settings": {"max_tokens": 12_345}})
    sent = turns_in(tmp_path / "run" / SCENES[0])[0]["memo"]["sent"]
    assert sent.items() <= provider.requests[0].body.items()
    assert "12345" in json.dumps(sent)
    assert ("HIGH" if api == "google" else "xhigh") in json.dumps(sent)


@pytest.mark.parametrize("cache", [True, False])
def test_anthropics_prompt_cache_and_output_limit(run, cache):
    with Provider(lambda _: FINISH) as provider:
        run(provider, vlm={"cache": cache})
    body = provider.requests[0].body
    assert ("cache_control" in json.dumps(body), body["max_tokens"]) == (cache, 16_384)


def budget_and_cap(body):
    if config := body.get("generationConfig"):
        return config["thinkingConfig"]["thinking_budget"], config["maxOutputTokens"]
    return body["thinking"]["budget_tokens"], body["max_tokens"]


@pytest.mark.filterwarnings("ignore:Model .* is deprecated")
@pytest.mark.parametrize(
    ("model", "effort", "settings", "expected"),
    [
        ("anthropic:qwen3.8-max", "xhigh", {}, (12_288, 16_384)),
        ("anthropic:qwen3.8-max", "high", {}, (12_288, 16_384)),
        ("anthropic:qwen3.8-max", "medium", {}, (10_000, 16_384)),
        ("anthropic:qwen3.8-max", "xhigh", {"max_tokens": 40_000}, (32_768, 40_000)),
        ("anthropic:qwen3.8-max", "low", {"max_tokens": 1_500}, (1_024, 1_500)),
        ("google:gemini-2.5-flash", "high", {}, (12_288, 16_384)),
        ("google:gemini-2.5-flash", "medium", {"max_tokens": 4_000}, (2_000, 4_000)),
    ],
)
def test_the_cap_holds_the_thinking_budget(run, tmp_path, model, effort, settings, expected):
    with Provider(lambda r: FINISH if r.turn else play(r)) as provider:
        run(provider, model.partition(":")[0], {"effort": effort, "settings": settings}, model)
    assert [budget_and_cap(request.body) for request in provider.requests] == [expected] * 2
    assert budget_and_cap(turns_in(tmp_path / "run" / SCENES[0])[0]["memo"]["sent"]) == expected


@pytest.mark.filterwarnings("ignore:Model .* is deprecated")
@pytest.mark.parametrize(
    "model", ["anthropic:qwen3.8-max", "anthropic:claude-haiku-4-5", "google:gemini-2.5-flash"]
)
def test_a_cap_that_holds_no_budget_sends_nothing(run, model):
    vlm = {"effort": "low", "settings": {"max_tokens": 500}}
    with Provider(play) as provider, pytest.raises(scout_env.ScoutError, match="is 500, which"):
        run(provider, model.partition(":")[0], vlm, model)
    assert provider.count == 0


def test_only_the_last_images_are_kept(run, tmp_path):
    with Provider(play) as provider:
        scores = run(provider, "openai-chat", {"keep_images": 2})
    frames = sorted((tmp_path / "run" / SCENES[0]).glob("frame_*.png"))
    assert provider.requests[-1].images == list(map(as_jpeg, frames[-2:]))
    assert scores.finished.macro == true_metrics()
    recorded = json.loads((tmp_path / "run/run.json").read_text())["agent_settings"]
    assert (recorded["keep_images"], recorded["marks"]) == (2, "pixels")


def test_the_users_files_are_sent_and_hashed_and_an_edit_is_refused(run, tmp_path):
    prompt, tools = tmp_path / "task_prompt.txt", tmp_path / "tool_definitions.json"
    prompt.write_text("Find {all} of them.\n")
    function = {"name": "capture_image", "description": "Snap.", "parameters": {"type": "object"}}
    tools.write_text(json.dumps([{"type": "function", "function": function}]))
    files = {"prompt_file": prompt, "tools_file": tools}
    with Provider(lambda _: FINISH) as provider:
        run(provider, vlm=files)
        recorded = json.loads((tmp_path / "run/run.json").read_text())["agent_settings"]
        assert recorded["prompt_sha256"] == hashlib.sha256(prompt.read_bytes()).hexdigest()
        assert recorded["tools_sha256"] == hashlib.sha256(tools.read_bytes()).hexdigest()
        prompt.write_bytes(b"\xef\xbb\xbfFind {all} of them.\r\n")  # The same, from Windows.
        run(provider, vlm=files)
        prompt.write_text("Find some of them.\n")
        with pytest.raises(scout_env.ScoutError, match="prompt_sha256"):
            run(provider, vlm=files)
    (request,) = provider.requests
    assert (request.system, request.tools["capture_image"]) == ("Find {all} of them.\n", "Snap.")
    assert len(request.tools) == 10


def test_the_reference_preset_urges_a_silent_model_on_twice(run, api):
    with Provider(lambda _: Reply(text="Hm.")) as provider:
        assert run(provider, api, protocol="reference").end_reasons == {SCENES[0]: "no_tool_call"}
    assert (provider.count, provider.refused) == (3, [])
    assert "You called no tool" in provider.requests[-1].texts[-1]
