"""Puts an episode into words and pictures, in no provider's format. It holds no state."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from PIL import Image

from scout_env.arrays import Pixels
from scout_env.chat import prompts
from scout_env.chat.options import ChatOptions, digest
from scout_env.envs.frames import require_same_frame
from scout_env.errors import InputError
from scout_env.task import messages
from scout_env.task.faults import Fault
from scout_env.task.parsing import CallError, parse_arguments
from scout_env.task.rules import Rules
from scout_env.task.schemas import tool_schemas
from scout_env.task.tools import Call, ListEntities, TriangulateObservations, frame_name
from scout_env.task.wording import fitted, worded

JPEG_QUALITY = 82
_SCALE = 1000


@dataclass(frozen=True)
class Jpeg:
    data: bytes

    @classmethod
    def of(cls, image: Pixels) -> Self:
        file = BytesIO()
        Image.fromarray(image).save(file, "JPEG", quality=JPEG_QUALITY)
        return cls(file.getvalue())

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:image/jpeg;base64,{self.base64}"


Part: TypeAlias = str | Jpeg


class Feedback(NamedTuple):
    """APIs refuse an image between a turn's results, so all the results come first."""

    results: list[str]
    parts: list[Part]
    """A user message: the labelled frames, and any reminder. It may be empty."""


class Narrator:
    def __init__(self, rules: Rules, options: ChatOptions, call_is_a_turn: bool = False) -> None:
        self.rules, self.options = rules, options
        own_prompt = options.prompt and options.prompt.text
        self.prompt = own_prompt or prompts.task_prompt(rules, call_is_a_turn)
        own_tools = options.users_tools()
        self.tools = [each | own_tools.get(each["name"], {}) for each in _our_tools(rules, options)]
        for file, text in (options.prompt, self.prompt), (options.tools, _as_text(self.tools)):
            if file and (named := sorted(name for name in rules.absent_tools if name in text)):
                raise InputError(f"{file.name} tells of {named[0]}, which is not among the tools.")

    def deciding(self) -> dict[str, Any]:
        """For the run's record: what must stay the same when it is resumed."""
        return {
            "prompt_sha256": digest(self.options.prompt, self.prompt),
            "tools_sha256": digest(self.options.tools, self.tools),
            "marks": self.options.marks,
            "keep_images": self.options.keep_images,
        }

    def notes(self) -> dict[str, Any]:
        files = {"prompt_file": self.options.prompt, "tools_file": self.options.tools}
        names = {key: file and file.name for key, file in files.items()}
        return names | {"prompt": self.prompt, "tools": self.tools}

    def opening(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Part]:
        """The first user message, from what `reset` returned."""
        lines, absent = [], self.rules.absent_tools
        if self.rules.preset == "standard":
            lines.append(f"{_objects_to_map(obs, info)}\n{self._camera()}")
        elif ListEntities.name in absent:  # There is no other way to learn the ids.
            lines.append(_objects_to_map(obs, info))
        if self.options.marks == "0-1000" and TriangulateObservations.name not in absent:
            lines.append(prompts.THOUSANDTHS)
        return [*lines, self._caption(frame_name(0)), Jpeg.of(obs["rgb"])]

    def feedback(self, obs: dict[str, Any], info: dict[str, Any]) -> Feedback:
        """From what `step` returned."""
        parts: list[Part] = []
        if info["frames"]:
            require_same_frame(obs["rgb"], info["frames"][-1]["image"])
        for frame in info["frames"]:
            parts += [self._caption(frame["name"]), Jpeg.of(frame["image"])]
        if "end_reason" not in info:
            parts += self._nudges(obs, called=bool(info["results"]))
        return Feedback([self._result(self._on_scale(result)) for result in info["results"]], parts)

    def in_pixels(self, calls: Sequence[Call]) -> list[Call]:
        """A model's calls as the env takes them."""
        return list(calls if self.options.marks == "pixels" else map(self._in_pixels, calls))

    def last_images_only(self, history: Sequence[Sequence[Part]]) -> list[list[Part]]:
        """The user messages of `history`, with a note for each but the last `keep_images`."""
        count, note = self.options.keep_images, worded(prompts.DROPPED_IMAGE, self.rules)
        images = [part for parts in history for part in parts if isinstance(part, Jpeg)]
        dropped = set(map(id, images[:-count] if count else ()))
        return [[note if id(part) in dropped else part for part in parts] for parts in history]

    def _caption(self, frame: str) -> str:
        return f"{frame}:"

    def _result(self, result: dict[str, Any]) -> str:
        return _as_text(result)

    def _nudges(self, obs: dict[str, Any], called: bool) -> list[str]:
        reminder = prompts.reminder(self.rules, *obs["budget"].tolist())
        urge = [] if called else [worded(prompts.URGE, self.rules)]
        return [*urge, *([reminder] if reminder else [])]

    def _camera(self) -> str:
        (fx, _, cx), (_, fy, cy), _ = self.rules.intrinsics.round(4).tolist()
        return (
            "Camera pose: xyz_m [0, 0, 0], and camera_to_task_rotation is the identity.\n"
            f"Intrinsics, in pixels from the top left corner: fx={fx}, fy={fy}, cx={cx}, cy={cy}."
        )

    def _in_pixels(self, call: Call) -> Call:
        if call["name"] != TriangulateObservations.name:
            return call
        try:
            arguments = parse_arguments(TriangulateObservations, call.get("arguments")).model_dump()
        except CallError:
            return call  # The tool will say what is wrong with it.
        grid = self.rules.pixel_grid
        for seen in arguments["observations"]:
            # The scale includes its far edge, which the pixels do not.
            seen["pixel_xy"] = [
                float(np.nextafter(grid, 0)) if value == _SCALE else value / _SCALE * grid
                for value in seen["pixel_xy"]
            ]
        return {"name": call["name"], "arguments": arguments}

    def _on_scale(self, result: dict[str, Any]) -> dict[str, Any]:
        outside = {"error": messages.explain(Fault.PIXEL_OUTSIDE, self.rules)}
        scaled = self.options.marks == "0-1000"
        return {"error": prompts.OFF_THE_SCALE} if scaled and result == outside else result


def _objects_to_map(obs: dict[str, Any], info: dict[str, Any]) -> str:
    return (
        f"Objects to map: {_as_text(info['inventory'])}\n"
        f"Their centres lie within {obs['radius'][0]:.3f} m of the origin."
    )


def _our_tools(rules: Rules, options: ChatOptions) -> list[dict[str, Any]]:
    schemas = {schema["name"]: schema for schema in tool_schemas()}
    if options.marks == "0-1000":
        arguments = schemas[TriangulateObservations.name]["parameters"]["properties"]
        arguments["observations"]["items"]["properties"]["pixel_xy"]["description"] = (
            prompts.THOUSANDTHS
        )
    return [
        schema | {"description": fitted(schema["description"], rules)}
        for name, schema in schemas.items()
        if name not in rules.absent_tools
    ]


def _as_text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
