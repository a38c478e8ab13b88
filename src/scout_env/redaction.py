"""Keeps credentials out of records and error texts. Some providers echo them."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(r"(?<!cache_)key$|token$|secret|password|auth|cookie", re.IGNORECASE)
_SHORTEST_SECRET = 8  # Local servers take placeholders such as "x", which are in every text.


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Hides `secrets`, and the values of environment variables that are named like one."""
    for secret in sorted({*secrets, *secrets_in(os.environ)}, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return text


def secrets_in(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif _is_secret(name, value):
            yield from value.split()  # "Bearer KEY" is echoed as "KEY".


def without_secrets(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: without_secrets(value)
        if isinstance(value, Mapping)
        else (HIDDEN if _is_secret(name, value) else value)
        for name, value in settings.items()
    }


def _is_secret(name: object, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(str(name)))
