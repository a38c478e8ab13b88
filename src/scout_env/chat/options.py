"""The options that change how the task is put to a model."""

import json
from dataclasses import dataclass, field
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, get_args

from pydantic import BaseModel, RootModel, model_validator

from scout_env.errors import InputError
from scout_env.files import errors_naming, parse_json, read_text
from scout_env.task.parsing import quote
from scout_env.task.tools import TOOLS

MarkScale: TypeAlias = Literal["pixels", "0-1000"]
ToolFormat: TypeAlias = Literal["native", "text"]
FilePath: TypeAlias = str | PathLike[str]


class _Function(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _unwrap(cls, entry: Any) -> Any:
        """Takes a function from Chat Completions, which nests it, or Responses, which does not."""
        return entry.get("function", entry) if isinstance(entry, dict) else entry


@dataclass(frozen=True)
class UsersText:
    """The name and text of a user's file, which other machines in a run may lack."""

    name: str
    text: str

    @classmethod
    def read(cls, file: FilePath | None) -> Self | None:
        """Reads a UTF-8 file, or returns None for None. An empty file raises `InputError`."""
        if file is None:
            return None
        path = Path(file).expanduser()
        if not (text := read_text(path)).strip():
            raise InputError(f"{path} is empty.")
        return cls(path.name, text)


@dataclass(kw_only=True)
class ChatOptions:
    """How the task is put to a model. `VLM`, `Chat` and the bridges take these keywords.

    Args:
        prompt_file: A UTF-8 text file that replaces the system prompt, word for word.
        tools_file: A JSON list in OpenAI's function format. It replaces the tools that it names.
        marks: The unit of the model's marks: `"pixels"`, or `"0-1000"` for thousandths.
        keep_images: The number of latest images to show, or None for all.
        tool_format: `"native"`, or `"text"` to put the tools in the prompt and read calls from the
            reply's text. None is native too, but calls in a reply's text are then an error.
        compact: Whether to use the conversation that takes about a quarter of the tokens.

    Raises:
        InputError: A value is invalid, or a file is empty or malformed.
    """

    prompt_file: FilePath | None = None
    tools_file: FilePath | None = None
    marks: MarkScale = "pixels"
    keep_images: int | None = None
    tool_format: ToolFormat | None = None
    compact: bool = False
    prompt: UsersText | None = field(init=False, repr=False)
    tools: UsersText | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.marks not in get_args(MarkScale):
            raise InputError(f'marks is "pixels" or "0-1000", not {quote(self.marks)}.')
        if self.tool_format not in (None, *get_args(ToolFormat)):
            raise InputError(f'tool_format is "native" or "text", not {quote(self.tool_format)}.')
        if not isinstance(self.compact, bool):
            raise InputError(f"compact is True or False, not {quote(self.compact)}.")
        count = self.keep_images
        if count is not None and (not isinstance(count, int) or count < 1):
            raise InputError(f"keep_images must be a whole number from 1 up, not {quote(count)}.")
        self.prompt, self.tools = UsersText.read(self.prompt_file), UsersText.read(self.tools_file)
        self.users_tools()  # A malformed file is refused now, before anything is played.

    def recorded(self) -> dict[str, Any]:
        """Returns the options other than the files, as a run's record has them."""
        return {
            "marks": self.marks,
            "keep_images": self.keep_images,
            "tool_format": self.tool_format or "native",
            "compact": self.compact,
        }

    def users_tools(self) -> dict[str, dict[str, Any]]:
        """Returns, by tool name, the keys of its schema that `tools_file` replaces."""
        if not self.tools:
            return {}
        with errors_naming(Path(self.tools.name)):
            functions = parse_json(self.tools.text.encode(), RootModel[list[_Function]]).root
            names = [function.name for function in functions]
            for name in names:
                if name not in TOOLS:
                    raise InputError(
                        f"there is no tool {name!r}. They are: {', '.join(TOOLS)}. To add one, "
                        "give its function as --extra-tool (extra_tools in Python)."
                    )
                if names.count(name) > 1:
                    raise InputError(f"{name} is defined more than once.")
        return {function.name: function.model_dump(exclude_none=True) for function in functions}


def digest(file: UsersText | None, built_in: Any) -> str:
    """Returns the SHA-256 of a user's text, or without one, of the built-in value as JSON.

    The text is hashed as it was read, so line ends and a byte order mark make no difference.
    """
    return sha256((file.text if file else json.dumps(built_in)).encode()).hexdigest()
