"""The files of a run folder, and what we read from each."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, Strict

FORMAT_VERSION = 1

# The official harness's files, in each episode's folder.
GROUND_TRUTH = "ground_truth.json"
PREDICTIONS = "predictions.json"
TRACE = "agent_trace.jsonl"
EPISODE_INFO = "run_info.json"
# Ours: one at the top, and one for each episode.
RUN = "run.json"
TURNS = "turns.jsonl"

_Number = Annotated[FiniteFloat, Strict()]
_Vector = tuple[_Number, _Number, _Number]


class Run(BaseModel):
    """`run.json`: all that decides the results, and the versions that made them."""

    model_config = ConfigDict(frozen=True)

    format_version: Literal[1] = 1
    agent: str
    privileged: bool
    suite: str
    scenes: list[str]
    """The episodes' folders, in the order of play."""
    env: dict[str, Any]
    versions: dict[str, str]


class Versioned(BaseModel):
    format_version: int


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
