"""Accepts the faults in a file's JSON that SAPIEN ignores."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)
from pydantic_core import PydanticUseDefault

from scout_env.scenes.user.formats.gltf import schema


def _or_default(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """A faulty value, such as a null or a colour of the wrong length, takes its default."""
    try:
        return validate(given)
    except ValidationError:
        raise PydanticUseDefault from None


def _or_error(given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """`schema.item` reports the error, so a faulty part that nothing uses does no harm."""
    try:
        return validate(given)
    except ValidationError as error:
        return error


_CheckedAtUse: TypeAlias = tuple[Annotated[schema.Item, WrapValidator(_or_error)], ...]


class _MetallicRoughness(schema.MetallicRoughness):
    _forgive = field_validator("*", mode="wrap")(_or_default)


class _Material(schema.Material):
    pbr_metallic_roughness: _MetallicRoughness = Field(default_factory=_MetallicRoughness)
    _forgive = field_validator("*", mode="wrap")(_or_default)


class _Primitive(schema.Primitive):
    _forgive = field_validator("mode", mode="wrap")(_or_default)


class _Mesh(schema.Mesh):
    primitives: tuple[_Primitive, ...] = ()


class _Node(schema.Node):
    _forgive = field_validator("translation", "rotation", "scale", mode="wrap")(_or_default)

    @field_validator("matrix", mode="before")
    @classmethod
    def _or_identity(cls, given: Any) -> Any:
        """Even a matrix of the wrong length replaces the translation, rotation and scale."""
        return np.eye(4).ravel().tolist() if isinstance(given, list) and len(given) != 16 else given


class _BufferView(schema.BufferView):
    _forgive = field_validator("byte_stride", mode="wrap")(_or_default)


class _Header(schema.Header):
    version: Annotated[str, Field(pattern=r"^2")]


class OfficialDocument(schema.Document):
    """A glTF document in which a faulty part is an error only once something uses it."""

    asset: _Header
    nodes: _CheckedAtUse[_Node] = ()
    meshes: _CheckedAtUse[_Mesh] = ()
    materials: _CheckedAtUse[_Material] = ()
    textures: _CheckedAtUse[schema.Texture] = ()
    samplers: _CheckedAtUse[schema.Sampler] = ()
    images: _CheckedAtUse[schema.Image] = ()
    accessors: _CheckedAtUse[schema.Accessor] = ()
    buffer_views: _CheckedAtUse[_BufferView] = ()
