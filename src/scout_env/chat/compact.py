"""The compact conversation, which has short names, short numbers and no repetition."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from scout_env.chat import prompts
from scout_env.chat.marks import short_name
from scout_env.chat.narrator import Narrator, as_json, mark_in
from scout_env.chat.options import ChatOptions
from scout_env.task import tools
from scout_env.task.camera import camera_pose, heading_deg
from scout_env.task.rules import MAX_MOVE_M, Rules
from scout_env.task.wording import worded

_DESCRIPTIONS: dict[type[tools.Tool], str] = {
    tools.SetCameraPosition: "Jump there.",
    tools.MoveCamera: f"Level, {MAX_MOVE_M:g} m at most.",
    tools.RotateCamera: "Turn left and up by so much.",
    tools.TriangulateObservations: "A frame is like f0.",
    tools.SubmitPositions: "Also revises.",
}
_MOVES = tools.SetCameraPosition.name, tools.MoveCamera.name, tools.RotateCamera.name
_FULL_NAME = re.compile(r"frame_[0-9]{4}\.png")
_DONE = "ok"


def narrator_for(rules: Rules, options: ChatOptions, call_is_a_turn: bool = False) -> Narrator:
    """Makes the full or the compact narrator, as `options` say. The arguments are `Narrator`'s."""
    return (CompactNarrator if options.compact else Narrator)(rules, options, call_is_a_turn)


class CompactNarrator(Narrator):
    """A narrator that uses few tokens. Each `info` that it gets must have `start_pitch_deg`."""

    def _our_prompt(self, call_is_a_turn: bool) -> str:
        return prompts.compact_prompt(self.rules, call_is_a_turn)

    def _our_tools(self) -> list[dict[str, Any]]:
        schemas = super()._our_tools()
        for schema in schemas:
            if schema["name"] == tools.TriangulateObservations.name:
                mark_in(schema)["frame"]["description"] = "A captured frame's name, such as f0."
        return schemas

    def _tools_in_text(self) -> str:
        briefs = {tool.name: text for tool, text in _DESCRIPTIONS.items()}
        briefs |= {name: own["description"] for name, own in self.options.users_tools().items()}
        for name, schema in self.rules.extra_tools.items():
            briefs[name] = schema["description"].partition("\n")[0]
        lines = (
            f"{tool['name']}{shape_of(tool['parameters'])} {briefs.get(tool['name'], '')}".strip()
            for tool in self.tools
        )
        return "\n".join(["Tools:", *lines, prompts.HOW_TO_CALL])

    def _briefing(self, obs: dict[str, Any], info: dict[str, Any]) -> list[str]:
        standard = self.rules.preset == "standard"
        return super()._briefing(obs, info) + ([] if standard else [self._camera(info)])

    def _objects_to_map(self, obs: dict[str, Any], info: dict[str, Any]) -> str:
        return _inventory(info["inventory"], obs["radius"][0])

    def _camera(self, info: dict[str, Any]) -> str:
        pitch = f"The start's pitch is {_short(info['start_pitch_deg'], 1)} degrees"
        view = f"Frames span {self.rules.fov_deg:.0f} degrees"
        pixels = f" and {self.rules.pixel_grid} pixels" if self.options.marks == "pixels" else ""
        return f"{pitch}. {view}{pixels}."

    def _caption(self, frame: str) -> str:
        return f"{short_name(frame)}:"

    def _tool_caption(self, name: str, tool: str) -> str:
        return f"{name}, not a frame:"

    def _results(
        self, results: list[dict[str, Any]], called: Sequence[str], info: dict[str, Any]
    ) -> list[str]:
        """Shortens the results. A move gives the pose only if it is the turn's last, or blocked."""
        done = [None if "error" in r else name for name, r in zip(called, results, strict=True)]
        last_move = max((at for at, name in enumerate(done) if name in _MOVES), default=None)

        def told(at: int, result: dict[str, Any]) -> str:
            if done[at] in _MOVES and at != last_move and not result.get("blocked"):
                return _DONE
            if "output" in result:
                return self._output(result)
            return _brief(result, info["start_pitch_deg"])

        return [told(at, result) for at, result in enumerate(results)]

    def _reminder(self, turns_left: int, images_left: int) -> str | None:
        if self.rules.preset == "standard":
            return worded(
                prompts.COMPACT_REMINDER, self.rules, turns=turns_left, images=images_left
            )
        return super()._reminder(turns_left, images_left)

    def _results_in_text(self, results: list[str]) -> str:
        return "<tool_response>{}</tool_response>".format("\n".join(results))


def shape_of(schema: Mapping[str, Any]) -> str:
    """Abbreviates a JSON schema, such as to `{id,points:[{xyz:[x,y,z]}]}`. A scalar's is empty.

    An argument that has a default gets a `?`, and choices are joined by `|`.
    """
    if properties := schema.get("properties"):
        shapes = (
            f"{name}{'?' * ('default' in each)}:{shape_of(each)}".rstrip(":")
            for name, each in properties.items()
        )
        return "{" + ",".join(shapes) + "}"
    if isinstance(items := schema.get("items"), Mapping):
        count = schema.get("maxItems", 0)
        scalars = ",".join("xyz"[:count]) if count <= 3 else f"{count} values"
        return f"[{shape_of(items) or scalars}]"
    choices = [*map(as_json, schema.get("enum", ())), *map(shape_of, schema.get("anyOf", ()))]
    return "|".join(filter(None, choices))


def _brief(result: dict[str, Any], start_pitch_deg: float) -> str:
    match result:
        case {"error": str(error)}:
            return as_json({"error": _FULL_NAME.sub(lambda name: short_name(name[0]), error)})
        case {"frame": _} | {"finished": _}:
            return _DONE
        case {"camera_to_task_rotation": rotation, "xyz_m": position}:
            ahead = camera_pose((0, 0, 0), 0, start_pitch_deg)[:3, :3] @ np.array(rotation)[:, 0]
            yaw, pitch = (_short(angle, 1) for angle in heading_deg(ahead))
            at = "blocked at" if result.get("blocked") else "at"
            return f"{at} {as_json([_short(x, 2) for x in position])} yaw {yaw} pitch {pitch}"
        case {"ray_rms_m": rms_m, "xyz_m": point}:
            # The point keeps its digits, so that what a model copies is what the tool found.
            residual = f"rms {rms_m:.2f}" if rms_m >= 0.005 else None
            return " ".join(filter(None, [as_json(point), residual, result.get("caution")]))
        case {"entities": entities, "target_radius_m": radius_m}:
            return _inventory(entities, radius_m)
        case {"submitted_total": count, "entity_total": total}:
            rejected = {key: ids for key, ids in result.items() if "rejected" in key and ids}
            return f"{count} of {total} mapped {as_json(rejected) if rejected else ''}".strip()
        case {"fx": _}:
            keys = "fx", "fy", "cx", "cy", "width", "height"
            return as_json({key: _short(result[key], 2) for key in keys})
    return as_json(result)


def _inventory(entities: Iterable[Mapping[str, str]], radius_m: float) -> str:
    groups = defaultdict(list)
    for entity in entities:
        groups[entity["group"]].append(entity["id"])
    lines = (
        ", ".join(ids) if all(group in each for each in ids) else f"{group}: {', '.join(ids)}"
        for group, ids in groups.items()
    )
    has_look_alikes = any(len(ids) > 1 for ids in groups.values())
    alike = "; guess among a line's ids" if has_look_alikes else ""
    heading = f"Objects within {radius_m:.2f} m{alike}:"
    return "\n".join([heading, *lines])


def _short(number: Any, decimals: int) -> float:
    rounded = round(float(number), decimals)
    return int(rounded) if rounded.is_integer() else rounded
