"""The faults in a file's JSON that SAPIEN passes over."""

from typing import Any

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator
from pydantic_core import PydanticUseDefault

from scout_env.scenes.formats.gltf import schema


class _Forgiving(schema.Part):
    """A faulty value, such as a null or a colour of the wrong length, takes its default."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, given: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(given)
        except ValidationError:
            raise PydanticUseDefault from None


class _MetallicRoughness(_Forgiving, schema.MetallicRoughness):
    pass


class _Material(_Forgiving, schema.Material):
    pbr_metallic_roughness: _MetallicRoughness = Field(default_factory=_MetallicRoughness)


class _Mesh(schema.Mesh):
    primitives: tuple[schema.Primitive, ...] = ()


class OfficialDocument(schema.Document):
    materials: tuple[_Material, ...] = ()
    meshes: tuple[_Mesh, ...] = ()
