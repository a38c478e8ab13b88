"""OpenAI's Chat Completions API, with the `reasoning_content` that compatible servers add."""

from . import openai_errors
from .exchange import INPUT_TOKENS, OUTPUT_TOKENS, as_text, parse_object, thought
from .history import require

# pydantic-ai refuses to send tools with reasoning to gpt-5.4 over this API.
MODEL = "openai-chat:gpt-5.2"
BASE = "/v1"
PATH = r"/v1/chat/completions"

ERRORS = openai_errors.ERRORS | {
    "context": (
        400,
        openai_errors.INVALID,
        "context_length_exceeded",
        "This model's maximum context length is 272000 tokens. However, your messages resulted "
        "in 280000 tokens. Please reduce the length of the messages.",
    )
}


def error(kind, detail=""):
    return openai_errors.error(kind, detail, ERRORS)


def read(body, history):
    for tool in body.get("tools") or ():
        history.tool(tool["function"])
    require(body["messages"], "'messages' must not be empty.")
    for message in body["messages"]:
        role, parts = message["role"], message.get("content")
        if isinstance(parts, str):
            parts = [{"type": "text", "text": parts}]
        calls = message.get("tool_calls")
        require(parts or calls, f"The content of a message with role '{role}' must not be empty.")
        require(calls != [], "'tool_calls' must not be empty.")
        if role == "assistant":
            history.assistant()
            for call in calls or ():
                history.call(call["id"], parse_object(call["function"]["arguments"]))
        elif role == "user":
            for part in parts:
                if part["type"] == "image_url":
                    history.image_url(part["image_url"]["url"])
                else:
                    history.text(part["text"])
        elif role == "tool":
            history.result(message["tool_call_id"], _only_text(parts))
        else:
            require(role in ("system", "developer"), f"Invalid role: {role}.")
            history.instruct(_only_text(parts))


def _only_text(parts):
    require(
        all(part["type"] == "text" for part in parts),
        "Image URLs are only allowed for messages with role 'user'.",
    )
    return "".join(part["text"] for part in parts)


def answer(request, reply):
    message = {"role": "assistant", "content": reply.text or None, "refusal": None}
    if reply.thinks:
        message["reasoning_content"] = thought(request.turn)
    if reply.calls:
        message["tool_calls"] = [
            {
                "id": f"call_{request.turn}_{position}",
                "type": "function",
                "function": {"name": name, "arguments": as_text(arguments)},
            }
            for position, (name, arguments) in enumerate(reply.calls)
        ]
    finish = reply.stop or ("tool_calls" if reply.calls else "stop")
    if reply.stop == "refusal":
        message |= {"content": None, "refusal": reply.text or "I can't help with that."}
        finish = "stop"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return hollow(request) | {"choices": [choice]}


def hollow(request):
    return {
        "id": f"chatcmpl-{request.turn}",
        "object": "chat.completion",
        "created": 1_800_000_000,
        "model": request.model,
        "choices": [],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
