"""Reads an episode's settings, end and tokens from the official harness's files."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, Field, PositiveInt, ValidationError, model_validator

from scout_env.errors import ScoutError
from scout_env.files import Model, read_json, read_text
from scout_env.records import format as files
from scout_env.task.rules import Rules
from scout_env.task.tools import CaptureImage

_LOG_SHOWN = 300
_ENDS = {
    None: "provider_error",
    "agent_stopped_without_finish": "no_tool_call",
    "tool_protocol_error": "out_of_turns",  # Every call failed, until no turn was left.
}
"""By the `type` in `run_error.json`."""


class Settings(BaseModel):
    """The harness's `run_info.json`. It has no effort on Chat Completions, where none is sent."""

    model: str | None = None
    reasoning_effort: str | None = None
    max_turns: PositiveInt | None = None


class _Summary(Settings):
    """The harness's `batch_summary.json`, which has the flags of the batch's latest invocation."""

    api_backend: str = "openai"
    api_mode: str | None = None
    models_used: list[str] = []


class _Error(BaseModel):
    """`run_error.json`, or the trace's line for a request that failed."""

    type: str | None = None
    turn: int | None = None
    error: Any = ""

    def as_break(self) -> files.Break:
        return files.Break(reason=_ENDS.get(self.type, "error"), error=self.error)


def _count(*keys: str) -> Any:
    return Field(0, ge=0, validation_alias=AliasChoices(*keys))


class _Usage(files.Usage):
    """The harness's token counts. Its input count includes cached tokens, as ours does."""

    input_tokens: int = _count("input_tokens", "prompt_tokens")
    output_tokens: int = _count("output_tokens", "completion_tokens")
    cache_read_tokens: int = _count("cached_input_tokens", "cache_read_tokens")
    cache_write_tokens: int = _count("cache_creation_input_tokens", "cache_write_tokens")

    @model_validator(mode="before")
    @classmethod
    def _without_unreported(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class _Frame(BaseModel):
    width: Annotated[int, Field(gt=0, lt=2**16)]


@dataclass(frozen=True)
class HarnessEpisode:
    """How the official harness played an episode."""

    settings: Settings
    rules: Rules
    stop: files.Break
    """Why it stopped, if it did not finish."""

    @classmethod
    def read(cls, folder: Path, trace: list[Any]) -> Self:
        """Reads the episode in `folder`, given the parsed lines of its trace."""
        settings = _optional(folder / files.EPISODE_INFO, Settings) or batch_settings(folder.parent)
        max_turns = settings.max_turns or Rules.max_turns
        rules = Rules("reference", render_size=_frame_size(trace), max_turns=max_turns)
        return cls(settings, rules, _stop(folder, trace, max_turns))


def batch_settings(folder: Path) -> Settings:
    """Returns the settings in a batch's summary, or empty ones if it has none."""
    summary = _optional(folder / files.BATCH_SUMMARY, _Summary) or _Summary()
    chat = (summary.api_backend, summary.api_mode) == ("openai", "chat")
    return Settings(
        model=", ".join(summary.models_used) or summary.model,
        reasoning_effort=None if chat else summary.reasoning_effort,
        max_turns=summary.max_turns,
    )


def is_reply(line: Any) -> bool:
    """Returns whether a trace's line is a model's reply, not a result or a failed request."""
    return isinstance(line, dict) and "turn" in line and "error" not in line


def reply_usage(line: dict[str, Any]) -> files.Usage | None:
    """Returns the tokens that a reply's line records, if it has any."""
    with suppress(ValidationError):
        return _as_usage(_Usage.model_validate(line.get("usage")))
    return None


def recorded_usage(folder: Path) -> files.Usage | None:
    """Returns an episode's total tokens, if the harness wrote them."""
    return _as_usage(_optional(folder / files.USAGE, _Usage))


def recorded_break(folder: Path) -> files.Break:
    """Reads why an episode stopped from the harness's `run_error.json`."""
    return read_json(folder / files.BREAK, _Error).as_break()


def without_predictions(folder: Path) -> files.Break:
    """Returns why a scene of a batch has nothing to score."""
    if not folder.exists():
        return files.Break(reason="not_started")
    said = "The harness crashed, or is still playing it."
    with suppress(ScoutError, IndexError):
        log = read_text(folder / files.LOG)
        said += f" {files.LOG} ends: {log.strip().splitlines()[-1][:_LOG_SHOWN]}"
    return files.Break(reason="no_predictions", error=said)


def _stop(folder: Path, trace: list[Any], max_turns: int) -> files.Break:
    match trace:
        case [*_, {"turn": _, "error": said}]:
            return _Error(error=said).as_break()
    replies = sum(map(is_reply, trace))
    error = _optional(folder / files.BREAK, _Error)
    # Played again in the same folder, a scene gets a new trace and keeps the old error.
    outlived = replies >= max_turns and error and error.turn not in (None, replies - 1)
    if error and not outlived:
        return error.as_break()
    if not (folder / files.TRACE).exists():
        return files.Break(reason="unknown", error="It has no trace, so its end is unknown.")
    return files.Break(reason="out_of_turns" if replies >= max_turns else "unfinished")


def _frame_size(trace: list[Any]) -> int:
    for line in trace:
        if isinstance(line, dict) and line.get("tool") == CaptureImage.name:
            with suppress(ValidationError):
                return _Frame.model_validate(line.get("result")).width
    return Rules.render_size


def _as_usage(usage: _Usage | None) -> files.Usage | None:
    return files.Usage(**dict(usage)) if usage and usage.input_tokens else None


def _optional(path: Path, model: type[Model]) -> Model | None:
    """Reads a file that no score needs, or returns None if it is absent or damaged."""
    with suppress(ScoutError):
        return read_json(path, model)
    return None
