"""Anthropic's Messages API, whole or as server-sent events."""

import json

from .exchange import INPUT_TOKENS, OUTPUT_TOKENS, as_object, signature, thought
from .history import require

MODEL = "anthropic:claude-opus-4-7"
BASE = ""
PATH = r"/v1/messages"

INVALID = "invalid_request_error"
# kind: status, type, message
ERRORS = {
    "invalid": (400, INVALID, "{}"),
    "key": (401, "authentication_error", "invalid x-api-key: {}"),
    "model": (404, "not_found_error", "model: {}"),
    "images": (400, INVALID, "too much media: 0 document pages + {0.count} images > {0.limit}"),
    "rate_limit": (429, "rate_limit_error", "This request would exceed your rate limit."),
    "server": (500, "api_error", "Internal server error"),
    "context": (400, INVALID, "prompt is too long: 1000512 tokens > 1000000 maximum"),
    "quota": (400, INVALID, "Your credit balance is too low to access the Anthropic API."),
    "too_large": (413, "request_too_large", "Request exceeds the maximum allowed number of bytes."),
}
STOP_REASONS = {"length": "max_tokens", "refusal": "refusal", "stop": "end_turn"}


def error(kind, detail=""):
    status, category, message = ERRORS[kind]
    fields = {"type": category, "message": message.format(detail)}
    return status, {"type": "error", "error": fields, "request_id": "req_mock"}


def read(body, history):
    require(isinstance(body.get("max_tokens"), int), "max_tokens: Field required")
    require(
        body.get("thinking", {}).get("budget_tokens", 0) < body["max_tokens"],
        "`max_tokens` must be greater than `thinking.budget_tokens`.",
    )
    for tool in body.get("tools") or ():
        history.tool(tool)
    for block in _blocks(body.get("system") or []):
        history.instruct(block["text"])
    require(body["messages"], "messages: at least one message is required")
    for index, message in enumerate(body["messages"]):
        require(message["content"], f"messages.{index}: all messages must have non-empty content")
        blocks = _blocks(message["content"])
        require(
            all(block["text"].strip() for block in blocks if block["type"] == "text"),
            f"messages.{index}: text content blocks must be non-empty",
        )
        if message["role"] == "assistant":
            _read_turn(blocks, history)
        else:
            require(message["role"] == "user", f"messages.{index}: unexpected role")
            for block in blocks:
                _read_input(block, history)


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _read_turn(blocks, history):
    turn = history.assistant()
    first, *rest = blocks
    require(first["type"] == "thinking", f"Turn {turn} must start with a `thinking` block.")
    require(
        (first.get("thinking"), first.get("signature")) == (thought(turn), signature(turn)),
        f"Invalid `signature` in the `thinking` block of turn {turn}.",
    )
    for block in rest:
        if block["type"] == "tool_use":
            history.call(block["id"], block["input"])
        else:
            require(block["type"] == "text", f"Unexpected `{block['type']}` block in turn {turn}.")
            history.settle("assistant text")


def _read_input(block, history):
    if block["type"] == "tool_result":
        inner = _blocks(block.get("content", []))
        history.result(block["tool_use_id"], "".join(part.get("text", "") for part in inner))
        for part in inner:
            if part["type"] == "image":
                history.image(part["source"]["data"], in_result=True)
    elif block["type"] == "image":
        history.image(block["source"]["data"])
    else:
        require(block["type"] == "text", f"Unexpected `{block['type']}` block from the user.")
        history.text(block["text"])


def answer(request, reply):
    turn = request.turn
    content = []
    if reply.thinks:
        content = [{"type": "thinking", "thinking": thought(turn), "signature": signature(turn)}]
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    content += [
        {
            "type": "tool_use",
            "id": f"toolu_{turn}_{position}",
            "name": name,
            "input": as_object(arguments),
        }
        for position, (name, arguments) in enumerate(reply.calls)
    ]
    reason = STOP_REASONS.get(reply.stop, "tool_use" if reply.calls else "end_turn")
    return hollow(request) | {"content": content, "stop_reason": reason}


def hollow(request):
    return {
        "id": f"msg_{request.turn}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [],
        "stop_reason": None,
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def stream(message):
    return "".join(
        f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"
        for kind, fields in _events(message)
    )


def _events(message):
    usage = message["usage"] | {"output_tokens": 1}
    opening = message | {"content": [], "stop_reason": None, "usage": usage}
    yield "message_start", {"message": opening}
    for index, block in enumerate(message["content"]):
        if block["type"] == "tool_use":
            blank = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        else:
            blank = {key: "" for key in block if key != "type"}
            deltas = [{"type": f"{key}_delta", key: block[key]} for key in blank]
        yield "content_block_start", {"index": index, "content_block": block | blank}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield "message_delta", {"delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield "message_stop", {}
