"""Works out what a model's requests will hold, and refuses settings that would not be sent."""

import asyncio
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from scout_env.agents.vlm.endpoint import Endpoint
from scout_env.agents.vlm.settings import ModelOptions
from scout_env.agents.vlm.wire import is_budget, settings_in
from scout_env.errors import InputError
from scout_env.redaction import without_secrets

# The names that each setting has in the four APIs, as `_plain` spells them.
_WIRE_NAMES = {
    "max_tokens": ("maxtokens", "maxcompletiontokens", "maxoutputtokens"),
    "stop_sequences": ("stop", "stopsequences"),
    "temperature": ("temperature",),
    "top_p": ("topp",),
    "top_k": ("topk",),
    "seed": ("seed",),
    "presence_penalty": ("presencepenalty",),
    "frequency_penalty": ("frequencypenalty",),
    "logit_bias": ("logitbias",),
}
# These steer the client, the headers or later requests, not the first body.
_NOT_IN_THE_BODY = re.compile(
    "timeout|deadline|retries|headers|betas|cache|framing|citations|stream|usage_stats"
    "|include_|previous_|send_"
)
_EFFORT_NAMES = ("effort", "reasoningeffort", "thinkinglevel")
_SWITCH = re.compile(r"\.(enable)?think(ing)?$|^(thinking|reasoning)\.(type|enabled)$")


class Sent(NamedTuple):
    settings: dict[str, Any]
    """A request's fields, less the conversation and any credentials."""
    effort: str | None
    """A level or a budget of thinking tokens. None if the user asked for no effort."""


def what_is_sent(vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> Sent:
    """Builds requests without sending them. Raises `InputError` for a setting that gets lost."""
    # On a thread, since a notebook's own event loop is running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, _checked(vlm, tools)).result()


async def _checked(vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> Sent:
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        endpoint = Endpoint(vlm, tools, offline=True)
        try:
            body = await endpoint.rehearse()
            lost = None if vlm.harness else await _lost_setting(vlm, endpoint, body)
        finally:
            await endpoint.close()
    sent = settings_in(body)
    _require_own_budgets(vlm, sent)
    if lost:
        reasons = [f" It says: {each.message}" for each in warned if lost in str(each.message)]
        raise InputError(
            f"{lost} would not be sent as given: pydantic-ai drops or changes it for {vlm.model} "
            "with these settings. Leave it out. On OpenAI's APIs, a field inside extra_body is "
            f"sent as it is.{''.join(reasons[:1])}"
        )
    return Sent(without_secrets(sent), _effort_sent(vlm, sent))


async def _lost_setting(vlm: ModelOptions, endpoint: Endpoint, body: dict[str, Any]) -> str | None:
    """The name of the first of the user's settings that `body` does not have as it was given."""
    sent = settings_in(body)
    for name, value in _as_json(dict(vlm.settings)).items():
        if value in (None, {}, []) or _NOT_IN_THE_BODY.search(name):
            continue
        if name == "extra_body" and isinstance(value, dict):
            if lost := [key for key in value if not _holds(body, key, value[key])]:
                return str(lost[0])
        elif name in _WIRE_NAMES:
            names = _WIRE_NAMES[name]
            if value not in (found for _, key, found in _fields(sent) if _plain(key) in names):
                return str(name)
        # Its name on the wire is not known, but it must be there or make a difference.
        elif not _holds(sent, name, value) and body == await endpoint.rehearse(without=name):
            return str(name)
    return None


def _require_own_budgets(vlm: ModelOptions, sent: dict[str, Any]) -> None:
    for budget in _budgets(vlm.settings):
        if budget not in _budgets(sent):
            raise InputError(
                f"The thinking budget of {budget:,} tokens would not be sent as given. It counts "
                "against max_tokens, so raise max_tokens in settings above it, or lower the budget."
            )


def _effort_sent(vlm: ModelOptions, sent: dict[str, Any]) -> str | None:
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
    """Whether the request has a setting's value, or all its values if it is an object."""
    if isinstance(value, dict):
        return all(_holds(sent, key, each) for key, each in value.items())
    return any(
        found == value and (_plain(name).endswith(_plain(key)) or isinstance(value, str))
        for _, key, found in _fields(sent)
    )


def _fields(fields: Mapping[str, Any], parent: str = "") -> Iterator[tuple[str, str, Any]]:
    """The parent's key, the key and the value of each field, at any depth."""
    for key, value in fields.items():
        yield parent, str(key), value
        if isinstance(value, Mapping):
            yield from _fields(value, str(key))


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))
