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


class Sent(NamedTuple):
    settings: dict[str, Any]
    """A request's fields, less the conversation and any credentials."""
    effort: str | None
    """A level or a budget of thinking tokens. None if the user asked for no effort."""


def what_is_sent(vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> Sent:
    """Builds requests without sending them. Raises `InputError` for a setting that gets lost."""
    # On a thread, since a notebook's own event loop is running.
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as thread:
        warnings.simplefilter("ignore")  # The library warns of some of what is refused here.
        return thread.submit(asyncio.run, _checked(vlm, tools)).result()


async def _checked(vlm: ModelOptions, tools: Sequence[dict[str, Any]]) -> Sent:
    endpoint = Endpoint(vlm, tools, offline=True)
    try:
        body = await endpoint.rehearse()
        sent = settings_in(body)
        _require_own_budgets(vlm, sent)
        for name, value in vlm.settings.items():
            if vlm.harness or value is None or _NOT_IN_THE_BODY.search(name):
                continue
            if name in _WIRE_NAMES:
                is_sent = any(
                    _plain(key) in _WIRE_NAMES[name] and found == _as_json(value)
                    for _, key, found in _fields(sent)
                )
            else:  # Its name on the wire is not known, but it must be there or make a difference.
                is_sent = (
                    value in ({}, [])
                    or _holds(sent, name, _as_json(value))
                    or body != await endpoint.rehearse(without=name)
                )
            if not is_sent:
                raise InputError(
                    f"{name} would not be sent as given: pydantic-ai drops or changes it for "
                    f"{vlm.model} with these settings. Leave it out or, if the server takes it, "
                    "put it inside extra_body, as the API spells it."
                )
    finally:
        await endpoint.close()
    return Sent(without_secrets(sent), _effort_sent(vlm, sent))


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
        if re.search("think|reason", parent + key) and value in (False, "disabled"):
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
    """Whether a setting is on the wire already, as when it repeats the default."""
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
