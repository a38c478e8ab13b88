"""An `environment_factory` for TRL's `GRPOTrainer`, and the rows of its data set."""

import json
from collections.abc import Callable
from functools import cache, wraps
from importlib.metadata import distributions
from typing import Any, TypeAlias

from scout_env.bridges.narrated import CALLS_AS_TURNS, CHAT_KEYWORDS, NarratedEpisode, take
from scout_env.chat.compact import narrator_for, shape_of
from scout_env.chat.narrator import Part
from scout_env.chat.options import ChatOptions
from scout_env.chat.prompts import SILENCE_ENDS
from scout_env.envs.single import ScoutEnv
from scout_env.extras import require_extra
from scout_env.records.player import Player
from scout_env.runner.specs import TaskSpec
from scout_env.task.tools import TOOL_TYPES
from scout_env.wrappers.training_reward import HALF_VALUE_M, Measure, TrainingReward

__all__ = ["CHAT_TEMPLATE_KWARGS", "ScoutEnvironment", "make_dataset"]

Blocks: TypeAlias = list[dict[str, Any]]

_IS_TRL_1_20 = any(each.version.startswith("1.20.") for each in distributions(name="trl"))
CHAT_TEMPLATE_KWARGS: dict[str, Any] = (
    {"processor_kwargs": {"images_kwargs": {"return_tensors": "pt"}}} if _IS_TRL_1_20 else {}
)
"""For `GRPOConfig`. TRL 1.20 takes the first frame's pixels for a tensor, and fails on the list
that many processors give by default. Later versions take the list, and fail on this setting."""


def make_dataset(count: int, scenes: Any = "train", **env_arguments: Any) -> Any:
    """Makes a `datasets.Dataset` for `GRPOTrainer`, with a row for each scene.

    A row names its scene, so all the rollouts of a group play the same one.

    Args:
        count: The number of scenes, from the first.
        scenes: A suite, or anything else that the env takes as `scenes`.
        **env_arguments: The env's other keyword arguments, such as `data_dir`.
    """
    require_extra("export", "datasets")
    from datasets import Dataset

    names = TaskSpec.of(count, {"scenes": scenes, **env_arguments}).scenes
    # TRL adds what `reset` returns to this message.
    prompt = [{"role": "user", "content": ""}]
    return Dataset.from_list([{"prompt": prompt, "scene": s, "turn_is": "call"} for s in names])


class ScoutEnvironment:
    """An `environment_factory` for TRL's `GRPOTrainer`, in which each tool call is a turn.

    TRL makes a tool of each public method, from its annotations and its docstring. On an instance,
    those docstrings are the tool descriptions of an evaluation. Each tool returns content blocks:
    its result, any frame, and any reminder.

    Args:
        measure: `"iou"` or `"distance"`, as for `TrainingReward`.
        dense: It changes nothing, since TRL rewards an episode once.
        require_finish: Whether an episode that ends without `finish_mapping` gets no reward.
        half_value_m: With `"distance"`, the error in metres at which a target's value halves.
        **arguments: `prompt_file`, `tools_file`, `marks` and `compact` are as for `Chat`. The
            others are the env's, and `max_turns` is 1,000 by default.
    """

    def __init__(
        self,
        *,
        measure: Measure = "iou",
        dense: bool = False,
        require_finish: bool = False,
        half_value_m: float = HALF_VALUE_M,
        **arguments: Any,
    ) -> None:
        options = ChatOptions(**take(arguments, CHAT_KEYWORDS))
        arguments.setdefault("max_turns", CALLS_AS_TURNS)
        self._env = env = ScoutEnv(**arguments)
        # The reward is always dense, since TRL may stop an episode anywhere.
        paying = TrainingReward(env, measure=measure, dense=True, half_value_m=half_value_m)
        self._player, self._require_finish = Player(paying), require_finish
        self._narrator = narrator_for(env.rules, options, call_is_a_turn=True)
        full: type = type(self)
        self.__class__ = _with_tools(full, json.dumps(self._narrator.tools), env.rules.absent_tools)

    def reset(self, scene: str, **_: Any) -> Blocks:
        """Starts an episode in a row's scene, and returns the prompt and first frame as blocks."""
        self._episode = NarratedEpisode(self._player, self._narrator, scene)
        return _blocks([self._narrator.prompt, SILENCE_ENDS, *self._episode.opening])

    def get_reward(self) -> float:
        """Returns the value of the map as it stands, which by default is its `all_mean_iou`."""
        counts = self._player.info.get("finished") or not self._require_finish
        return self._player.total_reward if counts else 0.0

    def get_camera_pose(self) -> Blocks:
        """Reports the camera's pose in the task frame."""
        return self._call("get_camera_pose")

    def get_camera_intrinsics(self) -> Blocks:
        """Reports the camera's focal lengths and principal point, in pixels."""
        return self._call("get_camera_intrinsics")

    def set_camera_position(self, x: float, y: float, z: float) -> Blocks:
        """Moves the camera to a point of the task frame, in metres."""
        return self._call("set_camera_position", x=x, y=y, z=z)

    def move_camera(self, forward: float, right: float, up: float) -> Blocks:
        """Moves the camera relative to its heading, in metres."""
        return self._call("move_camera", forward=forward, right=right, up=up)

    def rotate_camera(self, yaw_deg: float, pitch_deg: float) -> Blocks:
        """Turns the camera left and up, in degrees."""
        return self._call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg)

    def capture_image(self) -> Blocks:
        """Captures a frame from the camera's pose."""
        return self._call("capture_image")

    def list_entities(self) -> Blocks:
        """Lists the objects to map."""
        return self._call("list_entities")

    def triangulate_observations(self, id: str, observations: list[dict[str, Any]]) -> Blocks:
        """Triangulates an object's point from marks, which each have a `frame` and a `pixel_xy`."""
        return self._call("triangulate_observations", id=id, observations=observations)

    def submit_positions(self, predictions: list[dict[str, Any]]) -> Blocks:
        """Submits or revises objects' centres, which each have an `id` and an `xyz_m`."""
        return self._call("submit_positions", predictions=predictions)

    def finish_mapping(self) -> Blocks:
        """Ends the episode."""
        return self._call("finish_mapping")

    def _call(self, tool: str, /, **arguments: Any) -> Blocks:
        results, parts = self._episode.play([{"name": tool, "arguments": arguments}])
        return _blocks([*results, *parts])


@cache  # TRL rewards only the instances whose class is that of its first.
def _with_tools(full: type[Any], schemas: str, absent: frozenset[str]) -> type[Any]:
    """Makes a subclass with these tools' descriptions, since TRL looks for tools on the class."""
    members: dict[str, Any] = dict.fromkeys(absent, property())
    for schema in json.loads(schemas):
        method = getattr(full, schema["name"])
        # A subclass's own docstring is kept. Ours is for the reference, and not for the model.
        if method is getattr(ScoutEnvironment, schema["name"]) or not method.__doc__:
            members[schema["name"]] = _described(method, schema)
    return type(full.__name__, (full,), members)


def _described(method: Callable[..., Blocks], schema: dict[str, Any]) -> Callable[..., Blocks]:
    """Returns a copy of the method whose docstring is made from the tool's schema."""

    @wraps(method)
    def tool(*arguments: Any, **keywords: Any) -> Blocks:
        return method(*arguments, **keywords)

    properties = schema["parameters"].get("properties", {})
    names = TOOL_TYPES[schema["name"]].model_fields
    lines = [f"    {name}: {_in_words(properties.get(name, {})) or name}" for name in names]
    tool.__doc__ = "\n".join([schema["description"], *(["", "Args:", *lines] if lines else [])])
    return tool


def _in_words(argument: dict[str, Any]) -> str:
    """Describes an argument with the fields of its entries, which an annotation cannot show."""
    inner = argument.get("items", {}).get("properties", {}).items()
    fields = (f"{name} - {each['description']}" for name, each in inner if "description" in each)
    return " ".join(filter(None, [argument.get("description"), shape_of(argument), *fields]))


def _blocks(parts: list[Part]) -> Blocks:
    # Chat templates join the blocks with nothing between them.
    return [
        {"type": "text", "text": f"{part}\n"}
        if isinstance(part, str)
        else {"type": "image", "image": part.picture()}
        for part in parts
    ]
