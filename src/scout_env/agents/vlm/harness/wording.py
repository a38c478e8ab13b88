"""The official harness's sentences: read from its source, which is never run, and narrated."""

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
    """The harness's sentences for one API. `caption` and `urge` are templates for `str.format`."""

    system: str
    task: str
    caption: str
    urge: str
    reminders: Mapping[int, str]
    """The reminder for each number of turns left."""

    @classmethod
    def read(cls, folder: Path, provider: str) -> Self:
        """Reads the sentences for a provider's API from the top folder of a copy of the harness.

        Raises:
            InputError: A file is missing, or its structure is not that of the supported commit.
        """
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
    """A narrator that uses the official harness's sentences, under the `reference` protocol."""

    def __init__(self, rules: Rules, options: ChatOptions, wording: Wording) -> None:
        if rules.preset != "reference":
            raise InputError('harness plays by the "reference" protocol. Leave protocol out.')
        if rules.absent_tools or rules.extra_tools or rules.camera != "free":
            raise InputError(
                "The harness's wording is for all ten tools and a free camera. Leave out tools, "
                'extra_tools and camera, or else give protocol="reference" in place of harness.'
            )
        super().__init__(rules, options)
        self.wording, self._target_count = wording, 0

    def deciding(self) -> dict[str, Any]:
        """Returns what a resumed run must keep, with the digest of the harness's sentences."""
        return super().deciding() | {"harness_sha256": digest(None, asdict(self.wording))}

    def notes(self) -> dict[str, Any]:
        """Returns the notes for a run's record, with the harness's sentences."""
        return super().notes() | {"harness_wording": asdict(self.wording)}

    def opening(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Part]:
        """Returns the first user message, which begins with the harness's task."""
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
    """A parsed file of the harness. Its methods raise `InputError` for what they cannot find."""

    def __init__(self, path: Path) -> None:
        self._path, text = path, read_text(path)
        try:
            self._tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise InputError(f"{path} is not Python: {error}") from None

    def function(self, name: str) -> ast.AST:
        """Returns the top-level function of this name."""
        for node in self._tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return node
        raise self._changed(f"the function {name}")

    def text(self, what: str, nodes: Iterable[ast.AST]) -> str:
        """Returns the string in the only one of `nodes`. `what` names it in an error."""
        return self.template(what, nodes).format()

    def template(self, what: str, nodes: Iterable[ast.AST], *blanks: str) -> str:
        """Returns the f-string in the only one of `nodes`, as a template with these `blanks`."""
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
    """Yields the values of these keys in every dict literal in `tree`."""
    return (v for node in ast.walk(tree) for key, v in _entries(node).items() if key in keys)


def _system_prompts(loop: ast.AST) -> Iterator[ast.AST]:
    """Yields a loop's system prompt, which is in a message or in a variable, by its API."""
    for node in ast.walk(loop):
        match node, _entries(node):
            case ast.Assign([ast.Name("system")], value), _:
                yield value
            case _, {"role": ast.Constant("system" | "developer"), "content": value}:
                yield value


def _reminders(loop: ast.AST) -> Iterator[tuple[int, ast.AST]]:
    """Yields the turns left and the branch, for each `if turn == max_turns - N` in a loop."""
    for node in ast.walk(loop):
        match node:
            case ast.If(ast.Compare(_, [ast.Eq()], [turn])):
                if found := re.fullmatch(r"max_turns - (\d+)", ast.unparse(turn)):
                    yield int(found[1]) - 1, node  # The harness counts turns from 0.
