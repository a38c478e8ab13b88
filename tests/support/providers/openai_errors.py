"""The errors that OpenAI's two APIs share."""

INVALID = "invalid_request_error"

# kind: status, type, code, message
ERRORS = {
    "invalid": (400, INVALID, None, "{}"),
    "key": (401, INVALID, "invalid_api_key", "Incorrect API key provided: {}."),
    "model": (
        404,
        INVALID,
        "model_not_found",
        "The model `{}` does not exist or you do not have access to it.",
    ),
    "images": (400, INVALID, None, "Too many images in request. Max is {0.limit}."),
    "rate_limit": (429, "requests", "rate_limit_exceeded", "Rate limit reached for requests."),
    "server": (500, "server_error", None, "The server had an error while processing your request."),
    "context": (
        400,
        INVALID,
        "context_length_exceeded",
        "Your input exceeds the context window of this model. Please adjust your input.",
    ),
    "quota": (
        429,
        "insufficient_quota",
        "insufficient_quota",
        "You exceeded your current quota, please check your plan and billing details.",
    ),
    "too_large": (413, INVALID, None, "Request Entity Too Large"),
}


def error(kind, detail="", errors=ERRORS):
    status, category, code, message = errors[kind]
    fields = {"message": message.format(detail), "type": category, "param": None, "code": code}
    return status, {"error": fields}
