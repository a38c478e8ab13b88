"""OpenAI's Responses API."""

from itertools import groupby

from . import openai_errors
from .exchange import INPUT_TOKENS, OUTPUT_TOKENS, as_text, parse_object, signature, thought
from .history import require

MODEL = "openai:gpt-5.4"
BASE = "/v1"
PATH = r"/v1/responses"

error = openai_errors.error


def read(body, history):
    for tool in body.get("tools") or ():
        history.tool(tool)
    if body.get("instructions"):
        history.instruct(body["instructions"])
    items = body["input"]
    require(items, "'input' must not be empty.")
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    # The input is flat: an assistant turn is a run of the model's own items.
    for own, run in groupby(items, _is_own):
        if own:
            _read_turn(list(run), history)
        else:
            for item in run:
                _read_input(item, history)


def _is_own(item):
    return item.get("role") == "assistant" or item.get("type") in ("reasoning", "function_call")


def _parts(content):
    return [{"type": "input_text", "text": content}] if isinstance(content, str) else content


def _read_turn(items, history):
    turn = history.assistant()
    first, *rest = items
    require(
        first.get("type") == "reasoning",
        f"Turn {turn} was provided without its required 'reasoning' item first.",
    )
    require(
        (first.get("id"), first.get("encrypted_content")) == (f"rs_{turn}", signature(turn)),
        f"The encrypted content for 'reasoning' item {first.get('id')} could not be verified.",
    )
    for item in rest:
        require(item.get("type") != "reasoning", f"Turn {turn} has a second 'reasoning' item.")
        if item.get("type") == "function_call":
            history.call(item["call_id"], parse_object(item["arguments"]))
        else:
            history.settle("an assistant message")
            require(_parts(item["content"]), "Message content must not be empty.")


def _read_input(item, history):
    if item.get("type") == "function_call_output":
        parts = _parts(item["output"])
        history.result(item["call_id"], "".join(part.get("text", "") for part in parts))
        for part in parts:
            if part["type"] == "input_image":
                history.image_url(part["image_url"], in_result=True)
        return
    require(item["role"] in ("user", "system", "developer"), f"Invalid role: {item['role']}.")
    require(_parts(item["content"]), "Message content must not be empty.")
    for part in _parts(item["content"]):
        if part["type"] == "input_image":
            history.image_url(part["image_url"])
        else:
            require(part["type"] == "input_text", f"Invalid content type: {part['type']}.")
            (history.text if item["role"] == "user" else history.instruct)(part["text"])


def answer(request, reply):
    turn = request.turn
    status = "incomplete" if reply.stop == "length" else "completed"
    output, content = [], []
    if reply.thinks:
        output.append(
            {
                "type": "reasoning",
                "id": f"rs_{turn}",
                "summary": [{"type": "summary_text", "text": thought(turn)}],
                "encrypted_content": signature(turn),
            }
        )
    if reply.stop == "refusal":
        content = [{"type": "refusal", "refusal": reply.text or "I can't help with that."}]
    elif reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    if content or not reply.thinks:
        message = {"type": "message", "id": f"msg_{turn}", "role": "assistant", "status": status}
        output.append(message | {"content": content})
    output += [
        {
            "type": "function_call",
            "id": f"fc_{turn}_{position}",
            "call_id": f"call_{turn}_{position}",
            "name": name,
            "arguments": as_text(arguments),
            "status": status,
        }
        for position, (name, arguments) in enumerate(reply.calls)
    ]
    details = {"reason": "max_output_tokens"} if reply.stop == "length" else None
    return hollow(request) | {"output": output, "status": status, "incomplete_details": details}


def hollow(request):
    return {
        "id": f"resp_{request.turn}",
        "object": "response",
        "created_at": 1_800_000_000,
        "model": request.model,
        "status": "completed",
        "output": [],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
