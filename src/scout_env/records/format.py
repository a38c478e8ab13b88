"""The files of a run folder, and what we read from each."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, Strict

from scout_env.task.rules import Preset

FORMAT_VERSION = 1

# The official harness's files, in each episode's folder.
GROUND_TRUTH = "ground_truth.json"
PREDICTIONS = "predictions.json"
TRACE = "agent_trace.jsonl"
EPISODE_INFO = "run_info.json"
# Ours: one at the top, and one for each episode.
RUN = "run.json"
TURNS = "turns.jsonl"

_FolderName = Annotated[str, Field(pattern=r"^\w[\w-]*$")]
_Number = Annotated[FiniteFloat, Strict()]
_Vector = tuple[_Number, _Number, _Number]


class Run(BaseModel):
    """`run.json`: all that decides the results, and the versions that made them."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    agent: str
    privileged: bool
    suite: str
    episodes: dict[_FolderName, str]
    """Each episode's folder and scene, in the order of play."""
    protocol: Preset
    looks_version: int
    """Of the built-in homes: their ground truth never changes, but their frames may."""
    env: dict[str, Any]
    """Those other arguments of the env that bear on results."""
    versions: dict[str, str]


class EpisodeOrigin(BaseModel):
    """What our `run_info.json` says of its run, so that a moved episode keeps its labels."""

    agent: str
    privileged: bool
    protocol: Preset


class Versioned(BaseModel):
    format_version: int = 0
    """The official files have none."""


class TrueObject(BaseModel):
    id: str
    category: str
    group: str
    center_world_m: _Vector
    bbox_world_min_m: _Vector
    bbox_world_max_m: _Vector


class GroundTruthFile(BaseModel):
    target_radius_m: _Number
    origin_world_m: _Vector
    camera_to_world_rotation: tuple[_Vector, _Vector, _Vector]
    objects: list[TrueObject] = Field(min_length=1)


class Prediction(BaseModel):
    id: str
    xyz_m: _Vector


class PredictionsFile(BaseModel):
    predictions: list[Prediction]
