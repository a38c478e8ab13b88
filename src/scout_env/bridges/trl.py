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
    """A row for each of the first `count` scenes. The row names it, so a group plays one scene."""
    require_extra("export", "datasets")
    from datasets import Dataset

    names = TaskSpec.of(count, {"scenes": scenes, **env_arguments}).scenes
    # TRL adds what `reset` returns to this message.
    prompt = [{"role": "user", "content": ""}]
    return Dataset.from_list([{"prompt": prompt, "scene": s, "turn_is": "call"} for s in names])


class ScoutEnvironment:
    """TRL makes a tool of each public method, from its annotations and its docstring.

    It tells of no reply's end, so each call is a turn. `prompt_file`, `tools_file`, `marks` and
    `compact` are as for `Chat`, and the docstrings are made from its tools. `measure`,
    `require_finish` and `half_value_m` are as for `TrainingReward`. TRL pays an episode once, so
    `dense` changes nothing. The other keyword arguments are the env's.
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
        self._episode = NarratedEpisode(self._player, self._narrator, scene)
        return _blocks([self._narrator.prompt, SILENCE_ENDS, *self._episode.opening])

    def get_reward(self) -> float:
        """The value of the map as it stands: by default, its `all_mean_iou`."""
        counts = self._player.info.get("finished") or not self._require_finish
        return self._player.total_reward if counts else 0.0

    def get_camera_pose(self) -> Blocks:
        return self._call("get_camera_pose")

    def get_camera_intrinsics(self) -> Blocks:
        return self._call("get_camera_intrinsics")

    def set_camera_position(self, x: float, y: float, z: float) -> Blocks:
        return self._call("set_camera_position", x=x, y=y, z=z)

    def move_camera(self, forward: float, right: float, up: float) -> Blocks:
        return self._call("move_camera", forward=forward, right=right, up=up)

    def rotate_camera(self, yaw_deg: float, pitch_deg: float) -> Blocks:
        return self._call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg)

    def capture_image(self) -> Blocks:
        return self._call("capture_image")

    def list_entities(self) -> Blocks:
        return self._call("list_entities")

    def triangulate_observations(self, id: str, observations: list[dict[str, Any]]) -> Blocks:
        return self._call("triangulate_observations", id=id, observations=observations)

    def submit_positions(self, predictions: list[dict[str, Any]]) -> Blocks:
        return self._call("submit_positions", predictions=predictions)

    def finish_mapping(self) -> Blocks:
        return self._call("finish_mapping")

    def _call(self, tool: str, /, **arguments: Any) -> Blocks:
        results, parts = self._episode.play([{"name": tool, "arguments": arguments}])
        return _blocks([*results, *parts])


@cache  # TRL rewards only the instances whose class is that of its first.
def _with_tools(full: type[Any], schemas: str, absent: frozenset[str]) -> type[Any]:
    """TRL looks for its tools on the class, so it takes a subclass to hide or reword some."""
    members: dict[str, Any] = dict.fromkeys(absent, property())
    for schema in json.loads(schemas):
        method = getattr(full, schema["name"])
        # A subclass's own docstring is kept. Ours is for the reference, and not for the model.
        if method is getattr(ScoutEnvironment, schema["name"]) or not method.__doc__:
            members[schema["name"]] = _described(method, schema)
    return type(full.__name__, (full,), members)


def _described(method: Callable[..., Blocks], schema: dict[str, Any]) -> Callable[..., Blocks]:
    @wraps(method)
    def tool(*arguments: Any, **keywords: Any) -> Blocks:
        return method(*arguments, **keywords)

    properties = schema["parameters"].get("properties", {})
    names = TOOL_TYPES[schema["name"]].model_fields
    lines = [f"    {name}: {_in_words(properties.get(name, {})) or name}" for name in names]
    tool.__doc__ = "\n".join([schema["description"], *(["", "Args:", *lines] if lines else [])])
    return tool


def _in_words(argument: dict[str, Any]) -> str:
    """An annotation cannot tell what is inside a list's entries, so the description does."""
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
