"""What a `play` function is given and what it returns, the same in every format."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 100
STOPS = (None, "length", "refusal", "stop")
FAILURES = ("rate_limit", "server", "hang", "cut", "no_choices", "context", "quota", "too_large")


@dataclass
class Request:
    format: str
    model: str
    body: dict = field(repr=False)
    system: str
    texts: list[str]
    images: Sequence[bytes] = field(repr=False)
    results: list[str]
    turn: int
    tools: dict[str, str]
    headers: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass
class Reply:
    calls: Sequence[tuple[str, dict | str]] = ()
    text: str = ""
    stop: str | None = None

    def __post_init__(self):
        if self.stop not in STOPS:
            raise ValueError(f"stop must be one of {STOPS}, not {self.stop!r}")

    @property
    def thinks(self):
        return bool(self.calls or self.text or self.stop)


@dataclass
class Failure:
    kind: str
    retry_after: float | str | None = None

    def __post_init__(self):
        if self.kind not in FAILURES:
            raise ValueError(f"kind must be one of {FAILURES}, not {self.kind!r}")


@dataclass
class Raw:
    """An answer in some server's own words."""

    status: int
    body: dict


def thought(turn):
    return f"Thinking about turn {turn}."


def signature(turn):
    # Whole groups of letters and digits survive an SDK that re-encodes as URL-safe base64.
    return base64.b64encode(f"signature-{turn:08d}".encode()).decode()


def as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def as_object(arguments):
    """For APIs that carry only objects: malformed text takes the form pydantic-ai gives it."""
    if not isinstance(arguments, str):
        return arguments
    parsed = parse_object(arguments)
    return {"INVALID_JSON": arguments} if parsed is None else parsed


def parse_object(text):
    """The JSON object in `text`, or None. Python's parser alone would let NaN through."""

    def refuse(constant):
        raise ValueError(constant)

    try:
        value = json.loads(text, parse_constant=refuse)
    except (TypeError, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
