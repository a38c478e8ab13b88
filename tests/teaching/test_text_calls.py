"""Calls in a reply's text, as open models write them."""

import json
import random
import sys
from contextlib import closing

import gymnasium as gym
import pytest
from support import script
from support.extras import needs
from support.providers import KEY_ENV, MODELS, Provider, Reply

import scout_env
from scout_env.bridges.text import TextEnv
from scout_env.chat.text_calls import has_calls_in_text, read_text, write_text
from scout_env.errors import InputError
from scout_env.records.resuming import OnChange
from scout_env.runner.evaluate import dry_run
from scout_env.runner.specs import RunSpec
from scout_env.wrappers import Chat, Record

TURN = {"name": "rotate_camera", "arguments": {"yaw_deg": 30, "pitch_deg": -5.5}}
LOOK = {"name": "capture_image", "arguments": {}}
A, B = json.dumps(TURN), json.dumps(LOOK)
PIECES = [
    *("<tool_call>", "</tool_call>", "<think>", "</think>", "```", "```json", "<function=", ">"),
    *("<parameter=x>", "{", "}", "[", "]", '"', "\\", ",", ":", "\n", " ", '"name"', '"arguments"'),
    *('"move_camera"', "NaN", "1e999", "9" * 5000, "\ud83d", "\0", "null", A, B, '{"name":'),
]


def block(body):
    return f"<tool_call>\n{body}\n</tool_call>"


def make_chat(**arguments):
    env = Chat(gym.make("SpatialScout-v0", **script.SMALL), **arguments)
    env.reset(seed=0)
    return env


@pytest.mark.parametrize(
    "text",
    [
        f"I turn.\n{block(A)}\n{block(B)}",
        f"{block(A)}\r\n<tool_call>{B}",
        f"<tool_call>{A}<tool_call>{B}</tool_call>",
        block(f"{A}\n{B}"),
        block(f"```json\n[{A}, {B}]\n```"),
        f"```xml\n{block(A)}{block(B)}\n```",
        f"First:\n```json\n{A}\n```\nThen:\n```\n{B}\n```",
        f'```json\n{{"mug": [1, 2, 3]}}\n```\n```JSON\n[{A},\n{B}]\n```',
        f"[{A}, {B}]",
        f"<think>Hm.</think>\n{A}\n{B}",
        f"{A}\n</tool_call><tool_call>{B}<|im_end|>",
        f"```\n{block(A)}\n```\nAnd:\n```json\n{B}\n```",
        f"<scratch_pad>{block(B)}</scratch_pad>{block(A)}{block(B)}<tool_response>{block(A)}",
        f"{block(A)}<function=capture_image></function></tool_call>",
        f"<think>Not {block(B)}</think>{block(A)}<think>```json\n{A}```</think>{block(B)}",
        f"Perhaps {block(B)}.</think>{block(A)}{block(B)}<think>{block(A)}",
        block(A.replace("arguments", "parameters")) + block(json.dumps({"function": LOOK})),
        block(
            "<function=rotate_camera>\n<parameter=yaw_deg>\n30\n</parameter>\n"
            "<parameter=pitch_deg>-5.5</parameter></function>"
        )
        + block("<function=capture_image>\n</function>"),
        block(
            "rotate_camera\n<arg_key>yaw_deg</arg_key>\n<arg_value>30</arg_value>"
            "<arg_key>pitch_deg</arg_key><arg_value>-5.5</arg_value>"
        )
        + block("capture_image"),
    ],
)
def test_every_spelling_gives_the_same_calls(text):
    assert read_text(text).calls == [TURN, LOOK]


@pytest.mark.parametrize(
    "text",
    ["", "Done.", f"<think>{block(A)}</think>", '```json\n{"name": "mug"}\n```', "```\nx = [\n```"],
)
def test_prose_holds_no_call(text):
    assert read_text(text) == (text, [])


def test_a_string_cannot_end_its_block():
    call = {"name": "submit_positions", "arguments": {"id": "</tool_call><think>```"}}
    assert read_text(write_text("So.", [call, LOOK])) == ("So.", [call, LOOK])


@pytest.mark.parametrize(
    ("broken", "told"),
    [
        (block(A[:-1]), "Expecting ',' delimiter"),
        (block(A.replace('"', "'")), "double quotes"),
        (block(""), "empty"),
        (block('{"name": "rotate_camera", "yaw_deg": 3}'), "other keys"),
        (f"```json\n{A[:-1]}\n```", "Expecting ',' delimiter"),
    ],
)
def test_a_broken_block_is_a_tool_error_and_the_rest_runs(broken, told):
    with make_chat(tool_format="text") as env:
        messages, _, ended, _, info = env.step(broken + block(B))
    assert not ended
    assert told in info["results"][0]["error"]
    assert "<tool_call>" in info["results"][0]["error"]
    assert info["results"][1]["frame"] == "frame_0001.png"
    assert [each["role"] for each in messages] == ["system", "user", "assistant", "user"]
    assert messages[2]["content"] == broken + block(B)


@pytest.mark.parametrize("content", ["<think>Hm", block(B), None])
def test_a_call_that_a_server_has_picked_out_runs_once(content):
    with make_chat(tool_format="text") as env:
        info = env.step({"role": "assistant", "content": content, "tool_calls": [LOOK]})[4]
    assert [result["frame"] for result in info["results"]] == ["frame_0001.png"]


def test_no_text_raises_and_all_of_it_replays(tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(4000)]
    with_calls = [text for text in texts if read_text(text).calls]
    assert len(with_calls) > 500
    env = gym.make("SpatialScout-v0", max_turns=300, **script.SMALL)
    with Chat(Record(env, tmp_path), tool_format="text", compact=True) as env:
        env.reset(seed=0)
        ends = [env.step(text)[2] for text in with_calls[:300]]
    assert ends == [False] * 299 + [True]
    assert list(scout_env.score_run(tmp_path).end_reasons.values()) == ["out_of_turns"]


@pytest.mark.parametrize(
    "piece", [*PIECES[:14], "<tool_call>{", "```{", "<think></think>", A, "{</tool_call>"]
)
def test_the_work_is_linear_in_the_reply(piece):
    """It counts calls and the characters that they are handed, since a clock is no fair judge."""

    def work(count):
        total = 0

        def note(frame, event, _):
            nonlocal total
            body = frame.f_locals.get("body", "") if event == "call" else ""
            total += 1 + len(body)

        sys.setprofile(note)
        try:
            read_text(piece * count)
        finally:
            sys.setprofile(None)
        return total

    assert work(2000) <= 11 * work(200)
    read_text(piece * 30_000)  # A pattern that backtracks would take minutes.


FOREIGN = {
    "Gemma 4": "<|tool_call>call:capture_image{}<tool_call|>",
    "Gemma 4, stripped": "I look.\ncall:rotate_camera{yaw_deg:30,pitch_deg:0}",
    "Gemma 3": "```tool_code\nprint(capture_image())\n```",
    "Mistral": f"[TOOL_CALLS][{A}]",
    "Mistral, newer": "[TOOL_CALLS]capture_image[ARGS]{}",
    "Mistral, stripped": 'rotate_camera{"yaw_deg": 30}',
    "DeepSeek": "<\uff5ctool\u2581call\u2581begin\uff5c>capture_image<\uff5ctool\u2581sep\uff5c>{}",
    "Llama 3": f"<|python_tag|>{A}<|eom_id|>",
    "Llama 4": "[rotate_camera(yaw_deg=30, pitch_deg=0), capture_image()]",
    "Harmony": "<|channel|>commentary to=functions.capture_image<|message|>{}<|call|>",
    "Kimi": "<|tool_call_begin|>functions.capture_image:0<|tool_call_argument_begin|>{}",
    "XML": '<invoke name="capture_image">\n</invoke>',
    "ReAct": "Action: capture_image\nAction Input: {}",
}


@pytest.mark.parametrize("model", FOREIGN)
def test_any_models_markup_is_noticed_but_not_in_its_thinking(model):
    assert has_calls_in_text(f"<think>Hm.</think>{FOREIGN[model]}")
    assert not has_calls_in_text(f"<think>{FOREIGN[model]}</think>Done.")


@pytest.mark.parametrize(
    "text",
    [
        "I will call capture_image() next, and then `finish_mapping`.",
        "capture_image (the tool) gave me nothing (twice)",
        "My plan:\n- capture_image\n- rotate_camera(30)\nfinish_mapping",
        "No further tool call: finish_mapping was my last function call.",
        "I cannot emit [TOOL_CALLS] here.",
    ],
)
def test_prose_that_names_a_tool_is_no_call(text):
    assert not has_calls_in_text(text)


@pytest.mark.parametrize("piece", ["<", "[TOOL_CALLS]", "\ncapture_image(", "capture_image{}", " "])
def test_a_reply_that_repeats_itself_is_searched_in_good_time(piece):
    assert not has_calls_in_text(piece * 5000 + "x")


def test_chat_refuses_foreign_markup_in_text_and_a_trainer_gets_a_tool_error():
    with make_chat(tool_format="text") as env, pytest.raises(InputError, match="cannot be run"):
        env.step(FOREIGN["Gemma 4"])
    with closing(TextEnv(**script.SMALL)) as env:
        env.reset(seed=0)
        step = env.step(FOREIGN["Gemma 4"])
    assert (step["done"], step["metadata"]["errors"]) == (False, 1)
    assert "<tool_call>" in str(step["observations"])


def test_chat_refuses_calls_in_text_until_it_knows_the_format():
    with make_chat() as env:
        for text in block(B), FOREIGN["Mistral"]:
            with pytest.raises(InputError, match='tool_format="text"'):
                env.step(text)
        assert len(env.conversation()) == 2
        env.step([LOOK])
        assert env.step(block(B))[4]["end_reason"] == "no_tool_call"
    with make_chat(tool_format="native") as env:
        assert env.step(block(B))[4]["end_reason"] == "no_tool_call"


def in_text(request):
    """The scripted play, by a model that has no tools."""
    results = [
        json.loads(part.partition("</tool_response>")[0])
        for text in request.texts
        for part in text.split("<tool_response>")[1:]
    ]
    turn = script.scripted_turn(script.SCENES[0], request.turn, results)
    return Reply(text="Well.\n" + "\n".join(block(json.dumps(call)) for call in turn))


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name, key in KEY_ENV.items():
        monkeypatch.setenv(name, key)

    def run(provider, api="openai-chat", scenes=script.SCENES[0], **arguments):
        model = scout_env.VLM(MODELS[api], base_url=provider.base_url(api), **arguments)
        return scout_env.evaluate(model, out=tmp_path / "run", scenes=scenes, **script.SMALL)

    return run


@needs("pydantic_ai")
@pytest.mark.parametrize("api", MODELS)
def test_a_model_that_writes_text_scores_as_one_that_calls(run, api):
    with Provider(in_text) as provider:
        scores = run(provider, api, tool_format="text")
    assert scores.finished.macro == pytest.approx(script.true_metrics())
    assert not any(request.tools for request in provider.requests)
    assert all(name in provider.requests[0].system for name in scout_env.TOOLS)


@needs("pydantic_ai")
def test_the_runner_and_chat_have_one_conversation(run):
    options = {"tool_format": "text", "compact": True, "marks": "0-1000"}
    replies = [f"Turn.\n{block(A)}{block(B)}", block("{") + block(B), "Done."]
    with Provider(lambda request: Reply(text=replies[request.turn])) as provider:
        run(provider, **options)
    with Chat(
        gym.make("SpatialScout-v0", scenes=script.SCENES[0], **script.SMALL), **options
    ) as env:
        env.reset(seed=0)
        *_, messages = (env.step(reply)[0] for reply in replies[:2])
    sent = provider.requests[-1].body["messages"]
    assert [each["content"] for each in sent] == [each["content"] for each in messages]


@needs("pydantic_ai")
def test_without_the_flag_such_a_model_stops_the_run_and_native_plays_on(run, tmp_path):
    with Provider(in_text) as provider:
        with pytest.raises(InputError, match="--tool-format text"):
            run(provider)
        assert scout_env.score_run(tmp_path / "run").open == {"rooms_000": "setup_error"}
        model = scout_env.VLM(MODELS["openai-chat"], base_url=provider.base_url("openai-chat"))
        spec = RunSpec.of(model, None, 1, script.SMALL, ())
        with pytest.raises(InputError, match="--tool-format text"):
            list(dry_run(spec, tmp_path / "dry", 1, OnChange.REFUSE))
        assert run(provider, tool_format="native").end_reasons == {"rooms_000": "no_tool_call"}


@needs("pydantic_ai")
def test_after_a_native_call_in_any_episode_text_is_the_models_own_mistake(run):
    def play(request):
        first = script.scene_of(request) == script.SCENES[0]
        return script.play(request) if first else Reply(text=block(B))

    with Provider(play) as provider:
        scores = run(provider, scenes=script.SCENES[:2])
    assert list(scores.end_reasons.values()) == ["finished", "no_tool_call"]
