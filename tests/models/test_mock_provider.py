"""The mock accepts what pydantic-ai sends, and refuses the same history once it is damaged."""

import asyncio
import json
from copy import deepcopy
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.extras import require

require("pydantic_ai")

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters, infer_model
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.tools import ToolDefinition
from support.providers import KEY, MODELS, Failure, Provider, Reply

# These bytes encode differently in the two base64 alphabets.
IMAGES = [b"\xff\xfe\xfd\xfb" + bytes([n]) for n in range(2)]
SCRIPT = [
    Reply([("look", {"yaw": 0}), ("look", {"yaw": 90})], text="Looking."),
    Reply([("look", '{"yaw": ')]),
    Reply(text="Done."),
]
PATHS = {
    "openai": "/v1/responses",
    "openai-chat": "/v1/chat/completions",
    "anthropic": "/v1/messages",
    "google": "/v1beta/models/gemini:generateContent",
}


@pytest.fixture(autouse=True)
def _no_version_check(monkeypatch):
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")


@pytest.fixture(params=MODELS)
def api(request):
    return request.param


def play(request):
    return SCRIPT[request.turn]


def opening():
    return [ModelRequest([SystemPromptPart("Be brief."), UserPromptPart("Find it.")])]


def ask(mock, api, history, *, key=KEY, suffix="", strict=False, max_tokens=1000):
    def connect(name):
        provider = infer_provider_class(name)(base_url=mock.base_url(api), api_key=key)
        if api != "google":
            provider.client.max_retries = 0
        return provider

    async def send():
        tool = ToolDefinition(name="look", description="Look around.", strict=strict)
        async with infer_model(MODELS[api] + suffix, connect) as model:
            return await model_request(
                model,
                history,
                model_settings={"thinking": "high", "max_tokens": max_tokens},
                model_request_parameters=ModelRequestParameters(function_tools=[tool]),
            )

    return asyncio.run(send())


def two_turns(mock, api, **options):
    history = opening()
    for images in (IMAGES, []):
        response = ask(mock, api, history, **options)
        parts = [ToolReturnPart("look", '{"ok":true}', c.tool_call_id) for c in response.tool_calls]
        for image in images:
            parts.append(UserPromptPart(["View:", BinaryContent(image, media_type="image/png")]))
        history += [response, ModelRequest(parts)]
    return history


# The larger limit makes pydantic-ai stream from Anthropic.
@pytest.mark.parametrize("max_tokens", [1000, 64000])
def test_three_turns_are_accepted(api, max_tokens):
    with Provider(play) as mock:
        last = ask(mock, api, two_turns(mock, api, max_tokens=max_tokens), max_tokens=max_tokens)
    assert (mock.count, mock.refused) == (3, [])
    assert (last.text, last.thinking) == ("Done.", "Thinking about turn 2.")
    assert (last.usage.input_tokens, last.usage.output_tokens) == (1000, 100)
    assert last.cost().total_price > 0
    request = mock.requests[-1]
    assert (request.format, request.model, request.turn) == (api, MODELS[api].split(":")[1], 2)
    assert (request.system, request.tools) == ("Be brief.", {"look": "Look around."})
    assert request.texts == ["Find it.", "View:", "View:"]
    assert request.images == IMAGES
    assert request.results == ['{"ok":true}'] * 3
    assert bool(request.body.get("stream")) == (api == "anthropic" and max_tokens > 1000)


def post(mock, api, body):
    """Send a body as it is: pydantic-ai would mend some damage before it reached the wire."""
    connection = HTTPConnection(urlsplit(mock.base_url(api)).netloc)
    headers = {"Authorization": f"Bearer {KEY}", "x-goog-api-key": KEY}
    try:
        connection.request("POST", PATHS[api], json.dumps(body), headers)
        with connection.getresponse() as response:
            response.read()
            return response.status
    finally:
        connection.close()


def find(node, *keys):
    """Every (container, index or key) under `node` whose value is a dict with one of `keys`."""
    if isinstance(node, dict | list):
        for index, child in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(child, dict) and any(key in child for key in keys):
                yield node, index
            else:
                yield from find(child, *keys)


def change(body, value, *keys):
    holder, index = next(find(body, *keys))
    holder[index].update({key: value for key in keys if key in holder[index]})


def turns(body):
    return body.get("input") or body.get("messages") or body["contents"]


def first_result(body):
    return next(find(body, "output", "tool_call_id", "tool_use_id", "functionResponse"))


def drop_result(body):
    holder, index = first_result(body)
    del holder[index]


def repeat_result(body):
    holder, index = first_result(body)
    holder.insert(index, holder[index])


def part_results(body):
    holder, index = first_result(body)
    message = {"role": "user", "content": "View:"}
    holder.insert(index + 1, message if holder is turns(body) else {"type": "text", "text": "V"})


def drop_calls(body):
    own = list(find(turns(body), "tool_calls", "arguments", "input", "functionCall"))
    holder, index = own[0 if "tool_calls" in own[0][0][own[0][1]] else 1]
    del holder[index]


def break_arguments(body):
    change(turns(body), "{", "arguments", "input", "args")


def break_image(body):
    change(body, "data:image/png;base64,%%%%", "url", "data", *["image_url"] * ("input" in body))


def empty_message(body):
    turns(body).append({"role": "user", "content": [], "parts": []})


def first_thinking(body):
    return next(find(turns(body), "encrypted_content", "signature", "thought"))


def drop_thinking(body):
    holder, index = first_thinking(body)
    del holder[index]


def move_thinking(body):
    holder, index = first_thinking(body)
    holder.insert(index + 1, holder.pop(index))


def forge_signature(body):
    change(body, "Zm9yZ2Vk", "encrypted_content", "signature", "thoughtSignature")


DAMAGE = {
    drop_result: "No result straight after",
    repeat_result: "more than one result",
    part_results: "found text",
    drop_calls: "No tool call found",
    break_arguments: "not a valid JSON object",
    break_image: "not valid base64",
    empty_message: "empty",
}


@pytest.mark.parametrize("keep_requests", [True, False])
def test_damaged_histories_are_refused(api, keep_requests):
    damage = dict(DAMAGE)
    if api != "openai-chat":
        word = {"openai": "reasoning", "anthropic": "thinking", "google": "thought"}[api]
        damage |= dict.fromkeys([drop_thinking, move_thinking, forge_signature], word)
    if api == "anthropic":
        damage[lambda body: body.pop("max_tokens")] = "max_tokens"
    seen = []
    with Provider(lambda r: seen.append(r) or play(r), keep_requests=keep_requests) as mock:
        ask(mock, api, two_turns(mock, api))
        assert list(seen[-1].images) == IMAGES
        assert post(mock, api, seen[-1].body) == 200
        for spoil, reason in damage.items():
            body = deepcopy(seen[-1].body)
            spoil(body)
            assert post(mock, api, body) == 400, spoil
            assert reason in mock.refused[-1], spoil
    assert (len(mock.requests), mock.count) == (4 * keep_requests, 4 + len(damage))


def test_refusals_reach_the_client(api):
    with Provider(play, max_images=1) as mock:
        with pytest.raises(exceptions.ModelAuthenticationError, match="sk-wrong"):
            ask(mock, api, opening(), key="sk-wrong")
        with pytest.raises(exceptions.ModelNotFoundError):
            ask(mock, api, opening(), suffix="-missing")
        with pytest.raises(exceptions.ModelRequestRejectedError, match="strict"):
            ask(mock, api, opening(), strict=True)
        with pytest.raises(exceptions.ModelRequestRejectedError, match="images"):
            two_turns(mock, api)
    assert len(mock.refused) == 4


@pytest.mark.parametrize(
    ("kind", "error"),
    [
        ("rate_limit", exceptions.ModelRateLimitError),
        ("server", exceptions.ModelServerError),
        ("cut", exceptions.ModelConnectionError),
        ("context", exceptions.ModelContextWindowExceededError),
        ("quota", exceptions.ModelQuotaExceededError),
    ],
)
def test_failures_are_recognised(api, kind, error):
    with Provider(lambda _: Failure(kind)) as mock, pytest.raises(error):
        ask(mock, api, opening())


@pytest.mark.parametrize(("stop", "reason"), [("length", "length"), ("refusal", "content_filter")])
def test_stops_are_recognised(api, stop, reason):
    with Provider(lambda _: Reply(stop=stop)) as mock:
        assert ask(mock, api, opening()).finish_reason == reason


def test_a_mistake_in_play_fails_the_test():
    with pytest.raises(ZeroDivisionError), Provider(lambda _: 1 / 0) as mock:
        post(mock, "openai", {"model": "gpt", "input": "Hello."})
