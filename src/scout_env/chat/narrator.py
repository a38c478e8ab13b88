"""Puts an episode into text and images, in no provider's format."""

import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby
from typing import Any, NamedTuple, Self, TypeAlias

from PIL import Image

from scout_env.arrays import Pixels
from scout_env.chat import marks, prompts
from scout_env.chat.options import ChatOptions, digest
from scout_env.envs.frames import require_same_frame
from scout_env.errors import InputError
from scout_env.task import messages
from scout_env.task.faults import Fault
from scout_env.task.rules import Rules
from scout_env.task.schemas import tool_schemas
from scout_env.task.tools import Call, ListEntities, TriangulateObservations, frame_name
from scout_env.task.wording import fitted, worded

JPEG_QUALITY = 82


@dataclass(frozen=True)
class Jpeg:
    """A frame, or an extra tool's image, as the JPEG file that a model is sent."""

    data: bytes
    is_frame: bool = True

    @classmethod
    def of(cls, image: Pixels, is_frame: bool = True) -> Self:
        """Encodes an RGB image of uint8, (height, width, 3)."""
        file = BytesIO()
        Image.fromarray(image).save(file, "JPEG", quality=JPEG_QUALITY)
        return cls(file.getvalue(), is_frame)

    def picture(self) -> Image.Image:
        """Decodes the file to an RGB image."""
        return Image.open(BytesIO(self.data)).convert("RGB")

    @property
    def base64(self) -> str:
        """The file in Base64."""
        return b64encode(self.data).decode()

    @property
    def url(self) -> str:
        """The file as a data URL."""
        return f"data:image/jpeg;base64,{self.base64}"


Part: TypeAlias = str | Jpeg


class Feedback(NamedTuple):
    """What a model is told after a turn. Results come first, as APIs refuse images between them."""

    results: list[str]
    """The result of each native call. The results of calls in text are in `parts`."""
    parts: list[Part]
    """A user message: the labelled frames, and any reminder. It may be empty."""


class Narrator:
    """Words the prompt, the tools and each turn's feedback in full. It keeps no episode's state.

    Args:
        rules: The rules of the episodes.
        options: The user's choices of wording and format.
        call_is_a_turn: Whether the prompt says that each call is a turn, rather than each reply.

    Raises:
        InputError: A user's file mentions a tool that the rules leave out.
    """

    def __init__(self, rules: Rules, options: ChatOptions, call_is_a_turn: bool = False) -> None:
        self.rules, self.options = rules, options
        self.in_text = options.tool_format == "text"
        self._task = options.prompt.text if options.prompt else self._our_prompt(call_is_a_turn)
        own_tools = options.users_tools()
        self.tools = [each | own_tools.get(each["name"], {}) for each in self._our_tools()]
        for file, text in (options.prompt, self._task), (options.tools, as_json(self.tools)):
            if file and (named := sorted(name for name in rules.absent_tools if name in text)):
                raise InputError(f"{file.name} tells of {named[0]}, which is not among the tools.")
        self.tools += rules.extra_tools.values()
        self.prompt = f"{self._task}\n\n{self._tools_in_text()}" if self.in_text else self._task
        self.native_tools = [] if self.in_text else self.tools
        """The tools to send beside the messages. There are none if they are in the prompt."""

    def deciding(self) -> dict[str, Any]:
        """Returns the settings for a run's record that must stay the same when it is resumed."""
        return {
            "prompt_sha256": digest(self.options.prompt, self._task),
            "tools_sha256": digest(self.options.tools, self.tools),
            **self.options.recorded(),
        }

    def notes(self) -> dict[str, Any]:
        """Returns the prompt, the tools and the names of the user's files, for a run's record."""
        files = {"prompt_file": self.options.prompt, "tools_file": self.options.tools}
        names = {key: file and file.name for key, file in files.items()}
        return names | {"prompt": self._task, "tools": self.tools}

    def opening(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Part]:
        """Returns the parts of the first user message, from what `reset` returned."""
        lines = self._briefing(obs, info)
        can_mark = TriangulateObservations.name not in self.rules.absent_tools
        if can_mark and self.options.marks == "0-1000":
            lines.append(prompts.THOUSANDTHS)
        return self._joined([*lines, self._caption(frame_name(0)), Jpeg.of(obs["rgb"])])

    def feedback(
        self, obs: dict[str, Any], info: dict[str, Any], called: Sequence[str]
    ) -> Feedback:
        """Returns the feedback on a turn, from what `step` returned and the calls' tool names."""
        parts: list[Part] = []
        if info["frames"]:
            require_same_frame(obs["rgb"], info["frames"][-1]["image"])
        for frame in info["frames"]:
            parts += [self._caption(frame["name"]), Jpeg.of(frame["image"])]
        for each in info.get("tool_images", ()):
            caption = self._tool_caption(each["name"], each["tool"])
            parts += [caption, Jpeg.of(each["image"], is_frame=False)]
        if "end_reason" not in info:
            parts += self._nudges(obs, called=bool(info["results"]))
        results = self._results(list(map(self._on_scale, info["results"])), called, info)
        if self.in_text and results:
            results, parts = [], [self._results_in_text(results), *parts]
        return Feedback(results, self._joined(parts))

    def for_env(self, calls: Sequence[Call]) -> list[Call]:
        """Converts the marks in a model's calls to the env's pixels and frame names."""
        return [marks.for_env(call, self.options, self.rules) for call in calls]

    def last_images_only(self, history: Sequence[Sequence[Part]]) -> list[list[Part]]:
        """Returns these user messages, with a note for each image but the last `keep_images`."""
        count = self.options.keep_images
        images = [part for parts in history for part in parts if isinstance(part, Jpeg)]
        notes = {id(image): self._note_for(image) for image in (images[:-count] if count else ())}
        return [[notes.get(id(part), part) for part in parts] for parts in history]

    def _note_for(self, dropped: Jpeg) -> str:
        if self.options.compact:
            return "(not shown)\n"
        return worded(prompts.DROPPED_FRAME, self.rules) if dropped.is_frame else prompts.DROPPED

    def _our_prompt(self, call_is_a_turn: bool) -> str:
        return prompts.task_prompt(self.rules, call_is_a_turn)

    def _our_tools(self) -> list[dict[str, Any]]:
        schemas = {schema["name"]: schema for schema in tool_schemas()}
        if self.options.marks == "0-1000":
            mark = mark_in(schemas[TriangulateObservations.name])
            mark["pixel_xy"]["description"] = prompts.THOUSANDTHS
        return [
            schema | {"description": fitted(schema["description"], self.rules)}
            for name, schema in schemas.items()
            if name not in self.rules.absent_tools
        ]

    def _tools_in_text(self) -> str:
        lines = (as_json({"type": "function", "function": tool}) for tool in self.tools)
        return "\n".join(["<tools>", *lines, "</tools>", prompts.HOW_TO_CALL])

    def _briefing(self, obs: dict[str, Any], info: dict[str, Any]) -> list[str]:
        if self.rules.preset == "standard":
            return [f"{self._objects_to_map(obs, info)}\n{self._camera(info)}"]
        # Without that tool, there is no other way to learn the ids.
        untold = ListEntities.name in self.rules.absent_tools
        return [self._objects_to_map(obs, info)] if untold else []

    def _objects_to_map(self, obs: dict[str, Any], info: dict[str, Any]) -> str:
        return (
            f"Objects to map: {as_json(info['inventory'])}\n"
            f"Their centres lie within {obs['radius'][0]:.3f} m of the origin."
        )

    def _caption(self, frame: str) -> str:
        return f"{frame}:"

    def _tool_caption(self, name: str, tool: str) -> str:
        return f"{name}, from {tool}. It is not a frame, and cannot be marked:"

    def _results(
        self, results: list[dict[str, Any]], called: Sequence[str], info: dict[str, Any]
    ) -> list[str]:
        return [self._output(each) if "output" in each else as_json(each) for each in results]

    def _output(self, result: dict[str, Any]) -> str:
        """Returns what an extra tool returned: text as it is, and anything else as JSON."""
        output = marks.output_for_model(result["output"], self.options, self.rules)
        return output if output and isinstance(output, str) else as_json(output)

    def _results_in_text(self, results: list[str]) -> str:
        return "\n".join(f"<tool_response>{result}</tool_response>" for result in results)

    def _joined(self, parts: list[Part]) -> list[Part]:
        """Joins adjacent texts with newlines, since open models' templates put nothing between."""
        if not (self.in_text or self.options.compact):
            return parts
        runs = (list(run) for _, run in groupby(parts, type))
        return [run[0] if len(run) == 1 else "\n".join(map(str, run)) for run in runs]

    def _nudges(self, obs: dict[str, Any], called: bool) -> list[str]:
        """Returns any request to call a tool, and any reminder of the budget."""
        urge = None if called else worded(prompts.URGE, self.rules)
        return [text for text in (urge, self._reminder(*obs["budget"].tolist())) if text]

    def _reminder(self, turns_left: int, images_left: int) -> str | None:
        return prompts.reminder(self.rules, turns_left, images_left)

    def _camera(self, info: dict[str, Any]) -> str:
        (fx, _, cx), (_, fy, cy), _ = self.rules.intrinsics.round(4).tolist()
        return (
            "Camera pose: xyz_m [0, 0, 0], and camera_to_task_rotation is the identity.\n"
            f"Intrinsics, in pixels from the top left corner: fx={fx}, fy={fy}, cx={cx}, cy={cy}."
        )

    def _on_scale(self, result: dict[str, Any]) -> dict[str, Any]:
        """Rewords the error for a mark outside the image, if marks are in thousandths."""
        outside = {"error": messages.explain(Fault.PIXEL_OUTSIDE, self.rules)}
        scaled = self.options.marks == "0-1000"
        return {"error": prompts.OFF_THE_SCALE} if scaled and result == outside else result


def mark_in(triangulate: dict[str, Any]) -> dict[str, Any]:
    """Returns the schemas of a mark's `frame` and `pixel_xy`, from the triangulation tool's."""
    return dict(triangulate["parameters"]["properties"]["observations"]["items"]["properties"])


def as_json(value: Any) -> str:
    """Returns JSON with no spaces, and with characters outside ASCII as they are."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
