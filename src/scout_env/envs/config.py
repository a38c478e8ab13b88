"""The arguments of `gym.make("SpatialScout-v0", ...)`, and their validation."""

import os
import warnings
from collections.abc import Iterable, Mapping
from math import inf
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    PlainSerializer,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from scout_env.envs.extra.functions import ExtraTool, as_extra_tools
from scout_env.errors import InputError, ScoutWarning, UnknownArgumentError
from scout_env.render.factory import RendererName
from scout_env.render.protocol import MAX_RENDER_SIZE
from scout_env.scenes.bank import SINGLE_ENV_BANK, VECTOR_ENV_BANK
from scout_env.scenes.pool import ScenePool, as_entry
from scout_env.scenes.scene import MAX_TARGETS, Scene
from scout_env.scenes.sources import find_furniture
from scout_env.task.camera import FIELD_OF_VIEW_DEG, MAX_FOV_DEG, MIN_FOV_DEG
from scout_env.task.parsing import is_huge, quote
from scout_env.task.rules import Camera, Preset, Rules
from scout_env.task.tools import TOOLS, tools_without

DEFAULT_MAX_TARGETS = 40
MAX_IMAGES = 10_000  # Frame names have four digits.
MAX_TURNS = 1_000_000
MAX_SCENE_WORKERS = 256
_SLOTS_PER_WORKER, _MAX_DEFAULT_WORKERS = 8, 8
VARIANTS: dict[str, Any] = {
    "tools": list(TOOLS),
    "extra_tools": [],
    "fov_deg": FIELD_OF_VIEW_DEG,
    "scenery": False,
    "camera": "free",
    "random_start": False,
    "target_count": None,
    "furniture": None,
}
"""The arguments that turn the benchmark into a variant, each with its default value as JSON."""

_Size = Annotated[int, Field(gt=0, le=MAX_RENDER_SIZE)]
_Scene = Annotated[
    str | InstanceOf[Scene],
    PlainSerializer(lambda entry: getattr(entry, "name", entry), when_used="json"),
]
_ExtraTool = Annotated[InstanceOf[ExtraTool], PlainSerializer(ExtraTool.recorded, when_used="json")]
_TargetCount = Annotated[int, Field(gt=0, le=MAX_TARGETS)]


def _as_entries(scenes: Any) -> Any:
    entries = scenes if isinstance(scenes, list | tuple) else [scenes]
    return list(map(as_entry, entries))


def _as_tools(given: Any) -> tuple[str, ...]:
    """Returns tool names in the order of `TOOLS`. An entry may hold several, split by commas."""
    entries = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    names = {name.strip() for entry in entries for name in str(entry).split(",")} - {""}
    unknown = names - set(TOOLS)
    if unknown or not names:
        problem = f"there is no tool {min(unknown)!r}" if unknown else "name at least one tool"
        raise ValueError(f"{problem}. They are: {', '.join(TOOLS)}")
    return tuple(name for name in TOOLS if name in names)


def _in_fov_range(fov_deg: float) -> float:
    if not MIN_FOV_DEG <= fov_deg <= MAX_FOV_DEG:
        raise ValueError(f"it must be from {MIN_FOV_DEG} to {MAX_FOV_DEG} degrees")
    return fov_deg


def _as_digest(furniture: Any) -> str | None:
    if furniture is not None and not isinstance(furniture, str | os.PathLike):
        raise ValueError("it must be the path of a furniture library")
    library = find_furniture(furniture)
    return library.digest if library else None


class EnvConfig(BaseModel):
    """The env's validated arguments. `ScoutEnv` describes each of them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scenes: Annotated[tuple[_Scene, ...], BeforeValidator(_as_entries), Field(min_length=1)] = (
        "train",
    )
    episodes_per_scene: PositiveInt | None = 1
    target_count: PositiveInt | None = None
    data_dir: Path | None = None
    protocol: Preset = "standard"
    action_mode: Literal["calls", "arrays"] = "calls"
    renderer: RendererName = "raster"
    device: Annotated[str, BeforeValidator(str), Field(pattern=r"^(cpu|cuda(:\d+)?)$")] = "cpu"
    output: Literal["numpy", "torch"] = "numpy"
    image_size: _Size = 384
    render_size: _Size | None = None
    max_turns: Annotated[int, Field(gt=0, le=MAX_TURNS)] = 100
    max_images: Annotated[int, Field(gt=0, le=MAX_IMAGES)] = 100
    max_targets: _TargetCount | None = None
    max_views: Annotated[int, Field(ge=2, le=100)] = 4
    threads: Annotated[int, Field(gt=0, le=1024)] | None = None
    scene_workers: Annotated[int, Field(ge=0, le=MAX_SCENE_WORKERS)] | None = None
    scene_memory_gb: Annotated[float, Field(ge=0)] | None = None
    tools: Annotated[tuple[str, ...], BeforeValidator(_as_tools)] = TOOLS
    extra_tools: Annotated[tuple[_ExtraTool, ...], BeforeValidator(as_extra_tools)] = ()
    fov_deg: Annotated[float, AfterValidator(_in_fov_range)] = FIELD_OF_VIEW_DEG
    scenery: bool = False
    camera: Camera = "free"
    random_start: bool = False
    furniture: Annotated[str | None, BeforeValidator(_as_digest)] = None
    """The library's digest, which stands for it in a run's record and in other processes."""

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_odd_integers(cls, value: Any, info: ValidationInfo) -> Any:
        is_flag = cls.model_fields[str(info.field_name)].annotation is bool
        if isinstance(value, bool) and not is_flag:
            raise ValueError("it is not a switch, and takes no True or False")
        if is_huge(value):
            raise ValueError("it is too large")
        return value

    @field_validator("extra_tools")
    @classmethod
    def _require_calls(cls, tools: Any, info: ValidationInfo) -> Any:
        if tools and info.data.get("action_mode") == "arrays":
            raise InputError('extra_tools needs action_mode="calls": an array cannot call them.')
        return tools

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """Validates an env's keyword arguments.

        Raises:
            UnknownArgumentError: If the env has no argument of a given name.
            InputError: If a value is invalid. The message names the first such argument.
        """
        try:
            return cls(**arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem.get("ctx", {}).get("error")
            if isinstance(cause, InputError):
                raise cause from None
            name = str(problem["loc"][0])
            if name not in cls.model_fields:
                known = ", ".join(cls.model_fields)
                raise UnknownArgumentError(
                    f"The env got an unexpected keyword argument {name!r}. It takes: {known}."
                ) from None
            why = problem["msg"].removeprefix("Value error, ")
            raise InputError(f"{name}={quote(arguments[name])}: {why}.") from None

    def scene_pool(self, slot_count: int = 1, limit: int | None = None) -> ScenePool:
        """Builds the `ScenePool` of an env with `slot_count` slots, passing `limit` on."""
        size = SINGLE_ENV_BANK if slot_count == 1 else VECTOR_ENV_BANK
        if self.scene_memory_gb is not None:
            size = size._replace(most_bytes=1e9 * self.scene_memory_gb)
        cuts = self.target_count, self.scenery
        return ScenePool(
            self.scenes, self.data_dir, *cuts, size, limit, find_furniture(self.furniture)
        )

    def scene_worker_count(self, slot_count: int) -> int:
        """Returns the number of scene workers for an env with `slot_count` slots.

        By default a small batch gets none, because a worker takes seconds to start.
        """
        if self.scene_workers is not None:
            return self.scene_workers
        if slot_count < _SLOTS_PER_WORKER:
            return 0
        from loky import cpu_count

        # Under torchrun, this many processes share the machine's cores.
        cores: int = cpu_count() // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        return max(0, min(slot_count // _SLOTS_PER_WORKER, cores - 1, _MAX_DEFAULT_WORKERS))

    def warn_if_short_of_targets(self, most_targets: int, at_reset: int | None = None) -> None:
        """Warns if `target_count` has no effect, because no scene has that many targets.

        Args:
            most_targets: The number of targets in the largest scene.
            at_reset: The count that a reset gave, which overrides the env's.
        """
        count = at_reset or self.target_count
        if count and count > most_targets:
            message = (
                f"target_count={quote(count)} has no effect: it only removes targets, "
                f"and no scene here has more than {most_targets}."
            )
            # With one source line for every caller, Python shows it once for many envs.
            warnings.warn(message, ScoutWarning, stacklevel=1)

    def rules(self, most_targets: int) -> Rules:
        """Returns the rules for scenes of up to `most_targets` targets.

        Raises:
            InputError: If the render is too large, or `max_targets` is too small.
        """
        render_size = self.render_size or usual_render_size(self.image_size)
        if render_size > MAX_RENDER_SIZE:
            raise InputError(
                f"image_size={self.image_size} is rendered at {render_size} px, and the limit is "
                f"{MAX_RENDER_SIZE:,}. Lower it, or set render_size."
            )
        rules = Rules(
            self.protocol,
            self.image_size,
            render_size,
            self.max_turns,
            self.max_images,
            self.max_targets or max(DEFAULT_MAX_TARGETS, most_targets),
            self.fov_deg,
            frozenset(TOOLS).difference(self.tools),
            self.camera,
            {tool.name: tool.schema for tool in self.extra_tools},
        )
        require_room_for(most_targets, rules)
        return rules


def usual_render_size(image_size: int) -> int:
    """Returns the default `render_size`, which is in the benchmark's ratio to the image's."""
    return round(image_size * 4 / 3)


def variants_in(arguments: Mapping[str, Any]) -> list[str]:
    """Returns `name=value` for each of an env's JSON arguments that departs from the benchmark."""
    given = VARIANTS | dict(arguments)
    changed = (name for name, default in VARIANTS.items() if given[name] != default)
    return [f"{name}={variant_text(given[name])}" for name in changed]


def variant_text(value: Any) -> str:
    """Formats a variant's value. A list of tools is named by what it lacks, if that is shorter."""
    if not isinstance(value, list):
        return str(value).removesuffix(".0")
    if all(isinstance(each, dict) for each in value):  # They are extra tools.
        return ", ".join(str(each.get("name")) for each in value) or "none"
    absent = tools_without(value)
    if len(absent) < len(value):
        return f"all but {', '.join(absent)}" if absent else "all"
    return ", ".join(map(str, value))


def require_room_for(target_count: int, rules: Rules) -> None:
    """Raises an `InputError` if the spaces cannot hold a scene with this many targets."""
    if target_count > rules.max_targets:
        raise InputError(
            f"A scene has {target_count} targets, and the spaces have room for "
            f"{rules.max_targets}. Raise max_targets, or lower target_count."
        )


def require_whole(name: str, number: Any, least: int, most: float = inf) -> None:
    """Raises an `InputError` unless the argument `name` is an integer from `least` to `most`."""
    whole = isinstance(number, Integral) and not isinstance(number, bool)
    if not whole or not least <= number <= most:
        limits = f"of at least {least}" if most == inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {limits}, not {quote(number)}.")


def check_options(options: dict[str, Any] | None, *known: str) -> dict[str, Any]:
    """Returns a reset's options as a dict, or raises an `InputError` if one is not in `known`."""
    if unknown := (options or {}).keys() - set(known):
        raise InputError(f"There is no option {quote(unknown.pop())}, only: {', '.join(known)}.")
    return options or {}
