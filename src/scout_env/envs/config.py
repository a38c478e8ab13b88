"""The arguments of `gym.make("SpatialScout-v0", ...)`, checked once."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    PlainSerializer,
    PositiveInt,
    ValidationError,
    field_validator,
)

from scout_env.errors import InputError
from scout_env.render.factory import RendererName
from scout_env.render.protocol import MAX_RENDER_SIZE
from scout_env.scenes.scene import MAX_TARGETS, Scene
from scout_env.task.rules import Preset, Rules

DEFAULT_MAX_TARGETS = 40
MAX_IMAGES = 10_000  # Frame names have four digits.
MAX_TURNS = 1_000_000
VARIANTS: dict[str, Any] = {}
"""The arguments that make another task than the benchmark's, each with its default as JSON."""

_Size = Annotated[int, Field(gt=0, le=MAX_RENDER_SIZE)]
_Scene = Annotated[
    str | InstanceOf[Scene],
    PlainSerializer(lambda entry: getattr(entry, "name", entry), when_used="json"),
]
_TargetCount = Annotated[int, Field(gt=0, le=MAX_TARGETS)]


def _as_entries(scenes: Any) -> Any:
    entries = scenes if isinstance(scenes, list | tuple) else [scenes]
    return [os.fspath(entry) if isinstance(entry, os.PathLike) else entry for entry in entries]


class EnvConfig(BaseModel):
    """`docs/environment.md` explains each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    scenes: Annotated[tuple[_Scene, ...], BeforeValidator(_as_entries), Field(min_length=1)] = (
        "rooms",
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

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("it is not a switch")
        return value

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        try:
            return cls(**arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if name not in cls.model_fields:
                known = ", ".join(cls.model_fields)
                raise InputError(f"There is no argument {name}. They are: {known}.") from None
            raise InputError(f"{name}={arguments[name]!r}: {problem['msg']}.") from None

    def rules(self, most_targets: int) -> Rules:
        """The rules for scenes of up to `most_targets` targets."""
        render_size = self.render_size or round(self.image_size * 4 / 3)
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
        )
        require_room_for(most_targets, rules)
        return rules


def require_room_for(target_count: int, rules: Rules) -> None:
    if target_count > rules.max_targets:
        raise InputError(
            f"A scene has {target_count} targets, and the spaces have room for "
            f"{rules.max_targets}. Raise max_targets, or lower target_count."
        )


def check_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(f'render_mode is "rgb_array" or None, not {render_mode!r}.')
    return render_mode


def check_options(options: dict[str, Any] | None, *known: str) -> dict[str, Any]:
    """The `options` of a reset."""
    if unknown := (options or {}).keys() - set(known):
        raise InputError(f"There is no option {unknown.pop()!r}, only: {', '.join(known)}.")
    return options or {}
