"""An `environment_factory` for TRL's `GRPOTrainer`, and the rows of its data set."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any, TypeAlias

from PIL import Image

from scout_env.bridges.narrated import CALLS_AS_TURNS, NarratedEpisode
from scout_env.chat.narrator import Narrator, Part
from scout_env.chat.options import ChatOptions, FilePath, MarkScale
from scout_env.envs.single import ScoutEnv
from scout_env.errors import UnavailableError
from scout_env.records.player import Player
from scout_env.runner.specs import TaskSpec
from scout_env.task.rules import Rules
from scout_env.task.tools import tools_without
from scout_env.task.wording import fitted

__all__ = ["CHAT_TEMPLATE_KWARGS", "ScoutEnvironment", "make_dataset"]

Blocks: TypeAlias = list[dict[str, Any]]

CHAT_TEMPLATE_KWARGS = {"processor_kwargs": {"images_kwargs": {"return_tensors": "pt"}}}
"""For `GRPOConfig`. Until a tool returns an image, TRL takes the first frame's pixels for a
tensor, and fails on the list that many processors give by default."""

_SILENCE_ENDS = "A reply with no tool call ends the episode."


def make_dataset(count: int, scenes: Any = "train", **env_arguments: Any) -> Any:
    """A row for each of the first `count` scenes. The row names it, so a group plays one scene."""
    try:
        from datasets import Dataset
    except ModuleNotFoundError:
        raise UnavailableError("This needs TRL. Run: pip install trl") from None
    names = TaskSpec.of(count, {"scenes": scenes, **env_arguments}).scenes
    # TRL adds what `reset` returns to this message.
    prompt = [{"role": "user", "content": ""}]
    return Dataset.from_list([{"prompt": prompt, "scene": s, "turn_is": "call"} for s in names])


class ScoutEnvironment:
    """TRL makes a tool of each public method, from its annotations and its docstring.

    It tells of no reply's end, so each call is a turn. The keyword arguments are the env's.
    """

    def __init__(
        self,
        *,
        prompt_file: FilePath | None = None,
        marks: MarkScale = "pixels",
        **env_arguments: Any,
    ) -> None:
        if not ScoutEnvironment.capture_image.__doc__:
            raise UnavailableError("TRL reads the tools from docstrings. Run Python without -OO.")
        defaults: dict[str, Any] = {"scenes": "train", "max_turns": CALLS_AS_TURNS}
        self._env = ScoutEnv(**defaults | env_arguments)
        self._player = Player(self._env)
        options = ChatOptions.read(prompt_file, marks=marks)
        self._narrator = Narrator(self._env.rules, options, call_is_a_turn=True)
        if (rules := self._env.rules).absent_tools or rules.camera != "free":
            self.__class__ = _with_tools_of(type(self), rules)

    def reset(self, scene: str, **_: Any) -> Blocks:
        self._episode = NarratedEpisode(self._player, self._narrator, scene)
        return _blocks([self._narrator.prompt, _SILENCE_ENDS, *self._episode.opening])

    def get_reward(self) -> float:
        """The `all_mean_iou` of the map as it stands, since TRL may stop an episode anywhere."""
        return self._env.privileged.metrics()["all_mean_iou"]

    def get_camera_pose(self) -> Blocks:
        """Returns the camera's position, in metres, and its rotation, both in the task frame."""
        return self._call("get_camera_pose")

    def get_camera_intrinsics(self) -> Blocks:
        """Returns the pinhole camera's matrix, and the width and height that pixels refer to."""
        return self._call("get_camera_intrinsics")

    def set_camera_position(self, x: float, y: float, z: float) -> Blocks:
        """Jumps to a position in the task frame. The orientation stays as it is.

        Args:
            x: Metres ahead of the first camera.
            y: Metres to its left.
            z: Metres above it.
        """
        return self._call("set_camera_position", x=x, y=y, z=z)

    def move_camera(self, forward: float, right: float, up: float) -> Blocks:
        """Moves the camera by at most 1 m in all. It passes through walls and objects.

        Args:
            forward: Metres ahead, level with the floor.
            right: Metres to the right, level with the floor.
            up: Metres straight up.
        """
        return self._call("move_camera", forward=forward, right=right, up=up)

    def rotate_camera(self, yaw_deg: float, pitch_deg: float) -> Blocks:
        """Turns the camera from where it now looks, by at most 180 degrees on each axis.

        Args:
            yaw_deg: About the vertical; positive turns left.
            pitch_deg: Positive looks up.
        """
        return self._call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg)

    def capture_image(self) -> Blocks:
        """Takes a picture. Its frame name can be used to triangulate from then on."""
        return self._call("capture_image")

    def list_entities(self) -> Blocks:
        """Lists the objects to locate, and the radius that holds their centres."""
        return self._call("list_entities")

    def triangulate_observations(self, id: str, observations: list[dict[str, Any]]) -> Blocks:
        """Finds the point that you marked in frames from different positions. It does not submit.

        Args:
            id: The entity that the pixels show.
            observations: Two or more, each like {"frame": "frame_0000.png", "pixel_xy": [u, v]}.
        """
        return self._call("triangulate_observations", id=id, observations=observations)

    def submit_positions(self, predictions: list[dict[str, Any]]) -> Blocks:
        """Adds object centres to your map. Submitting an id again replaces its position.

        Args:
            predictions: Each like {"id": "mug-0", "xyz_m": [x, y, z]}, in the task frame.
        """
        return self._call("submit_positions", predictions=predictions)

    def finish_mapping(self) -> Blocks:
        """Ends the episode, with the map as it stands."""
        return self._call("finish_mapping")

    def _call(self, tool: str, /, **arguments: Any) -> Blocks:
        results, parts = self._episode.play([{"name": tool, "arguments": arguments}])
        return _blocks([*results, *parts])


def _with_tools_of(full: type[Any], rules: Rules) -> type[Any]:
    """TRL looks for its tools on the class, so it takes a subclass to hide or reword some."""
    members: dict[str, Any] = dict.fromkeys(rules.absent_tools, property())
    for name in tools_without(rules.absent_tools):
        members[name] = _reworded(getattr(full, name), rules)
    return type(full.__name__, (full,), members)


def _reworded(method: Callable[..., Blocks], rules: Rules) -> Callable[..., Blocks]:
    @wraps(method)
    def tool(*arguments: Any, **keywords: Any) -> Blocks:
        return method(*arguments, **keywords)

    tool.__doc__ = method.__doc__ and fitted(method.__doc__, rules)
    return tool


def _blocks(parts: list[Part]) -> Blocks:
    # Chat templates join the blocks with nothing between them.
    return [
        {"type": "text", "text": f"{part}\n"}
        if isinstance(part, str)
        else {"type": "image", "image": Image.open(BytesIO(part.data)).convert("RGB")}
        for part in parts
    ]
