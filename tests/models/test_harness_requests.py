"""With `harness`, whole request bodies against ones written out from the harness's source.

The stand-in has the harness's structure and none of its words.
"""

import base64
import json
import pickle

import pytest
from support.providers import MODELS, Failure, Provider, Reply
from support.providers.exchange import signature, thought
from support.script import SCENES, SMALL, SMALL_FLAGS
from typer.testing import CliRunner

import scout_env
from scout_env.cli import app
from scout_env.records.resuming import OnChange
from scout_env.runner.evaluate import dry_run
from scout_env.runner.specs import RunSpec
from scout_env.task.rules import Rules

ROOM = """
raise SystemExit("This file must not be run.")

def mapping_prompt():
    return ("Find {them}" " all.")

def unfinished_mapping_prompt(room):
    return (f"Only {len(room.predictions)} of {len(room.items)}. " "Go {on}.")

def run_agent(room):
    messages = [{"role": "system", "content": "Be chatty."}, {"role": "user", "content": prompt}]
"""
LOOP = """
def run_agent_NAME(room):
    OPENING
    for turn in range(max_turns):
        if turn == max_turns - 11:
            history.append(TEXT("Ten left."))
        if turn == max_turns - 4:
            history.append(TEXT("Three left."))
"""
LOOPS = {
    "responses": 'items = [{"role": "developer", "content": "Be responsive."}]',
    "anthropic": 'system = "Be kind."',
    "gemini": 'system = "Be twins."',
}
IMAGES = """
SYSTEM_PROMPT = "Not this one."

def image_message(path):
    return {"role": "user", "content": [{"type": "text", "text": f"See {path.name}."}, {}]}
"""
SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}
TOOLS = [
    {"name": name, "description": f"Do {name}.", "parameters": SCHEMA} for name in scout_env.TOOLS
]
FINISH = Reply([("finish_mapping", {})])
LOOK = Reply([("capture_image", {}), ("fly_away", {})], "Hm.")
TASK = "Find {them} all."


@pytest.fixture
def harness(tmp_path):
    room = ROOM
    for name, opening in LOOPS.items():
        loop = LOOP.replace("NAME", name).replace("OPENING", opening)
        left, right = ('"parts": [{"text": ', "}]") if name == "gemini" else ('"content": ', "")
        room += loop.replace("TEXT(", '{"role": "user", ' + left).replace('"))', f'"{right}}})')
    files = {
        "spatialscout/benchmark/room.py": room,
        "spatialscout/agent/harness.py": IMAGES,
        "docs/tool_definitions.json": json.dumps(
            [{"type": "function", "function": t} for t in TOOLS]
        ),
    }
    for name, text in files.items():
        (path := tmp_path / "harness" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "harness"


def serving(*replies):
    return Provider(lambda request: [*replies, FINISH][request.turn], validated=True)


def responses_body(model, images, results):
    def frame(n):
        url = f"data:image/jpeg;base64,{images[n]}"
        picture = {"type": "input_image", "image_url": url, "detail": "auto"}
        caption = {"type": "input_text", "text": f"See frame_000{n}.png."}
        return {"role": "user", "content": [caption, picture]}

    summary = [{"type": "summary_text", "text": thought(0)}]
    text = [{"type": "output_text", "text": "Hm.", "annotations": []}]
    done = {"status": "completed"}
    items = [
        {"role": "developer", "content": "Be responsive."},
        {"role": "user", "content": TASK},
        frame(0),
        {"type": "reasoning", "id": "rs_0", "summary": summary, "encrypted_content": signature(0)},
        {"type": "message", "id": "msg_0", "role": "assistant", "content": text} | done,
        *(
            {"type": "function_call", "id": f"fc_0_{n}", "call_id": f"call_0_{n}", "name": name}
            | {"arguments": "{}", **done}
            for n, (name, _) in enumerate(LOOK.calls)
        ),
        *(
            {"type": "function_call_output", "call_id": f"call_0_{n}", "output": json.dumps(result)}
            for n, result in enumerate(results)
        ),
        frame(1),
    ]
    tools = [{"type": "function", **tool} for tool in TOOLS]
    fields = {"tool_choice": "auto", "reasoning": {"effort": "high"}, "store": True}
    return {"model": model, "input": items, "tools": tools, **fields}


def chat_body(model, images, results):
    def frame(n):
        picture = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{images[n]}"}}
        caption = {"type": "text", "text": f"See frame_000{n}.png."}
        return {"role": "user", "content": [caption, picture]}

    calls = [
        {"id": f"call_0_{n}", "type": "function", "function": {"name": name, "arguments": "{}"}}
        for n, (name, _) in enumerate(LOOK.calls)
    ]
    messages = [
        {"role": "system", "content": "Be chatty."},
        {"role": "user", "content": TASK},
        frame(0),
        {"role": "assistant", "content": "Hm.", "tool_calls": calls},
        *(
            {"role": "tool", "tool_call_id": f"call_0_{n}", "content": json.dumps(result)}
            for n, result in enumerate(results)
        ),
        frame(1),
    ]
    tools = [{"type": "function", "function": tool} for tool in TOOLS]
    fields = {"stream": False, "tool_choice": "auto"}
    return {"model": model, "messages": messages, "tools": tools, **fields}


def anthropic_body(model, images, results):
    def frame(n):
        source = {"type": "base64", "media_type": "image/jpeg", "data": images[n]}
        caption = {"type": "text", "text": f"See frame_000{n}.png."}
        return {"role": "user", "content": [caption, {"type": "image", "source": source}]}

    said = [
        {"type": "thinking", "thinking": thought(0), "signature": signature(0)},
        {"type": "text", "text": "Hm."},
        {"type": "tool_use", "id": "toolu_0_0", "name": "capture_image", "input": {}},
        {"type": "tool_use", "id": "toolu_0_1", "name": "fly_away", "input": {}},
    ]
    told = [
        {"type": "tool_result", "tool_use_id": f"toolu_0_{n}", "content": json.dumps(result)}
        | {"is_error": n == 1}
        for n, result in enumerate(results)
    ]
    turn = [{"role": "assistant", "content": said}, {"role": "user", "content": told}]
    return {
        "model": model,
        "max_tokens": 16384,
        "system": "Be kind.",
        "messages": [{"role": "user", "content": TASK}, frame(0), *turn, frame(1)],
        "tools": [
            {"name": t["name"], "description": t["description"], "input_schema": SCHEMA}
            for t in TOOLS
        ],
        "tool_choice": {"type": "auto"},
        "output_config": {"effort": "high"},
    }


def gemini_body(model, images, results):
    def frame(n):
        picture = {"inlineData": {"mimeType": "image/jpeg", "data": images[n]}}
        return {"role": "user", "parts": [{"text": f"See frame_000{n}.png."}, picture]}

    calls = [{"id": f"call_0_{n}", "name": name} for n, (name, _) in enumerate(LOOK.calls)]
    said = [
        {"text": thought(0), "thought": True},
        {"text": "Hm."},
        {"functionCall": calls[0] | {"args": {}}, "thoughtSignature": signature(0)},
        {"functionCall": calls[1] | {"args": {}}},
    ]
    told = [{"functionResponse": calls[n] | {"response": results[n]}} for n in (0, 1)]
    turn = [{"role": "model", "parts": said}, {"role": "user", "parts": told}]
    tools = [
        {"name": t["name"], "description": t["description"], "parametersJsonSchema": SCHEMA}
        for t in TOOLS
    ]
    thinking = {"thinkingConfig": {"thinkingLevel": "HIGH"}}
    return {
        "systemInstruction": {"parts": [{"text": "Be twins."}]},
        "contents": [{"role": "user", "parts": [{"text": TASK}]}, frame(0), *turn, frame(1)],
        "tools": [{"functionDeclarations": tools}],
        "toolConfig": {"functionCallingConfig": {"mode": "VALIDATED"}},
        "generationConfig": {"candidateCount": 1, "maxOutputTokens": 32768, **thinking},
    }


BODIES = {
    "openai": responses_body,
    "openai-chat": chat_body,
    "anthropic": anthropic_body,
    "google": gemini_body,
}
PAPERS = [
    "openai:kimi-k3",
    "openai:gpt-6-astra",
    "anthropic:qwen3.8-max",
    "anthropic:claude-opus-5-5",
]


@pytest.mark.parametrize("model", [*MODELS.values(), *PAPERS])
def test_the_whole_body(run, harness, tmp_path, model):
    api, _, name = model.partition(":")
    with serving(LOOK) as provider:
        scores = run(provider, api, {"harness": harness}, model)
    assert (scores.end_reasons, scores.usage.input_tokens) == ({SCENES[0]: "finished"}, 2000)
    last = provider.requests[1]
    images = [base64.b64encode(image).decode() for image in last.images]
    first_turn = (tmp_path / "run" / SCENES[0] / "turns.jsonl").read_text().splitlines()[0]
    assert last.body == BODIES[api](name, images, json.loads(first_turn)["results"])
    assert "anthropic-beta" not in last.headers


@pytest.mark.parametrize(
    ("model", "effort", "field", "value"),
    [
        ("openai:kimi-k3", "xhigh", "reasoning", {"effort": "xhigh"}),
        ("openai:kimi-k3", "off", "reasoning", {"effort": "none"}),
        ("anthropic:qwen3.8-max", "xhigh", "output_config", {"effort": "xhigh"}),
        ("anthropic:qwen3.8-max", "off", "output_config", None),
    ],
)
def test_the_effort_is_not_remapped(run, harness, model, effort, field, value):
    with serving() as provider:
        run(provider, model.partition(":")[0], {"harness": harness, "effort": effort}, model)
    assert provider.requests[0].body.get(field) == value


def test_urges_and_reminders(run, api, harness):
    def play(request):
        if request.turn == 1:
            target = json.loads(request.results[0])["entities"][0]["id"]
            return Reply(
                [("submit_positions", {"predictions": [{"id": target, "xyz_m": [1, 0, 0]}]})]
            )
        return Reply(text="Hm.") if request.turn in (2, 4) else Reply([("list_entities", {})])

    with Provider(play, validated=True) as provider:
        run(provider, api, {"harness": harness}, max_turns=15)
    # The fifth turn, after which ten are left, has no call, and so gets no reminder.
    three = [] if api == "openai-chat" else ["Three left."]
    assert provider.requests[-1].texts[2:] == ["Only 1 of 3. Go {on}."] * 2 + three
    assert provider.requests[11].texts[4:] == []
    assert provider.requests[12].texts[4:] == three


def test_only_gemini_has_its_reasons_dropped(run, api, harness):
    guesses = {"predictions": [{"id": "x", "xyz_m": [0, 0, 0], "reason": "A"}], "reason": "B"}
    with serving(Reply([("submit_positions", guesses)])) as provider:
        run(provider, api, {"harness": harness})
    assert ("error" not in json.loads(provider.requests[1].results[0])) == (api == "google")
    assert json.dumps(provider.requests[1].body).replace("\\", "").count('"reason"') == 2


def test_empty_and_malformed_replies_poison_no_later_turn(run, api, harness):
    replies = [FINISH, Reply([("move_camera", '{"forw')]), Reply()]
    with Provider(lambda _: replies.pop(), validated=True) as provider:
        assert run(provider, api, {"harness": harness}).end_reasons == {SCENES[0]: "finished"}


@pytest.mark.parametrize("stop", ["length", "refusal"])
def test_calls_in_a_reply_that_is_cut_short_leave_a_valid_history(run, api, harness, stop):
    replies = [FINISH, Reply(LOOK.calls, "Hm.", stop)]
    with Provider(lambda _: replies.pop(), validated=True) as provider:
        assert not run(provider, api, {"harness": harness}).open
    run_count = 0 if (api, stop) == ("google", "refusal") else 2  # Gemini's has no content.
    assert (provider.refused, len(provider.requests[1].results)) == ([], run_count)


def test_a_resume_sends_the_same_and_needs_the_same_harness(run, api, harness):
    vlm = {"harness": harness, "retries": 0}
    with serving(LOOK, Failure("server")) as failing:
        run(failing, api, vlm)
    with serving(LOOK) as mended:
        with pytest.raises(scout_env.ScoutError, match="harness_sha256"):
            run(mended, api, protocol="reference")
        images = harness / "spatialscout/agent/harness.py"
        images.write_text(IMAGES.replace("See", "Behold"))
        with pytest.raises(scout_env.ScoutError, match="harness_sha256"):
            run(mended, api, vlm)
        images.write_bytes(b"\xef\xbb\xbf" + IMAGES.replace("\n", "\r\n").encode())
        assert run(mended, api, vlm).end_reasons == {SCENES[0]: "finished"}
    assert [request.body for request in mended.requests] == [failing.requests[1].body]


def test_settings_are_merged_in(run, harness):
    settings = {"max_tokens": 99, "extra_body": {"generationConfig": {"temperature": 0}}}
    with serving() as provider:
        run(
            provider,
            "google",
            {"harness": harness, "settings": settings | {"extra_headers": {"A": "b"}}},
        )
    config = provider.requests[0].body["generationConfig"]
    assert (config["maxOutputTokens"], config["temperature"], config["candidateCount"]) == (
        99,
        0,
        1,
    )
    assert provider.requests[0].headers["a"] == "b"


def test_the_wording_travels_to_machines_that_lack_the_files(run, harness, tmp_path):
    with serving() as provider:
        sent = pickle.dumps(
            scout_env.VLM(
                MODELS["anthropic"], base_url=provider.base_url("anthropic"), harness=harness
            )
        )
        harness.rename(tmp_path / "gone")
        scout_env.evaluate(pickle.loads(sent), out=tmp_path / "run", limit=1, image_size=48)
    assert provider.requests[0].system == "Be kind."


def test_an_effort_that_the_harness_does_not_send_is_refused(run, harness):
    with serving() as provider, pytest.raises(scout_env.ScoutError, match="harness sends none"):
        run(provider, "openai-chat", {"harness": harness, "effort": "xhigh"})
    assert not provider.requests


def test_the_dry_run_has_a_capture_and_the_turn_after_it(harness, api, tmp_path):
    with serving(LOOK) as provider:
        model = scout_env.VLM(MODELS[api], base_url=provider.base_url(api), harness=harness)
        list(dry_run(RunSpec.of(model, None, 1, SMALL, ()), tmp_path / "dry", 1, OnChange.REFUSE))
    _, after = provider.requests
    assert (len(after.images), len(after.results), after.texts[-1]) == (2, 2, "See frame_0001.png.")


def test_calls_left_in_text_stop_the_run(run, harness):
    with (
        serving(Reply(text="[TOOL_CALLS]capture_image[ARGS]{}")) as provider,
        pytest.raises(scout_env.ScoutError, match="tool-call parser"),
    ):
        run(provider, "openai-chat", {"harness": harness})


def test_the_command(harness, tmp_path):
    with serving(LOOK) as provider:
        command = ["run", "--model", "anthropic:qwen3.8-max", "--effort", "xhigh", *SMALL_FLAGS]
        command += ["--harness", harness, "--limit", 1, "--out", tmp_path / "run"]
        command = list(map(str, [*command, "--base-url", provider.base_url("anthropic")]))
        trial = CliRunner().invoke(app, [*command, "--dry-run"])
        assert '"output_config": {"effort": "xhigh"}' in trial.stdout
        assert CliRunner().invoke(app, command).exit_code == 0
    recorded = json.loads((tmp_path / "run/run.json").read_text())
    assert (recorded["protocol"], recorded["notes"]["cache"]) == ("reference", False)
    assert (
        recorded["agent_settings"]["model_settings"].items() <= provider.requests[-1].body.items()
    )
    assert recorded["notes"]["harness_wording"]["reminders"]["10"] == "Ten left."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('system = "Be kind."', "system = load()", "room.py: the system prompt is not as"),
        ("def mapping_prompt", "def prompt", "the function mapping_prompt"),
        ("len(room.items)", "room.secret", "the urge"),
        ("raise SystemExit(", "raise (((", "is not Python"),
    ],
)
def test_a_changed_source_is_named(harness, old, new, message):
    room = harness / "spatialscout/benchmark/room.py"
    room.write_text(room.read_text().replace(old, new))
    with pytest.raises(scout_env.ScoutError, match=message):
        scout_env.VLM(MODELS["anthropic"], harness=harness)


def test_a_mistake_is_named(harness):
    for arguments, message in [
        ({"harness": harness / "docs"}, "top folder"),
        ({"effort": "xhigh"}, "low, medium, high"),
        ({"settings": {"temperature": 0}}, "extra_body"),
        ({"settings": {"extra_headers": {"A": 1}}}, "strings"),
        ({"prompt_file": harness / "docs/tool_definitions.json"}, "no prompt_file"),
    ]:
        with pytest.raises(scout_env.ScoutError, match=message):
            scout_env.VLM(MODELS["google"], **{"harness": harness} | arguments)
    model = scout_env.VLM(MODELS["google"], harness=harness)
    with pytest.raises(scout_env.ScoutError, match="reference"):
        model.describe(Rules("standard"))


@pytest.mark.parametrize("variant", [{"camera": "solid"}, {"tools": scout_env.TOOLS[1:]}], ids=str)
def test_a_variant_that_its_wording_would_misdescribe_is_refused(run, harness, variant):
    with serving() as provider, pytest.raises(scout_env.ScoutError, match="harness's wording"):
        run(provider, "anthropic", {"harness": harness}, **variant)
    assert not provider.requests
