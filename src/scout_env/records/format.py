"""The names of a run folder's files, and the models of their content."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, Strict

from scout_env.envs.config import variants_in
from scout_env.envs.extra.functions import ExtraTool
from scout_env.task.rules import Preset

FORMAT_VERSION = 1

# The official harness's files, in each episode's folder.
GROUND_TRUTH = "ground_truth.json"
PREDICTIONS = "predictions.json"
TRACE = "agent_trace.jsonl"
EPISODE_INFO = "run_info.json"
USAGE = "token_usage.json"
BREAK = "run_error.json"
# In a batch of the harness's: one at the top, and one for each episode.
BATCH_SUMMARY = "batch_summary.json"
LOG = "run.log"
# Ours: one at the top, and one for each episode.
RUN = "run.json"
TURNS = "turns.jsonl"
START = "start.json"  # Only where an episode was restored from a state.
RESET = "reset.json"  # Only where it had a random start, or a target count of its own.
DIGESTS = "scene_digests.json"  # Only where its scene is not a generated home.
PLAYED_AS = "played_as.json"  # Only where it ended before the run's settings were changed.
FRAMES = "frame_*.png"
TOOL_IMAGES = "tool_*.png"  # Those that extra tools returned.
REPEAT_PREFIX = "repeat_"
# What is derived from the episodes, at the top.
METRICS_STEM = "eight_metrics"
STATISTICS = "statistics.json"
OBJECTS = "objects.csv"
REPORT = "report.html"
REPORT_FILES = "report.files"  # No episode's folder has a dot in its name.

Blame: TypeAlias = Literal["model", "provider", "agent", "user"] | None

BLAME: dict[str, Blame] = {
    # The episode has ended, and is scored.
    "finished": None,
    "no_tool_call": "model",
    "out_of_turns": "model",
    "refusal": "model",
    "output_limit": "model",
    "context_full": "model",
    "provider_limit": "provider",
    "abandoned": "user",
    # It has broken off, and a resumed run goes on with it.
    "provider_error": "provider",
    "worker_lost": "provider",
    "agent_error": "agent",
    "setup_error": "user",
    "stopped": "user",
}
"""Each reason for an episode to stop, and who is to blame for it."""

_FolderName = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
_Number = Annotated[FiniteFloat, Strict(), Field(ge=-1e9, le=1e9)]  # So that no volume overflows.
_Vector = tuple[_Number, _Number, _Number]
_Row = tuple[_Number, _Number, _Number, _Number]


class Run(BaseModel):
    """The content of `run.json`: all that decides the results, and the versions that made them."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    agent: str
    privileged: bool
    suite: str
    episodes: dict[_FolderName, str] = {}
    """Each episode's folder and scene, in the order of play."""
    protocol: Preset
    looks_version: int
    """The version of the built-in homes' looks. Their ground truth never changes."""
    env: dict[str, Any]
    """The env's other arguments that affect results."""
    seed: int = 0
    """Repeat r of each scene is reset with this plus r."""
    wrappers: list[str] = []
    """A description of each of the run's wrappers, from the innermost out."""
    agent_settings: dict[str, Any] = {}
    """The agent's own `settings`, or a model's."""
    agent_arguments: dict[str, Any] | None = None
    """What the agent was made with. None where that was not recorded."""
    code: dict[str, str] | None = None
    """A checksum for each of the user's own modules. None where they were not recorded."""
    changes: list[str] = []
    """What changed between its episodes. With any, its scores are mixed."""
    turn_is: Literal["reply", "call"] = "reply"
    """A bridge that cannot see where a model's reply ends counts each call as a turn."""
    notes: dict[str, Any] = {}
    """What is worth keeping, and may change when the run is resumed."""
    versions: dict[str, str]
    resumed_with: list[dict[str, Any]] = []
    """The `notes` and `versions` that each resume changed."""

    @property
    def variants(self) -> list[str]:
        """The env's arguments that depart from the benchmark, each as `name=value`."""
        return variants_in(self.env)

    @property
    def extra_tools(self) -> list[ExtraTool]:
        """Its extra tools, which have their schemas and no functions."""
        return list(map(ExtraTool.from_record, self.env.get("extra_tools", ())))


class Usage(BaseModel):
    """The tokens and cost of a turn or of many. The input count includes cached tokens."""

    model_config = ConfigDict(frozen=True)

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: Annotated[FiniteFloat, Field(ge=0)] | None = None
    """The cost, or None if a part of it has no known price."""

    def priced(self, price: tuple[float, float]) -> Self:
        """Returns a copy with a cost, at `price` USD for a million input and output tokens."""
        cost_usd = (self.input_tokens * price[0] + self.output_tokens * price[1]) / 1e6
        return self.model_copy(update={"cost_usd": cost_usd})

    def __add__(self, other: Self) -> Self:
        pairs = ((name, mine, getattr(other, name)) for name, mine in self)
        return self.model_validate(
            {name: None if None in (a, b) else a + b for name, a, b in pairs}
        )


NO_USAGE = Usage(cost_usd=0.0)


class Memo(BaseModel):
    """What an agent saves with a turn. Reports read these keys, and others are its own."""

    model_config = ConfigDict(extra="allow")

    text: str = ""
    thinking: str = ""
    usage: Usage | None = None
    cut_short: Literal["refusal", "output_limit"] | None = None


class RecordedCall(BaseModel):
    """A stored tool call. Its arguments are text, so that broken ones are kept too."""

    name: str
    arguments: str


class RecordedTurn(BaseModel):
    """A line of `turns.jsonl`. These lines alone are enough to replay an episode."""

    turn: int
    calls: list[RecordedCall]
    results: list[dict[str, Any]]
    memo: Memo | None = None
    action: Any = None
    """The agent's own action, where wrappers or arrays lie between it and the calls."""
    results_seen: Any = None
    """The results as the agent got them, where a wrapper changed them."""

    @property
    def usage(self) -> Usage:
        """The turn's tokens and cost, which are zero if the agent reported none."""
        return self.memo.usage if self.memo and self.memo.usage else NO_USAGE


def total_usage(turns: Iterable[RecordedTurn]) -> Usage:
    """Returns the summed tokens and cost of some turns."""
    return sum((turn.usage for turn in turns), NO_USAGE)


class Break(BaseModel):
    """The content of `run_error.json`, which says why an episode has broken off."""

    reason: str = "error"
    error: Any = ""
    refused_again: bool = False
    """Whether the try before it was refused at the same turn, in the same words."""


class EpisodeOrigin(BaseModel):
    """The labels in our `run_info.json`, by which an episode keeps them if it is moved."""

    agent: str
    privileged: bool
    protocol: Preset
    variants: list[str] = []
    wrappers: list[str] = []
    scene: str | None = None
    end_reason: str | None = None
    turns: int = 0
    doubts: list[str] = []


class StartFile(BaseModel):
    """The content of `start.json`: the state of `Episodes`, for an episode that was restored."""

    model_config = ConfigDict(extra="allow")

    frame_poses: list[tuple[_Row, _Row, _Row, _Row]] = Field(min_length=1)


class ResetOptions(BaseModel):
    """The content of `reset.json`: the options of `reset` that begin the episode again."""

    target_count: int | None = None
    start: _Vector | None = None


class Versioned(BaseModel):
    """The one key that tells our JSON files from the official harness's."""

    format_version: int = 0
    """The official files have none."""


class TrueObject(BaseModel):
    """One target in `ground_truth.json`."""

    id: str
    category: str
    group: str
    center_world_m: _Vector
    bbox_world_min_m: _Vector
    bbox_world_max_m: _Vector


class GroundTruthFile(BaseModel):
    """The content of `ground_truth.json`, in the official format."""

    target_radius_m: _Number | None
    """None if the official harness was told to keep every object."""
    origin_world_m: _Vector
    camera_to_world_rotation: tuple[_Vector, _Vector, _Vector]
    objects: list[TrueObject] = Field(min_length=1)


class Prediction(BaseModel):
    """One submitted centre, in metres in the task frame."""

    id: str
    xyz_m: _Vector


class PredictionsFile(BaseModel):
    """The content of `predictions.json`, in the official format."""

    predictions: list[Prediction]
