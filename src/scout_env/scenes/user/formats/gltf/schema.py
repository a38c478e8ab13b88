"""The parts of a glTF 2.0 document that we read, with the specification's defaults."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from scout_env.errors import InputError
from scout_env.scenes.user.formats.gltf.features import INSTANCING, MESHOPT

Index: TypeAlias = NonNegativeInt
Vec2: TypeAlias = tuple[float, float]
Vec3: TypeAlias = tuple[float, float, float]
Vec4: TypeAlias = tuple[float, float, float, float]
Name: TypeAlias = Annotated[str, BeforeValidator(lambda name: str(name or ""))]
Item = TypeVar("Item")


def item(items: Sequence[Item], index: int, kind: str) -> Item:
    """Follows one of the indices by which the parts of a document refer to each other."""
    if index >= len(items):
        raise InputError(f"it refers to {kind} {index}, but has only {len(items)}")
    if isinstance(found := items[index], ValidationError):  # See `OfficialDocument`.
        problem = found.errors()[0]
        where = ".".join(map(str, [f"{kind} {index}", *problem["loc"]]))
        raise InputError(f"{where}: {problem['msg']}")
    return found


def _in_extension(*path: str) -> Any:
    return Field(validation_alias=AliasPath("extensions", *path))


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, frozen=True)

    extensions: dict[str, Any] = Field(default_factory=dict)


class Buffer(Part):
    byte_length: NonNegativeInt
    uri: str | None = None


class Meshopt(Part):
    buffer: Index
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: PositiveInt
    count: NonNegativeInt
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferView(Part):
    buffer: Index
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: NonNegativeInt = 0
    meshopt: Meshopt | None = Field(
        None, validation_alias=AliasChoices(*(AliasPath("extensions", name) for name in MESHOPT))
    )


class SparseValues(Part):
    buffer_view: Index
    byte_offset: NonNegativeInt = 0


class SparseIndices(SparseValues):
    component_type: Literal[5121, 5123, 5125]


class Sparse(Part):
    count: PositiveInt
    indices: SparseIndices
    values: SparseValues


class Accessor(Part):
    component_type: int
    count: NonNegativeInt
    type: str
    buffer_view: Index | None = None
    byte_offset: NonNegativeInt = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Part):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Part):
    wrap_s: int = 10497
    wrap_t: int = 10497


class Texture(Part):
    sampler: Index | None = None
    source: Index | None = None
    webp_source: Annotated[Index | None, _in_extension("EXT_texture_webp", "source")] = None
    ktx2_source: Annotated[Index | None, _in_extension("KHR_texture_basisu", "source")] = None
    basis_source: Annotated[Index | None, _in_extension("GOOGLE_texture_basis", "source")] = None


class UvTransform(Part):
    offset: Vec2 = (0, 0)
    rotation: float = 0
    scale: Vec2 = (1, 1)
    tex_coord: Index | None = None


class TextureUse(Part):
    index: Index
    tex_coord: Index = 0
    scale: float = 1
    """Of a normal texture's slopes."""
    transform: Annotated[UvTransform | None, _in_extension("KHR_texture_transform")] = None


class MetallicRoughness(Part):
    base_color_factor: Vec4 = (1, 1, 1, 1)
    metallic_factor: float = 1
    roughness_factor: float = 1
    base_color_texture: TextureUse | None = None
    metallic_roughness_texture: TextureUse | None = None


class Specular(Part):
    specular_factor: float = 1
    specular_color_factor: Vec3 = (1, 1, 1)


class Material(Part):
    pbr_metallic_roughness: MetallicRoughness = Field(default_factory=MetallicRoughness)
    emissive_factor: Vec3 = (0, 0, 0)
    emissive_strength: Annotated[
        float, _in_extension("KHR_materials_emissive_strength", "emissiveStrength")
    ] = 1
    emissive_texture: TextureUse | None = None
    diffuse_texture: Annotated[
        TextureUse | None, _in_extension("KHR_materials_pbrSpecularGlossiness", "diffuseTexture")
    ] = None
    diffuse_factor: Annotated[
        Vec4, _in_extension("KHR_materials_pbrSpecularGlossiness", "diffuseFactor")
    ] = (1, 1, 1, 1)
    specular: Annotated[Specular | None, _in_extension("KHR_materials_specular")] = None
    normal_texture: TextureUse | None = None
    double_sided: bool = False
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5


class Mode(IntEnum):
    POINTS = 0
    LINES = 1
    LINE_LOOP = 2
    LINE_STRIP = 3
    TRIANGLES = 4
    TRIANGLE_STRIP = 5
    TRIANGLE_FAN = 6


class Draco(Part):
    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(Part):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Mode = Mode.TRIANGLES
    targets: tuple[dict[str, Index], ...] = ()
    draco: Annotated[Draco | None, _in_extension("KHR_draco_mesh_compression")] = None


class Mesh(Part):
    name: Name = ""
    primitives: tuple[Primitive, ...]
    weights: tuple[float, ...] = ()


class Node(Part):
    name: Name = ""
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[float, ...] = ()
    matrix: Annotated[tuple[float, ...], Field(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    instances: Annotated[dict[str, Index] | None, _in_extension(INSTANCING, "attributes")] = None


class Skin(Part):
    joints: tuple[Index, ...] = ()
    inverse_bind_matrices: Index | None = None


class Scene(Part):
    nodes: tuple[Index, ...] = ()


class Header(Part):
    version: Annotated[str, Field(pattern=r"^2\.")]


class Document(Part):
    asset: Header
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()
    scene: Index = 0
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    skins: tuple[Skin, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()

    def material(self, index: int | None) -> Material:
        return Material() if index is None else item(self.materials, index, "material")
