"""Google's Gemini API: generateContent."""

import json

from .exchange import INPUT_TOKENS, OUTPUT_TOKENS, as_object, signature, thought
from .history import require

MODEL = "google:gemini-3.1-pro-preview"
BASE = ""
PATH = r"/v1beta/models/(?P<model>.+):generateContent"

INVALID = "INVALID_ARGUMENT"
# kind: status, status name, message
ERRORS = {
    "invalid": (400, INVALID, "{}"),
    "key": (400, INVALID, "API key not valid: {}. Please pass a valid API key."),
    "model": (404, "NOT_FOUND", "models/{} is not found for API version v1beta."),
    "images": (
        400,
        INVALID,
        "Unable to submit request because it has {0.count} images, "
        "but the model only supports up to {0.limit}.",
    ),
    "rate_limit": (429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
    "server": (500, "INTERNAL", "An internal error has occurred."),
    "context": (
        400,
        INVALID,
        "The input token count (1050000) exceeds the maximum number of tokens allowed (1048576).",
    ),
    "quota": (
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "too_large": (413, INVALID, "Request payload size exceeds the limit: 20971520 bytes."),
}
# Only these tell a bad key from a bad request, and a spent quota from a rate limit.
DETAILS = {
    "key": {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"},
    "quota": {
        "@type": "type.googleapis.com/google.rpc.QuotaFailure",
        "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
    },
}


def error(kind, detail=""):
    status, name, message = ERRORS[kind]
    fields = {"code": status, "message": message.format(detail), "status": name}
    if kind in DETAILS:
        fields["details"] = [DETAILS[kind]]
    return status, {"error": fields}


def read(body, history):
    for tool in body.get("tools") or ():
        for declaration in tool["functionDeclarations"]:
            history.tool(declaration)
    for part in body.get("systemInstruction", {}).get("parts", ()):
        history.instruct(part["text"])
    require(body["contents"], "contents is not specified.")
    for content in body["contents"]:
        require(content.get("parts"), "contents.parts must not be empty.")
        if content["role"] == "model":
            _read_turn(content["parts"], history)
        else:
            require(content["role"] == "user", "Please use a valid role: user, model.")
            for part in content["parts"]:
                _read_input(part, history)
            history.settle("the end of the function response turn")


def _signed(parts):
    """Where the signature belongs: on the first call, or else on the last part."""
    return next((i for i, part in enumerate(parts) if "functionCall" in part), len(parts) - 1)


def _read_turn(parts, history):
    turn = history.assistant()
    signed = _signed(parts)
    for index, part in enumerate(parts):
        # The API's documented dummy is refused too: it means that the real one was lost.
        require(
            part.get("thoughtSignature") == (signature(turn) if index == signed else None),
            f"Missing, corrupted or misplaced thought signature in part {index} of turn {turn}.",
        )
        if "functionCall" in part:
            call = part["functionCall"]
            history.call(_label(call), call.get("args", {}))
        else:
            history.settle("model text")
    require(
        [part["text"] if part.get("thought") else None for part in parts]
        == [thought(turn)] + [None] * (len(parts) - 1),
        f"Missing, changed or misplaced thought in turn {turn}.",
    )


def _label(call):
    # A response has to match its call's name as well as its id.
    return f"{call['id']} ({call['name']})"


def _read_input(part, history):
    if "functionResponse" in part:
        result = part["functionResponse"]
        history.result(_label(result), _unwrap(result["response"]))
        for inner in result.get("parts", ()):
            _read_image(inner, history, in_result=True)
    elif "text" in part:
        history.text(part["text"])
    else:
        _read_image(part, history, in_result=False)


def _read_image(part, history, *, in_result):
    # The API takes either spelling and either base64 alphabet, and the SDK mixes them.
    blob = part.get("inlineData") or part["inline_data"]
    history.image(blob["data"], in_result=in_result, also=b"-_")


def _unwrap(response):
    if list(response) in (["return_value"], ["output"]):
        (response,) = response.values()
    if isinstance(response, str):
        return response
    return json.dumps(response, separators=(",", ":"), ensure_ascii=False)


def answer(request, reply):
    turn = request.turn
    if reply.stop == "refusal":
        # A filtered candidate has no content at all.
        return hollow(request) | {"candidates": [{"index": 0, "finishReason": "SAFETY"}]}
    content = {"role": "model"}
    if reply.thinks:
        parts = content["parts"] = [{"text": thought(turn), "thought": True}]
        if reply.text:
            parts.append({"text": reply.text})
        for position, (name, arguments) in enumerate(reply.calls):
            call = {"id": f"call_{turn}_{position}", "name": name, "args": as_object(arguments)}
            parts.append({"functionCall": call})
        parts[_signed(parts)]["thoughtSignature"] = signature(turn)
    finish = "MAX_TOKENS" if reply.stop == "length" else "STOP"
    candidate = {"index": 0, "content": content, "finishReason": finish}
    return hollow(request) | {"candidates": [candidate]}


def hollow(request):
    return {
        "responseId": f"response-{request.turn}",
        "modelVersion": request.model,
        "usageMetadata": {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }
