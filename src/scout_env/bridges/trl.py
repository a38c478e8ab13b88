"""An `environment_factory` for TRL's `GRPOTrainer`, and the rows of its data set."""

from importlib.metadata import distributions
from typing import Any

from scout_env.bridges.narrated import CALLS_AS_TURNS, CHAT_KEYWORDS, NarratedEpisode, take
from scout_env.bridges.templates import check_template
from scout_env.bridges.trainers import variables_of_caller
from scout_env.bridges.trl_tools import Blocks, with_tools
from scout_env.chat.compact import narrator_for
from scout_env.chat.narrator import Part, as_json
from scout_env.chat.options import ChatOptions
from scout_env.chat.prompts import SILENCE_ENDS
from scout_env.envs.single import ScoutEnv
from scout_env.extras import require_extra
from scout_env.records.player import Player
from scout_env.runner.specs import TaskSpec
from scout_env.wrappers.training_reward import HALF_VALUE_M, Measure, TrainingReward

__all__ = ["CHAT_TEMPLATE_KWARGS", "ScoutEnvironment", "make_dataset"]

_IS_TRL_1_20 = any(each.version.startswith("1.20.") for each in distributions(name="trl"))
CHAT_TEMPLATE_KWARGS: dict[str, Any] = (
    {"processor_kwargs": {"images_kwargs": {"return_tensors": "pt"}}} if _IS_TRL_1_20 else {}
)
"""For `GRPOConfig`. TRL 1.20 takes the first frame's pixels for a tensor, and fails on the list
that many processors give by default. Later versions take the list, and fail on this setting."""
_TEXT_AND_IMAGE = [{"type": "text", "text": "A frame:"}, {"type": "image"}]
_CALL = {"type": "function", "function": {"name": "capture_image", "arguments": {}}}
_SAMPLE: list[dict[str, Any]] = [
    {"role": "user", "content": _TEXT_AND_IMAGE},
    {"role": "assistant", "content": "", "tool_calls": [_CALL]},
    {"role": "tool", "name": "capture_image", "content": _TEXT_AND_IMAGE},
]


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
    its result, any frame, and any reminder. Each of the env's `extra_tools` is a method too.

    Args:
        measure: `"iou"` or `"distance"`, as for `TrainingReward`.
        dense: It changes nothing, since TRL rewards an episode once.
        require_finish: Whether an episode that ends without `finish_mapping` gets no reward.
        half_value_m: With `"distance"`, the error in metres at which a target's value halves.
        **arguments: `prompt_file`, `tools_file`, `marks` and `compact` are as for `Chat`. The
            others are the env's, and `max_turns` is 1,000 by default.

    Raises:
        InputError: The trainer's chat template would lose the calls or their images.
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
        self.__class__ = with_tools(full, ScoutEnvironment, as_json(self._narrator.tools))
        if processor := variables_of_caller("trl", "__init__").get("processing_class"):
            tools = [{"type": "function", "function": tool} for tool in self._narrator.tools]
            check_template(processor, _SAMPLE, tools)

    def reset(self, scene: str, **_: Any) -> Blocks:
        """Starts an episode in a row's scene, and returns the prompt and first frame as blocks."""
        self._episode = NarratedEpisode(self._player, self._narrator, scene)
        self._rewards = [0.0]  # What is due after each number of calls.
        return _blocks([self._narrator.prompt, SILENCE_ENDS, *self._episode.opening])

    def get_reward(self) -> float:
        """Returns the value of the map, which by default is its `all_mean_iou`.

        Calls that TRL rolled back, because their results would not fit, earn nothing.
        """
        if self._episode.failure:  # TRL has caught it, and shown it to the model as a result.
            raise self._episode.failure
        if scoring := variables_of_caller("trl", "_calculate_rewards"):
            completion = scoring["completions"][scoring["self"].environments.index(self)]
            if completion[-1].get("tool_calls"):  # These have no results.
                # The errors that TRL makes itself are text, and our results are lists.
                kept = [m for m in completion if m["role"] == "tool" and type(m["content"]) is list]
                return self._rewards[: len(kept) + 1][-1]
        return self._rewards[-1]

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
        counts = self._player.info.get("finished") or not self._require_finish
        self._rewards.append(self._player.total_reward if counts else 0.0)
        return _blocks([*results, *parts])


def _blocks(parts: list[Part]) -> Blocks:
    # Chat templates join the blocks with nothing between them.
    return [
        {"type": "text", "text": f"{part}\n"}
        if isinstance(part, str)
        else {"type": "image", "image": part.picture()}
        for part in parts
    ]
