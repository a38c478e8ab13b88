"""Reads the harness's sentences out of its source, which is parsed and never run."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from scout_env.chat.narrator import Narrator, Part
from scout_env.chat.options import ChatOptions, digest
from scout_env.errors import InputError
from scout_env.files import read_text
from scout_env.task.rules import Rules

TOOLS_FILE = Path("docs/tool_definitions.json")
_ROOM = Path("spatialscout/benchmark/room.py")
_IMAGES = Path("spatialscout/agent/harness.py")
_LOOPS = {
    "openai": "run_agent_responses",
    "openai-chat": "run_agent",
    "anthropic": "run_agent_anthropic",
    "google": "run_agent_gemini",
}
_BLANKS = {"path.name": "frame", "len(room.predictions)": "submitted", "len(room.items)": "total"}
"""What the harness's f-strings fill in, and our name for each."""


@dataclass(frozen=True)
class Wording:
    """For one API. `caption` and `urge` are templates for `str.format`."""

    system: str
    task: str
    caption: str
    urge: str
    reminders: Mapping[int, str]
    """The reminder for each number of turns left."""

    @classmethod
    def read(cls, folder: Path, provider: str) -> Self:
        for part in (_ROOM, _IMAGES, TOOLS_FILE):
            if not (folder / part).is_file():
                raise InputError(
                    f"{folder} has no {part.as_posix()}. harness is the top folder of a copy of "
                    "github.com/JesseZZZZZ/SpatialScout."
                )
        room, images = _Source(folder / _ROOM), _Source(folder / _IMAGES)
        loop = room.function(_LOOPS[provider])
        task, urge = map(room.function, ("mapping_prompt", "unfinished_mapping_prompt"))
        caption = _values(images.function("image_message"), "text")
        return cls(
            system=room.text("the system prompt", _system_prompts(loop)),
            task=room.text("the task", _returned(task)),
            caption=images.template("a frame's caption", caption, "frame"),
            urge=room.template("the urge to go on", _returned(urge), "submitted", "total"),
            reminders={
                left: room.text("a reminder", _values(branch, "content", "text"))
                for left, branch in _reminders(loop)
            },
        )


class HarnessNarrator(Narrator):
    def __init__(self, rules: Rules, options: ChatOptions, wording: Wording) -> None:
        if rules.preset != "reference":
            raise InputError('harness plays by the "reference" protocol. Leave protocol out.')
        if rules.absent_tools or rules.camera != "free":
            raise InputError(
                "The harness's wording is for all ten tools and a free camera. Leave out tools and "
                'camera, or else give protocol="reference" in place of harness.'
            )
        super().__init__(rules, options)
        self.wording, self._target_count = wording, 0

    def deciding(self) -> dict[str, Any]:
        return super().deciding() | {"harness_sha256": digest(None, asdict(self.wording))}

    def notes(self) -> dict[str, Any]:
        return super().notes() | {"harness_wording": asdict(self.wording)}

    def opening(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Part]:
        self._target_count = len(info["inventory"])
        return [self.wording.task, *super().opening(obs, info)]

    def _caption(self, frame: str) -> str:
        return self.wording.caption.format(frame=frame)

    def _results(
        self, results: list[dict[str, Any]], called: Sequence[str], info: dict[str, Any]
    ) -> list[str]:
        return [json.dumps(result, ensure_ascii=False) for result in results]

    def _nudges(self, obs: dict[str, Any], called: bool) -> list[str]:
        if not called:
            submitted = int(obs["submitted_mask"].sum())
            return [self.wording.urge.format(submitted=submitted, total=self._target_count)]
        reminder = self.wording.reminders.get(int(obs["budget"][0]))
        return [reminder] if reminder else []


class _Source:
    def __init__(self, path: Path) -> None:
        self._path, text = path, read_text(path)
        try:
            self._tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise InputError(f"{path} is not Python: {error}") from None

    def function(self, name: str) -> ast.AST:
        for node in self._tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return node
        raise self._changed(f"the function {name}")

    def text(self, what: str, nodes: Iterable[ast.AST]) -> str:
        return self.template(what, nodes).format()

    def template(self, what: str, nodes: Iterable[ast.AST], *blanks: str) -> str:
        found = list(nodes)
        if len(found) != 1:
            raise self._changed(what)
        template = ""
        for piece in found[0].values if isinstance(found[0], ast.JoinedStr) else found:
            match piece:
                case ast.Constant(str(text)):
                    template += text.replace("{", "{{").replace("}", "}}")
                case ast.FormattedValue(value) if _BLANKS.get(ast.unparse(value)) in blanks:
                    template += "{" + _BLANKS[ast.unparse(value)] + "}"
                case _:
                    raise self._changed(what)
        return template

    def _changed(self, what: str) -> InputError:
        return InputError(
            f"{self._path}: {what} is not as in the harness's commit 7af25ff. Check that one out."
        )


def _returned(function: ast.AST) -> Iterator[ast.AST]:
    return (n.value for n in ast.walk(function) if isinstance(n, ast.Return) and n.value)


def _entries(node: ast.AST) -> dict[object, ast.AST]:
    pairs = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ()
    return {key.value: value for key, value in pairs if isinstance(key, ast.Constant)}


def _values(tree: ast.AST, *keys: str) -> Iterator[ast.AST]:
    """Of every dict that is written out in `tree`."""
    return (v for node in ast.walk(tree) for key, v in _entries(node).items() if key in keys)


def _system_prompts(loop: ast.AST) -> Iterator[ast.AST]:
    """OpenAI's two loops have it in a message, and the others in a variable."""
    for node in ast.walk(loop):
        match node, _entries(node):
            case ast.Assign([ast.Name("system")], value), _:
                yield value
            case _, {"role": ast.Constant("system" | "developer"), "content": value}:
                yield value


def _reminders(loop: ast.AST) -> Iterator[tuple[int, ast.AST]]:
    """The branches that are taken at a turn counted from the last."""
    for node in ast.walk(loop):
        match node:
            case ast.If(ast.Compare(_, [ast.Eq()], [turn])):
                if found := re.fullmatch(r"max_turns - (\d+)", ast.unparse(turn)):
                    yield int(found[1]) - 1, node  # The harness counts turns from 0.
