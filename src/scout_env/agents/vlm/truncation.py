"""Detects, from its counts of input tokens, a server that silently cuts the history."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pydantic_ai.messages import ModelResponse, ThinkingPart


class Shrinkage(NamedTuple):
    """The counts of input tokens of two requests, where the later should have had more."""

    before: int
    after: int
    is_certain: bool
    """False if the server seems to count only the tokens that were not in its cache."""


def shrinkage(replies: Sequence[ModelResponse]) -> Shrinkage | None:
    """Returns the last two counts if they show that the history did not grow, and otherwise None.

    Replies without a count are skipped, and so are those from another host of a router, whose
    chat template may differ.
    """
    counted = [
        (turn, _input_tokens(reply))
        for turn, reply in enumerate(replies)
        if _input_tokens(reply) and _host(reply) == _host(replies[-1])
    ]
    if len(counted) < 2 or not _input_tokens(replies[-1]):
        return None
    (earlier_turn, before), (_, after) = counted[-2:]
    counts = [count for _, count in counted]
    # A chat template may drop the reasoning of past turns, which the earlier request still had.
    droppable = sum(map(_reasoning_tokens, replies[:earlier_turn]))
    has_grown = any(first < second for first, second in pairwise(counts))
    is_stuck = has_grown and counts[-3:] == [after] * 3
    if after + droppable >= before and not is_stuck:
        return None
    # A server that cuts keeps its context nearly full. One that counts only new tokens does not.
    peaks = accumulate(counts, max)
    is_certain = all(2 * (n + droppable) >= peak for n, peak in zip(counts, peaks, strict=True))
    return Shrinkage(before, after, is_certain)


def _host(reply: ModelResponse) -> tuple[str | None, object]:
    return reply.model_name, (reply.provider_details or {}).get("served_by")


def _input_tokens(reply: ModelResponse) -> int:
    total, cached = reply.usage.input_tokens, reply.usage.cache_read_tokens
    return total + cached if cached > total else total  # Some servers count the two apart.


def _reasoning_tokens(reply: ModelResponse) -> int:
    """Returns an upper bound on a reply's reasoning tokens.

    A token has at least one character, but the text of signed reasoning may be only a summary.
    """
    details = reply.usage.details
    if reported := details.get("reasoning_tokens") or details.get("thoughts_tokens"):
        return reported
    is_signed = "signed_reasoning" in (reply.provider_details or {}) or any(
        isinstance(part, ThinkingPart) and part.signature for part in reply.parts
    )
    output = reply.usage.output_tokens
    return output if is_signed else min(output, len(reply.thinking or ""))
