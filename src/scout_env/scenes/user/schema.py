"""Version 1 of the scene file. Every later release must read it, so keys are never taken away."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from scout_env.scenes.lights import MAX_DIRECTIONAL_LIGHTS, MAX_POINT_LIGHTS, Lights, Vector
from scout_env.scenes.scene import MAX_TARGETS, OFFICIAL_CAMERA_BOUNDS

VERSION = 1
MAX_COORDINATE_M = 1_000
"""Farther out, float32 vertices are too coarse for a small object's box."""


def _problem(message: str) -> PydanticCustomError:
    """Makes a validation error without the prefix that pydantic gives a `ValueError`."""
    return PydanticCustomError("scene_file", "{message}", {"message": message})


def _has_length(direction: Vector) -> Vector:
    if not any(direction):
        raise _problem("a direction cannot be all zeros")
    return direction


def _is_number(value: Any) -> Any:
    """Pydantic's strict mode would refuse 5.0, which JSON Schema counts as an integer."""
    if isinstance(value, bool | str):
        raise _problem("it must be a whole number")
    return value


def _has_no_escape(path: str) -> str:
    if any(character < " " for character in path):
        raise _problem(f"{path!r} holds an escape; in JSON, write a backslash twice, or use /")
    return path


def _one_message(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise _problem("it must be one number or three, none of them 0") from None


Number: TypeAlias = Annotated[float, Field(strict=True)]
Coordinate: TypeAlias = Annotated[Number, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Level: TypeAlias = Annotated[Number, Field(ge=0, le=1e6)]
Factor: TypeAlias = Annotated[Number, Field(gt=0)] | Annotated[Number, Field(lt=0)]
Name: TypeAlias = Annotated[str, Field(min_length=1)]
Point: TypeAlias = tuple[Coordinate, Coordinate, Coordinate]
Color: TypeAlias = tuple[Level, Level, Level]
TargetCount: TypeAlias = Annotated[int, Field(ge=1, le=MAX_TARGETS), BeforeValidator(_is_number)]
Scale: TypeAlias = Annotated[Factor | tuple[Factor, Factor, Factor], WrapValidator(_one_message)]


class Section(BaseModel):
    """The base of every object in a scene file. An unknown key is refused with a suggestion."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in keys:
                nearest = get_close_matches(key.lower(), keys, n=1)
                hint = f'Did you mean "{nearest[0]}"? ' if nearest else ""
                raise _problem(f'unknown key "{key}". {hint}The keys here are {", ".join(keys)}')
        return given


class Bounds(Section):
    """A box along the world's axes."""

    min: Point
    max: Point


class Camera(Section):
    """Where an episode starts, and where the camera may go."""

    position: Point
    yaw_deg: Number
    """0 looks along +x, and 90 along +y."""
    pitch_deg: Annotated[Number, Field(ge=-85, le=85)]
    """Positive looks up."""
    bounds: Bounds = Bounds(min=OFFICIAL_CAMERA_BOUNDS[0], max=OFFICIAL_CAMERA_BOUNDS[1])
    """It must hold the start and the centre of every target."""


class Placement(Section):
    """A mesh file that is stood upright, scaled, rotated and moved, in that order."""

    mesh: Annotated[Name, AfterValidator(_has_no_escape)]
    """A .glb, .gltf, .obj, .ply, .stl or .urdf file, relative to the scene file."""
    parts: Annotated[tuple[Name, ...], Field(min_length=1)] | None = None
    """The nodes, objects or instances to take from the file, each with all that is inside it."""
    labels: Name | None = None
    """The property of a PLY file that tells its instances apart, if it has an unusual name."""
    one_sided: Annotated[bool, Field(strict=True)] = False
    """Faces show only from the front, so that a camera outside sees in, as into a doll's house."""
    up: Literal["y", "z"] = "y"
    """The axis that points up in the mesh file."""
    scale: Scale = 1
    """One factor, or one for each of x, y and z of the upright mesh. A negative one mirrors."""
    rotation_deg: tuple[Number, Number, Number] = (0, 0, 0)
    """About the world's x, then its y, then its z."""
    position: Point = (0, 0, 0)
    """Where the mesh's origin goes."""


class Object(Placement):
    """Something for the agent to find."""

    id: Name
    """Unique in the scene. The agent sees it."""
    category: Name
    """What it is. The agent sees it."""
    position: Point
    """Where the mesh's origin goes."""


class PointLight(Section):
    """A light that shines from one position in all directions."""

    position: Point
    color: Color
    """Linear RGB at one metre. It falls with the square of the distance."""


class DirectionalLight(Section):
    """A light with parallel rays, like the sun."""

    direction: Annotated[Point, AfterValidator(_has_length)]
    """The way that the light travels."""
    color: Color
    """Linear RGB."""


class Lighting(Section):
    """The lights of a scene. They cast no shadows."""

    ambient: Color = Lights.ambient
    """Linear RGB."""
    points: tuple[PointLight, ...] = Field((), max_length=MAX_POINT_LIGHTS)
    directionals: tuple[DirectionalLight, ...] = Field((), max_length=MAX_DIRECTIONAL_LIGHTS)


def _one_or_several(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Validates only the form that was given, so that an error does not describe both forms."""
    if isinstance(given, dict):
        return Placement.model_validate(given)
    return TypeAdapter(list[Placement]).validate_python(given) if given else validate(given)


class SceneFile(Section):
    """A scene for scout-env, in metres, with z up."""

    json_schema: Annotated[str | None, Field(alias="$schema")] = None
    """The path or URL of this schema, for editors. It is not read."""
    version: Annotated[Literal[1], BeforeValidator(_is_number)]
    camera: Camera
    objects: Annotated[list[Object], Field(min_length=1)]
    """The agent's inventory lists them in this order."""
    target_count: TargetCount | None = None
    """Keeps only this many objects, those nearest the start."""
    keep_others: Annotated[bool, Field(strict=True)] = False
    """Keeps the objects that a target count leaves out. In a scan they would leave holes."""
    stage: Annotated[Placement | list[Placement] | None, WrapValidator(_one_or_several)] = None
    """The building, which is drawn but is not a target. Parts that objects use are left out."""
    lights: Lighting | None = None
    """These replace the default lights."""

    @property
    def stages(self) -> list[Placement]:
        """The stage's placements as a list, whether the file gives none, one or several."""
        return [self.stage] if isinstance(self.stage, Placement) else self.stage or []

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_version(cls, given: Any) -> Any:
        """It runs before the check of the keys, which a newer version may add to."""
        version = given.get("version") if isinstance(given, dict) else None
        if isinstance(version, int | float) and version > VERSION:
            raise _problem(
                f"it is a version {version} scene file, and this release reads version {VERSION}; "
                "upgrade scout-env"
            )
        return given


def json_schema() -> dict[str, Any]:
    """Returns the JSON Schema of the scene file."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **SceneFile.model_json_schema()}
