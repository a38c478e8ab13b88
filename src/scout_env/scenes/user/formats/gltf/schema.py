"""The parts of a glTF 2.0 document that we read, with the specification's defaults."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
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
from scout_env.scenes.mesh import Material as SceneMaterial

Index: TypeAlias = NonNegativeInt
Vec2: TypeAlias = tuple[float, float]
Vec3: TypeAlias = tuple[float, float, float]
Vec4: TypeAlias = tuple[float, float, float, float]
Name: TypeAlias = Annotated[str, BeforeValidator(lambda name: str(name or ""))]
Item = TypeVar("Item")
MESHOPT = "EXT_meshopt_compression", "KHR_meshopt_compression"
INSTANCING = "EXT_mesh_gpu_instancing"
GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"
SUPPORTED = {
    *MESHOPT,
    "EXT_texture_webp",
    "GOOGLE_texture_basis",
    "KHR_draco_mesh_compression",
    EMISSIVE_STRENGTH,
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_lights_punctual",  # It changes nothing: a scene has its own lights.
}
LOOK_ONLY = re.compile("_(materials?|textures?|lights?|techniques?|animation|audio|xmp)(_|$)")
"""Matches the names of extensions that cannot move a vertex."""


def item(items: Sequence[Item], index: int, kind: str) -> Item:
    """Follows one of the indices by which the parts of a document refer to each other."""
    if index >= len(items):
        raise InputError(f"it refers to {kind} {index}, but has only {len(items)}")
    found = items[index]
    if isinstance(found, ValidationError):  # See `OfficialDocument`.
        problem = found.errors()[0]
        where = ".".join(map(str, [f"{kind} {index}", *problem["loc"]]))
        raise InputError(f"{where}: {problem['msg']}")
    return found


def _in_extension(default: Any, *path: str) -> Any:
    return Field(default, validation_alias=AliasPath("extensions", *path))


class Part(BaseModel):
    """The base of every glTF object. Its keys are in camel case, and it may have extensions."""

    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False, frozen=True)

    extensions: dict[str, Any] = Field(default_factory=dict)


class Buffer(Part):
    """A run of bytes in the GLB itself, in a data URI or in another file."""

    byte_length: NonNegativeInt
    uri: str | None = None


class Meshopt(Part):
    """Where a buffer view's meshopt-compressed bytes are, and how to unpack them."""

    buffer: Index
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: PositiveInt
    count: NonNegativeInt
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class BufferView(Part):
    """A slice of a buffer."""

    buffer: Index
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: NonNegativeInt = 0
    meshopt: Meshopt | None = Field(
        None, validation_alias=AliasChoices(*(AliasPath("extensions", name) for name in MESHOPT))
    )


class SparseValues(Part):
    """Where a sparse accessor's replacement values are."""

    buffer_view: Index
    byte_offset: NonNegativeInt = 0


class SparseIndices(SparseValues):
    """Where the indices of a sparse accessor's replaced elements are."""

    component_type: Literal[5121, 5123, 5125]


class Sparse(Part):
    """The elements of an accessor that differ from its base data."""

    count: PositiveInt
    indices: SparseIndices
    values: SparseValues


class Accessor(Part):
    """A typed array in a buffer view."""

    component_type: int
    count: NonNegativeInt
    type: str
    buffer_view: Index | None = None
    byte_offset: NonNegativeInt = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Part):
    """An encoded image, at a URI or in a buffer view."""

    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Part):
    """A texture's wrap modes as OpenGL constants. The default is to repeat."""

    wrap_s: int = 10497
    wrap_t: int = 10497


class Texture(Part):
    """A sampler, and an image that may be offered in several formats."""

    sampler: Index | None = None
    source: Index | None = None
    webp_source: Index | None = _in_extension(None, "EXT_texture_webp", "source")
    ktx2_source: Index | None = _in_extension(None, "KHR_texture_basisu", "source")
    basis_source: Index | None = _in_extension(None, "GOOGLE_texture_basis", "source")

    def image(self, accept_webp: bool = True) -> int | None:
        """Returns the index of the preferred image, or None if it has none that can be used."""
        webp_source = self.webp_source if accept_webp else None
        sources = self.ktx2_source, self.source, webp_source, self.basis_source
        return next((source for source in sources if source is not None), None)


class UvTransform(Part):
    """The offset, rotation in radians and scale of a texture's coordinates."""

    offset: Vec2 = (0, 0)
    rotation: float = 0
    scale: Vec2 = (1, 1)
    tex_coord: Index | None = None


class TextureUse(Part):
    """A material's reference to a texture."""

    index: Index
    tex_coord: Index = 0
    scale: float = 1
    """The factor on a normal texture's slopes."""
    transform: UvTransform | None = _in_extension(None, "KHR_texture_transform")


class MetallicRoughness(Part):
    """The factors and textures of a metallic-roughness surface."""

    base_color_factor: Vec4 = (1, 1, 1, 1)
    metallic_factor: float = 1
    roughness_factor: float = 1
    base_color_texture: TextureUse | None = None
    metallic_roughness_texture: TextureUse | None = None


class Specular(Part):
    """The settings of `KHR_materials_specular`."""

    specular_factor: float = 1
    specular_color_factor: Vec3 = (1, 1, 1)


class Material(Part):
    """A surface as the file describes it."""

    pbr_metallic_roughness: MetallicRoughness = Field(default_factory=MetallicRoughness)
    emissive_factor: Vec3 = (0, 0, 0)
    emissive_strength: float = _in_extension(1, EMISSIVE_STRENGTH, "emissiveStrength")
    emissive_texture: TextureUse | None = None
    diffuse_texture: TextureUse | None = _in_extension(None, GLOSSINESS, "diffuseTexture")
    diffuse_factor: Vec4 = _in_extension((1, 1, 1, 1), GLOSSINESS, "diffuseFactor")
    specular: Specular | None = _in_extension(None, "KHR_materials_specular")
    normal_texture: TextureUse | None = None
    double_sided: bool = False
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5

    @property
    def texture_uses(self) -> dict[str, TextureUse | None]:
        """The textures, by the field of our own `Material` that each one fills."""
        return {
            "color_texture": self.pbr_metallic_roughness.base_color_texture,
            "metallic_roughness_texture": self.pbr_metallic_roughness.metallic_roughness_texture,
            "normal_texture": self.normal_texture,
            "emission_texture": self.emissive_texture,
        }

    def converted(self, **fields: Any) -> SceneMaterial:
        """Returns our own `Material` with the same factors, and with `fields` set as well."""
        pbr = self.pbr_metallic_roughness
        factors = pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor
        return replace(SceneMaterial(*factors, self.emissive_factor, self.double_sided), **fields)


class Mode(IntEnum):
    """How a primitive's vertices are connected."""

    POINTS = 0
    LINES = 1
    LINE_LOOP = 2
    LINE_STRIP = 3
    TRIANGLES = 4
    TRIANGLE_STRIP = 5
    TRIANGLE_FAN = 6


class Draco(Part):
    """Where a primitive's Draco data is, and Draco's id for each attribute."""

    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(Part):
    """Geometry with one material. `attributes` and `indices` refer to accessors."""

    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    mode: Mode = Mode.TRIANGLES
    targets: tuple[dict[str, Index], ...] = ()
    draco: Draco | None = _in_extension(None, "KHR_draco_mesh_compression")


class Mesh(Part):
    """A list of primitives, with default weights for their morph targets."""

    name: Name = ""
    primitives: tuple[Primitive, ...]
    weights: tuple[float, ...] = ()


class Node(Part):
    """A transform in the scene's tree, which may draw a mesh. `rotation` is x, y, z, w."""

    name: Name = ""
    children: tuple[Index, ...] = ()
    mesh: Index | None = None
    skin: Index | None = None
    weights: tuple[float, ...] = ()
    matrix: Annotated[tuple[float, ...], Field(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    instances: dict[str, Index] | None = _in_extension(None, INSTANCING, "attributes")


class Skin(Part):
    """The nodes that move a skinned mesh's vertices."""

    joints: tuple[Index, ...] = ()
    inverse_bind_matrices: Index | None = None


class Scene(Part):
    """The root nodes of a scene."""

    nodes: tuple[Index, ...] = ()


class Header(Part):
    """The `asset` key, which states the glTF version."""

    version: Annotated[str, Field(pattern=r"^2\.")]


class Document(Part):
    """The whole JSON of a glTF file."""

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
        """Returns a primitive's material, which is the specification's default for None."""
        return Material() if index is None else item(self.materials, index, "material")


def require(extensions: Iterable[str]) -> None:
    """Raises `InputError` for the first of `extensions` that we cannot read."""
    for name in extensions:
        if name not in SUPPORTED:
            raise InputError(
                f"it needs an extension ({name}), which we cannot read; export it without that"
            )
