"""Keeps credentials out of records and error texts. Some providers echo them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(r"(?<!cache_)key$|token$|secret|password|auth(?!or$)|cred", re.IGNORECASE)
_SHORTEST_SECRET = 8  # Local servers take placeholders such as "x", which are in every text.


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Returns `text` with `secrets` hidden, and the values of secret environment variables too."""
    for secret in sorted({*secrets, *secrets_in(os.environ)}, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return text


def secrets_in(settings: Any, name: str = "") -> Iterator[str]:
    """Yields each credential in nested settings. A credential is known by its key's name."""
    if isinstance(settings, Mapping):
        for key, value in settings.items():
            yield from secrets_in(value, _name_of(key, within=name))
    elif isinstance(settings, list | tuple):
        for value in settings:
            yield from secrets_in(value, name)
    elif _is_secret(name, settings):
        yield from settings.split()  # "Bearer KEY" is echoed as "KEY".


def without_secrets(settings: Any, name: str = "") -> Any:
    """Returns a copy of nested settings in which each credential is hidden."""
    if isinstance(settings, Mapping):
        return {k: without_secrets(v, _name_of(k, within=name)) for k, v in settings.items()}
    if isinstance(settings, list | tuple):
        return [without_secrets(value, name) for value in settings]
    return HIDDEN if _is_secret(name, settings) else settings


def _name_of(key: object, within: str) -> str:
    """Returns the name to judge a value by. Any header may be a gateway's credential."""
    return "secret" if within == "extra_headers" and key != "anthropic-beta" else str(key)


def _is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(name))
