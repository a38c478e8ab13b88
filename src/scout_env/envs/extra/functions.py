"""Makes a tool of a typed function with a docstring."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, Self, get_type_hints

from pydantic import Field, PydanticUserError, create_model

from scout_env.envs.extra.context import ToolContext
from scout_env.errors import InputError
from scout_env.extras import imported
from scout_env.task.parsing import UNREADABLE, parse_arguments, quote
from scout_env.task.schemas import schema_of
from scout_env.task.tools import TOOLS, Tool

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")  # Every model API takes these.
_ARGS_SECTION = re.compile(r"^Args:\n((?:[ \t]+.*\n?|\n)*)", re.MULTILINE)
_FOR_THE_READER = re.compile(r"^(?:Args|Raises):\n(?:[ \t]+.*\n?|\n)*", re.MULTILINE)


class ExtraTool:
    """A tool that a user adds to the ten.

    Attributes:
        schema: Its `name`, `description` and `parameters`, as `tool_schemas` gives them.
        source: What `--extra-tool` takes for it. `MODULE` stands for one that is not known.
        function: The function, or None for a tool that is known only from a run's record.
    """

    def __init__(
        self, schema: dict[str, Any], source: str, function: Callable[..., Any] | None = None
    ) -> None:
        self.schema, self.source, self.function = schema, source, function
        self.name: str = schema["name"]
        self._signature: tuple[type[Tool], list[str]] | None = None

    @classmethod
    def of(cls, given: Any) -> Self:
        """Returns the tool for a function, a `partial` of one, or a `module:function`.

        Raises:
            InputError: If it cannot be a tool. The message says what it lacks.
        """
        if isinstance(given, cls):
            return given
        function = imported(given) if isinstance(given, str) else given
        defined = _definition(function)
        try:
            schema = schema_of(_read_signature(function)[0])
        except (NameError, PydanticUserError, RecursionError) as error:
            why = str(error).splitlines()[0]
            raise InputError(f"The types of {defined.__name__} make no schema: {why}") from None
        is_importable = getattr(inspect.getmodule(defined), defined.__name__, None) is function
        module = (
            defined.__module__ if is_importable and defined.__module__ != "__main__" else "MODULE"
        )
        source = given if isinstance(given, str) else f"{module}:{defined.__name__}"
        return cls(schema, source, function)

    @classmethod
    def from_record(cls, recorded: dict[str, Any]) -> Self:
        """Inverts `recorded`. It imports nothing, so the tool has no function."""
        return cls({k: v for k, v in recorded.items() if k != "source"}, recorded["source"])

    def recorded(self) -> dict[str, Any]:
        """Returns the schema and the source, for a run's record."""
        return self.schema | {"source": self.source}

    def bind(self, arguments: object, context: ToolContext) -> Callable[[], Any]:
        """Checks a call's arguments, and returns the function with them filled in.

        Raises:
            ToolError: If the arguments do not fit the schema.
        """
        if self.function is None:
            raise InputError(f"The record lacks the result of a call to {self.name}.")
        tool, wanting_context = self._signature = self._signature or _read_signature(self.function)
        checked = parse_arguments(tool, arguments)
        keywords = {str(tool.model_fields[field].alias): value for field, value in checked}
        return partial(self.function, **keywords, **dict.fromkeys(wanting_context, context))

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves out the class of its arguments, which has no name to be pickled by."""
        return type(self), (self.schema, self.source, self.function)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Returns itself, so that a copy of an env does not copy a model that the tool holds."""
        return self


def as_extra_tools(given: Any) -> tuple[ExtraTool, ...]:
    """Converts the env's `extra_tools` argument, which is a list or a single entry."""
    entries = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    tools = tuple(map(ExtraTool.of, () if given is None else entries))
    taken = [*TOOLS, UNREADABLE]
    for tool in tools:
        if tool.name in taken:
            raise InputError(f"There is a tool called {tool.name} already. Rename yours.")
        taken.append(tool.name)
    return tools


def _definition(function: Any) -> Any:
    """Returns the function or method that gives a tool its name, its docstring and its types."""
    defined = function.func if isinstance(function, partial) else function
    if not callable(defined) or not _NAME.fullmatch(getattr(defined, "__name__", "")):
        raise InputError(
            f"An extra tool is a function, a method or a partial of one, not {quote(function)}. "
            "Its name begins with a letter, and has up to 64 ASCII letters, digits and underscores."
        )
    if inspect.iscoroutinefunction(defined):
        raise InputError(f"{defined.__name__} is async, and a tool must return its result.")
    if not inspect.getdoc(defined):
        raise InputError(f"Give {defined.__name__} a docstring. It tells the model what it does.")
    return defined


def _read_signature(function: Any) -> tuple[type[Tool], list[str]]:
    """Returns the class of the model's arguments, and the parameters that ask for the context."""
    defined = _definition(function)
    docstring, types = inspect.getdoc(defined) or "", get_type_hints(defined, include_extras=True)
    described, fixed = _described_arguments(docstring), getattr(function, "keywords", {})
    fields: dict[str, Any] = {}
    wanting_context = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name in fixed:
            continue
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"{defined.__name__} takes {parameter}, which has no name to call by.")
        if name not in types:
            raise InputError(f"Give the argument {name} of {defined.__name__} a type.")
        if types[name] is ToolContext:
            wanting_context.append(name)
            continue
        words: dict[str, Any] = {"description": described[name]} if name in described else {}
        default = ... if parameter.default is parameter.empty else parameter.default
        # An alias lets an argument have a name that the class needs, such as `name` or `json`.
        fields[f"argument_{name}"] = Annotated[types[name], Field(alias=name, **words)], default
    tool = create_model(defined.__name__, __base__=Tool, **fields)
    tool.name, tool.description = defined.__name__, _unwrapped(_FOR_THE_READER.sub("", docstring))
    return tool, wanting_context


def _described_arguments(docstring: str) -> dict[str, str]:
    """Returns the entries of a docstring's `Args:` section, by name."""
    section = _ARGS_SECTION.search(docstring)
    entries = re.split(r"\n(?=\S)", inspect.cleandoc(f"\n{section[1]}")) if section else []
    found = (re.fullmatch(r"(\w+)(?: \(.*?\))?:(.*)", entry, re.DOTALL) for entry in entries)
    return {entry[1]: " ".join(entry[2].split()) for entry in found if entry}


def _unwrapped(text: str) -> str:
    """Joins the lines of each paragraph."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n"))
