"""Works out what a model's requests will hold, and refuses settings that would not be sent."""

import asyncio
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import httpx2
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart

from scout_env.agents.vlm.endpoint import connect, request_settings, tool_parameters
from scout_env.agents.vlm.settings import NO_KEY, ModelOptions
from scout_env.agents.vlm.wire import is_budget, settings_in, with_budget_in_cap
from scout_env.errors import InputError
from scout_env.redaction import redact, secrets_in, without_secrets

# These settings are sent under their own name, or under one of `_ALIASES`, on every API.
_SAMPLING = re.compile("max_tokens|stop_sequences|temperature|top_[pk]|seed|.+_penalty|logit_bias")
_ALIASES = {"max_tokens": ("maxcompletiontokens", "maxoutputtokens"), "stop_sequences": ("stop",)}
# These steer the client, the headers or later requests, not the first body.
_NOT_IN_THE_BODY = re.compile(
    "timeout|deadline|retries|headers|betas|cache|framing|citations|stream|usage_stats"
    "|include_|previous_|send_"
)
_EFFORT_NAMES = ("effort", "reasoningeffort", "thinkinglevel")
_SWITCH = re.compile(r"\.(enable)?think(ing)?$|^(thinking|reasoning)\.(type|enabled)$")


def what_is_sent(
    vlm: ModelOptions, tools: Sequence[dict[str, Any]]
) -> tuple[dict[str, Any], str | None]:
    """Works out the settings of a model's requests, without sending one.

    Returns:
        A request's fields, less the conversation and any credentials; and its effort, as a level
        or a budget of thinking tokens, or None if the user asked for no effort.

    Raises:
        InputError: A setting, a thinking budget or the effort would not be sent as it was given.
    """
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        body = with_budget_in_cap(vlm.harness_settings()) if vlm.harness else _rehearse(vlm, tools)
        lost = None if vlm.harness else _lost_setting(vlm, tools, body)
    sent = settings_in(body)
    if lowered := [budget for budget in _budgets(vlm.settings) if budget not in _budgets(sent)]:
        raise InputError(
            f"The thinking budget of {lowered[0]:,} tokens would not be sent as given. It counts "
            "against max_tokens, so raise max_tokens in settings above it, or lower the budget."
        )
    if lost:
        reasons = [f" It says: {each.message}" for each in warned if lost in str(each.message)]
        raise InputError(
            f"{lost} would not be sent as given: pydantic-ai drops or changes it for {vlm.model} "
            "with these settings. Leave it out. On OpenAI's APIs, a field inside extra_body is "
            f"sent as it is.{''.join(reasons[:1])}"
        )
    return without_secrets(sent), _effort_sent(vlm, sent)


def _rehearse(
    vlm: ModelOptions, tools: Sequence[dict[str, Any]], without: str | None = None
) -> dict[str, Any]:
    """Returns the body of a first request, or what it would be `without` one of the settings."""
    bodies = []

    def keep(request: httpx2.Request) -> httpx2.Response:
        bodies.append(json.loads(request.content))
        return httpx2.Response(400)

    model, _ = connect(vlm, NO_KEY, httpx2.AsyncClient(transport=httpx2.MockTransport(keep)))
    settings = {name: value for name, value in request_settings(vlm).items() if name != without}
    asking = model_request(
        model,
        [ModelRequest([SystemPromptPart("Unsent."), UserPromptPart("Unsent.")])],
        model_settings=cast("Any", settings),
        model_request_parameters=tool_parameters(tools),
    )
    with ThreadPoolExecutor(1) as thread:  # A notebook's own event loop is already running.
        error = thread.submit(asyncio.run, asking).exception()
    if not bodies:
        text = redact(str(error), secrets_in(vlm.settings))
        raise InputError(f"The model cannot take these settings: {text}")
    return with_budget_in_cap(bodies[0])


def _lost_setting(
    vlm: ModelOptions, tools: Sequence[dict[str, Any]], body: dict[str, Any]
) -> str | None:
    """Returns the name of the first of the user's settings that `body` lacks or has changed."""
    sent = settings_in(body)
    for name, value in json.loads(json.dumps(dict(vlm.settings), default=str)).items():
        if value in (None, {}, []) or _NOT_IN_THE_BODY.search(name):
            continue
        if name == "extra_body" and isinstance(value, dict):
            if lost := [key for key in value if not _holds(body, key, value[key])]:
                return str(lost[0])
        elif _SAMPLING.fullmatch(name):
            names = _plain(name), *_ALIASES.get(name, ())
            if value not in (found for _, key, found in _fields(sent) if _plain(key) in names):
                return str(name)
        # Its name on the wire is not known, but it must be there or make a difference.
        elif not _holds(sent, name, value) and body == _rehearse(vlm, tools, without=name):
            return str(name)
    return None


def _effort_sent(vlm: ModelOptions, sent: dict[str, Any]) -> str | None:
    """Returns the label of the effort in a request. Raises `InputError` if it was dropped."""
    if vlm.effort is None:
        return None
    fields = list(_fields(sent))
    for _, key, value in fields:
        if _plain(key) in _EFFORT_NAMES and isinstance(value, str):
            return "off" if value == "none" else value.lower()
    if budgets := _budgets(sent):
        return f"{budgets[0]:,} thinking tokens" if budgets[0] else "off"
    for parent, key, value in fields:
        if _SWITCH.search(_plain(f"{parent}.{key}")) and value in (False, "disabled"):
            return "off"
    if vlm.effort == "off" and vlm.provider == "anthropic" and "thinking" not in sent:
        return "off"  # On this API, a request asks for no thinking by leaving the field out.
    cause = (
        "the harness sends none on this API"
        if vlm.harness
        else f"pydantic-ai does not know {vlm.model} to take one"
    )
    raise InputError(
        f"The effort {vlm.effort!r} would not be sent, as {cause}. Leave effort out, and put the "
        'server\'s own field in settings, such as {"extra_body": {"reasoning_effort": "high"}}.'
    )


def _budgets(settings: Mapping[str, Any]) -> list[int]:
    return [value for parent, key, value in _fields(settings) if is_budget(parent, key, value)]


def _holds(sent: dict[str, Any], name: str, value: Any) -> bool:
    """Returns whether the request has a setting's value, or all its values if it is a dict."""
    if isinstance(value, dict):
        return all(_holds(sent, key, each) for key, each in value.items())
    return any(
        found == value and (_plain(name).endswith(_plain(key)) or isinstance(value, str))
        for _, key, found in _fields(sent)
    )


def _fields(fields: Mapping[str, Any], parent: str = "") -> Iterator[tuple[str, str, Any]]:
    """Yields the parent's key, the key and the value of each field, at any depth."""
    for key, value in fields.items():
        yield parent, str(key), value
        if isinstance(value, Mapping):
            yield from _fields(value, str(key))


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
