"""Small GLB files, each with one feature that an official stage may have."""

import io

import DracoPy
import meshopt
import numpy as np
from PIL import Image

from support.gltf_builder import Gltf
from support.gpu_images import basis, ktx2

_X, _Y = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-1, 1, 6)] * 2))
POSITIONS = np.column_stack([_X, _Y, 0.5 - 0.3 * (_X**2 + _Y**2)])
NORMALS = np.column_stack([0.6 * _X, 0.6 * _Y, np.ones(36)])
NORMALS /= np.linalg.norm(NORMALS, axis=1, keepdims=True)
UVS = np.column_stack([1 + _X, 1 - _Y]) / 2
INDICES = (np.arange(36).reshape(6, 6)[:5, :5, None] + [0, 1, 7, 0, 7, 6]).ravel()
TANGENTS = np.column_stack([np.cross(NORMALS, [0.8, 0.6, 0]), np.resize(-1, 36)])
ORANGE = {"baseColorFactor": [0.8, 0.3, 0.1, 1], "metallicFactor": 0.1, "roughnessFactor": 0.4}
MOVED = {"offset": [0.2, 0.35], "scale": [1.5, 0.7]}


TILED = {"offset": [0.1, -0.6], "scale": [2, 3]}
BLUE_GLASS, RED_GLASS = [0.1, 0.3, 0.9, 0.5], [0.9, 0.1, 0.1, 0.5]


def texels(seed=0, alpha=False):
    levels = np.random.default_rng(seed).integers(40, 256, (4, 4, 4), np.uint8)
    pixels = np.array(Image.fromarray(levels[..., :3]).resize((16, 16)).convert("RGBA"))
    if alpha:
        pixels[..., 3] = np.kron(levels[..., 3] * (levels[..., 0] > 90), np.ones((4, 4)))
    return pixels


def bumps():
    pixels = texels(5) // 2 + 54
    pixels[..., 2:] = 230, 255
    return pixels


def picture(pixels, mode="RGBA", kind="PNG"):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind)
    return file.getvalue()


class Dome(Gltf):
    """An orange dome over the square from -1 to 1. An attribute that is None is left out."""

    def __init__(self, positions=POSITIONS, indices=INDICES, **attributes):
        attributes = {"NORMAL": NORMALS, "TEXCOORD_0": UVS} | attributes
        super().__init__(
            positions, indices, **{k: v for k, v in attributes.items() if v is not None}
        )
        self.json["scene"] = 0
        self.pbr = dict(ORANGE)
        self.material(pbrMetallicRoughness=self.pbr)
        self.surface = self.json["materials"][0]

    def uses(self, name, required=False):
        for key in ["extensionsUsed", "extensionsRequired"][: 1 + required]:
            self.json[key] = sorted({*self.json.get(key, []), name})
        return self

    def edit(self, part, **changes):
        getattr(self, part).update(changes)
        return self

    def last(self, kind, **changes):
        self.json[kind][-1].update(changes)
        return self

    def without(self, part, key):
        del getattr(self, part)[key]
        return self

    def extend(self, name, required=False, **settings):
        self.surface.setdefault("extensions", {})[name] = settings
        return self.uses(name, required)

    def use(self, image, transform=None, **more):
        if transform is not None:
            more["extensions"] = {"KHR_texture_transform": transform}
            self.uses("KHR_texture_transform")
        index = self.texture(image)
        self.last("images", mimeType="image/png")
        if image.startswith(b"\xabKTX"):
            self.last("images", mimeType="image/ktx2").source_in("KHR_texture_basisu")
        return {"index": index, **more}

    def source_in(self, extension, fallback=None):
        """Moves the last texture's image into an extension."""
        texture = self.json["textures"][-1]
        texture["extensions"] = {extension: {"source": texture.pop("source")}}
        return self.uses(extension, required=True)

    def fallback(self):
        """Gives the last texture a PNG of other colours."""
        image = {"bufferView": self.view(picture(texels(1))), "mimeType": "image/png"}
        return self.last("textures", source=self.add("images", image))

    def map(self, slot="baseColor", image=None, transform=None, **more):
        image = image or picture(bumps() if slot == "normal" else texels(len(slot)))
        owner = self.pbr if slot in ("baseColor", "metallicRoughness") else self.surface
        owner[f"{slot}Texture"] = self.use(image, transform, **more)
        return self

    def sampled(self, **sampler):
        return self.last("textures", sampler=self.add("samplers", sampler))

    def another(self, color=None, **node):
        """One more node: with the same mesh, or with a copy of another colour."""
        mesh = 0
        if color:
            pbr = ORANGE | {"baseColorFactor": color}
            material = self.add("materials", {"pbrMetallicRoughness": pbr, "alphaMode": "BLEND"})
            mesh = self.add("meshes", {"primitives": [self.primitive | {"material": material}]})
        return self.root(mesh=mesh, **node)

    def root(self, **node):
        self.json["scenes"][0]["nodes"].append(self.add("nodes", node))
        return self

    def store(self, name, values, dtype, normalized):
        """Rows are padded to four bytes, as gltfpack pads them."""
        values = np.rint(values).astype(dtype)
        width = values.shape[1]
        padded = np.pad(values, [(0, 0), (0, -width * values.itemsize % 4 // values.itemsize)])
        accessor = self.accessor(values, dtype, normalized=normalized)
        view = self.view(padded.tobytes(), byteStride=padded[0].nbytes)
        self.json["accessors"][accessor]["bufferView"] = view
        self.primitive["attributes"][name] = accessor
        return self.uses("KHR_mesh_quantization", required=True)


def draco(**attributes):
    """Lossless, but the encoder orders vertices and triangles anew."""
    dome = Dome(**attributes).map().uses("KHR_draco_mesh_compression", required=True)
    arrays = {"NORMAL": NORMALS, "TEXCOORD_0": UVS} | attributes
    ids = {name: 10 + n for n, name in enumerate(arrays) if arrays[name] is not None}
    generic = {number: arrays[name].astype("f4") for name, number in ids.items()}
    data = DracoPy.encode(POSITIONS, INDICES.reshape(-1, 3), 20, generic_attributes=generic)
    (position,) = (each for each in DracoPy.decode(data).attributes if each["attribute_type"] == 0)
    packed = {
        "bufferView": dome.view(data),
        "attributes": ids | {"POSITION": position["unique_id"]},
    }
    for accessor in dome.json["accessors"]:
        del accessor["bufferView"]
    return dome.edit("primitive", extensions={"KHR_draco_mesh_compression": packed})


def skinned():
    dome = Dome(WEIGHTS_0=np.tile([1, 0, 0, 0], (36, 1))).root(translation=[0.5, 0, 0])
    dome.primitive["attributes"]["JOINTS_0"] = dome.accessor(np.zeros((36, 4)), "u1")
    bound = dome.accessor(np.eye(4).reshape(1, 16), type="MAT4")
    skin = dome.add("skins", {"joints": [1], "inverseBindMatrices": bound})
    return dome.edit("node", skin=skin, scale=[0.8, 0.8, 0.8])


def morphed():
    dome = Dome()
    targets = [{"POSITION": dome.accessor(-POSITIONS)}]
    return dome.edit("primitive", targets=targets).last("meshes", weights=[0.5])


def instanced():
    dome = Dome().uses("EXT_mesh_gpu_instancing")
    copies = {"attributes": {"TRANSLATION": dome.accessor([[-1, 0, 0], [1, 0, 0]])}}
    return dome.edit("node", extensions={"EXT_mesh_gpu_instancing": copies})


def with_camera_and_light():
    dome = Dome().uses("KHR_lights_punctual")
    camera = {"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}
    dome.root(name="camera", camera=dome.add("cameras", camera))
    dome.root(name="lamp", extensions={"KHR_lights_punctual": {"light": 0}}, translation=[0, 0, 2])
    lights = {"lights": [{"type": "point", "intensity": 50}]}
    return dome.edit("json", extensions={"KHR_lights_punctual": lights})


def with_a_bare_mesh():
    dome = Dome()
    return dome.root(mesh=dome.add("meshes", {"name": "empty"}))


def beside(mode):
    """The dome, and a primitive of points or lines."""
    dome = Dome()
    dome.json["meshes"][0]["primitives"].append(dome.primitive | {"mode": mode})
    return dome


def glass_in_reverse():
    """The nodes come in one order, and their materials in the other."""
    dome = Dome().another(BLUE_GLASS, translation=[0.4, 0, 0.3])
    dome.another(RED_GLASS, translation=[0, 0.4, 0.6]).json["scenes"][0]["nodes"].reverse()
    return dome


def glass_shared():
    """The first node and the last share a material."""
    dome = Dome().edit("pbr", baseColorFactor=RED_GLASS).edit("node", translation=[0, 0, -0.3])
    return dome.another(BLUE_GLASS, translation=[0.4, 0, 0]).another(translation=[0, 0.4, 0.3])


def glass_in_child():
    dome = Dome().edit("pbr", baseColorFactor=RED_GLASS).edit("node", children=[1])
    dome.another(BLUE_GLASS, translation=[0.4, 0, 0.3]).json["scenes"][0]["nodes"].pop()
    return dome


def glass_over_no_material():
    dome = Dome().another(BLUE_GLASS, translation=[0.4, 0, 0.3])
    return dome.without("primitive", "material")


def packed(gltf, name, version=0):
    """Every buffer view, by meshoptimizer's own encoder."""
    plain, gltf.buffer = gltf.buffer, b""
    for accessor, view in zip(gltf.json["accessors"], gltf.json["bufferViews"], strict=True):
        data = plain[view["byteOffset"] :][: view["byteLength"]]
        is_indices = accessor["type"] == "SCALAR"
        rows = (
            np.frombuffer(data, "u2")
            if is_indices
            else np.frombuffer(data, "u1").reshape(accessor["count"], -1)
        )
        mode = "INDICES" if is_indices else "ATTRIBUTES"
        data = meshopt.encode_gltf_buffer(rows, mode, *[version][is_indices:])
        place = {"buffer": 0, "byteOffset": len(gltf.buffer), "byteLength": len(data)}
        shape = {"byteStride": rows[:1].nbytes, "count": len(rows), "mode": mode}
        view |= {"buffer": 1, "extensions": {name: place | shape}}
        gltf.buffer += data + bytes(-len(data) % 4)
    gltf.json |= {"buffers": [{"byteLength": len(plain)}], "extensionsRequired": [name]}
    return gltf


def glossy(textured=False):
    dome = Dome()
    settings = {"diffuseFactor": [0.1, 0.6, 0.3, 1], "specularFactor": [0.5, 0.4, 0.2]}
    if textured:
        settings["diffuseTexture"] = dome.use(picture(texels()))
        settings["specularGlossinessTexture"] = dome.use(picture(texels(1)))
    return dome.extend("KHR_materials_pbrSpecularGlossiness", glossinessFactor=0.5, **settings)


def one_image_twice(first, second):
    dome = Dome().map(first, picture(bumps()))
    owner = dome.pbr if second in ("baseColor", "metallicRoughness") else dome.surface
    owner[f"{second}Texture"] = {"index": 0}
    return dome


def sparse():
    dome = Dome()
    where = {"bufferView": dome.view(bytes([14])), "componentType": 5121}
    what = {"bufferView": dome.view(np.float32([-0.2, -0.2, 1.2]).tobytes())}
    dome.json["accessors"][0]["sparse"] = {"count": 1, "indices": where, "values": what}
    return dome


def with_unused(kind, part):
    dome = Dome().map()
    dome.add(kind, part)
    return dome


def with_text(old, new):
    """Its JSON has `new` in place of the last `old`."""
    dome = Dome().edit("node", name="wall")
    text = dome._text
    dome._text = lambda buffer: new.join(text(buffer).rsplit(old, 1))
    return dome


def spoilt(values, value):
    values = values.copy()
    values[14] = value
    return values


def loose(**attributes):
    """No two triangles share a vertex."""
    attributes = {"NORMAL": NORMALS, "TEXCOORD_0": UVS} | attributes
    corners = {name: None if rows is None else rows[INDICES] for name, rows in attributes.items()}
    return Dome(POSITIONS[INDICES], None, **corners)


MIRRORED = {"scale": [-1, 1, 1]}
TURNED = {"rotation": [0.1, 0.2, 0.3, 0.927362], "scale": [1.2, 0.5, 1.5]}
TWISTED_UVS = UVS + 0.25 * np.sin(4 * UVS[:, ::-1])
STRIP = np.column_stack([np.arange(18, 24), np.arange(12, 18)]).ravel()
COLORS = np.random.default_rng(0).random((36, 4))
SEE_THROUGH = picture(texels(alpha=True))

FEATURES = {
    "plain": Dome,
    "no material": lambda: Dome().without("primitive", "material"),
    "empty material": lambda: Dome().without("surface", "pbrMetallicRoughness"),
    # Geometry
    "no indices": loose,
    "sparse": sparse,
    "strip": lambda: Dome(indices=STRIP).edit("primitive", mode=5),
    "fan": lambda: Dome(indices=[14, 0, 5, 35, 30]).edit("primitive", mode=6),
    "points": lambda: beside(0),
    "lines": lambda: beside(1),
    "only lines": lambda: Dome().edit("primitive", mode=1),
    "spare corner": lambda: Dome(indices=[*INDICES, 0]),
    "index past the end": lambda: Dome(indices=[0, 1, 99, *INDICES]),
    "nan vertex": lambda: Dome(spoilt(POSITIONS, np.nan)),
    "triangle with no area": lambda: Dome(indices=[*INDICES, 14, 14, 14, 20, 21, 20]),
    "meshopt": lambda: packed(Dome(), "EXT_meshopt_compression"),
    "draco": draco,
    "draco with no normals": lambda: draco(NORMAL=None),
    "draco with tangents": lambda: draco(TANGENT=TANGENTS).map("normal"),
    "skin": skinned,
    "morph target": morphed,
    "instancing": instanced,
    "required instancing": lambda: instanced().uses("EXT_mesh_gpu_instancing", required=True),
    "unknown required extension": lambda: Dome().uses("ACME_teleport", required=True),
    "camera and light": with_camera_and_light,
    # Quantised data
    "short positions": lambda: (
        Dome()
        .store("POSITION", (POSITIONS + 1) * 8000, "u2", False)
        .edit("node", scale=[1 / 8000] * 3, translation=[-1, -1, -1])
    ),
    "normalised positions": lambda: Dome().store("POSITION", POSITIONS * 32767, "i2", True),
    "signed positions": lambda: (
        Dome().store("POSITION", POSITIONS * 100, "i1", False).edit("node", scale=[0.01] * 3)
    ),
    "byte normals": lambda: Dome().store("NORMAL", NORMALS * 127, "i1", True),
    "short normals": lambda: Dome().store("NORMAL", NORMALS * 32767, "i2", True),
    "byte tangents": lambda: Dome().store("TANGENT", TANGENTS * 127, "i1", True).map("normal"),
    "byte uvs": lambda: Dome().store("TEXCOORD_0", UVS * 255, "u1", True).map(),
    "short uvs": lambda: (
        Dome().store("TEXCOORD_0", UVS * 4095, "u2", True).map(transform={"scale": [16, 16]})
    ),
    "whole uvs": lambda: (
        Dome().store("TEXCOORD_0", UVS * 1000, "u2", False).map(transform={"scale": [1e-3] * 2})
    ),
    # Nodes
    "turned": lambda: Dome().edit("node", **TURNED),
    "mirrored": lambda: Dome().edit("node", **MIRRORED),
    "mirrored, from behind": lambda: Dome().edit("node", scale=[1, 1, -1]),
    "mirrored with no normals": lambda: loose(NORMAL=None).edit("node", scale=[1, 1, -1]),
    "reused": lambda: Dome().another(translation=[0.6, 0.3, 0.4]),
    "reused and mirrored": lambda: Dome().another(translation=[0.6, 0.3, 0.4], **MIRRORED),
    "two parents": lambda: Dome().root(children=[0], translation=[0.6, 0.3, 0.4]),
    "flattened": lambda: Dome().edit("node", scale=[1, 1, 0]),
    "barely moved": lambda: Dome().edit("node", translation=[0.009, 0, 0], scale=[1.009] * 3),
    "long quaternion": lambda: Dome().edit("node", rotation=[0, 0, 0.3, 1.1]),
    "zero quaternion": lambda: Dome().edit("node", rotation=[0, 0, 0, 0]),
    "extras": lambda: Dome().edit("node", extras={"id": 3}, name="wall"),
    "no default scene": lambda: Dome().without("json", "scene"),
    "double-sided": lambda: (
        Dome().edit("surface", doubleSided=True).edit("node", rotation=[1, 0, 0, 0])
    ),
    "from behind": lambda: Dome().edit("node", rotation=[0.6, 0, 0, 0.8]),
    # Normals, tangents and uvs
    "no uvs": lambda: Dome(TEXCOORD_0=None),
    "no uvs, but a texture": lambda: Dome(TEXCOORD_0=None).map(transform=MOVED),
    "no uvs, but tangents": lambda: Dome(TEXCOORD_0=None, TANGENT=TANGENTS),
    "second uvs alone": lambda: Dome(TEXCOORD_0=None, TEXCOORD_1=UVS).map(texCoord=1),
    "second uvs": lambda: Dome(TEXCOORD_1=TWISTED_UVS).map(texCoord=1),
    "equal uvs and no texture": lambda: Dome(TEXCOORD_0=0 * UVS),
    "equal uvs": lambda: Dome(TEXCOORD_0=0 * UVS).map("normal"),
    "nan uv": lambda: Dome(TEXCOORD_0=spoilt(UVS, np.nan)),
    "no normals": lambda: Dome(NORMAL=None),
    "no normals or indices": lambda: loose(NORMAL=None),
    "no normals or uvs": lambda: Dome(NORMAL=None, TEXCOORD_0=None),
    "no normals, but tangents": lambda: Dome(NORMAL=None, TANGENT=TANGENTS).map("normal"),
    "zero normal": lambda: Dome(NORMAL=spoilt(NORMALS, 0)),
    "long normals": lambda: Dome(NORMAL=3 * NORMALS).map("normal"),
    "zero tangent": lambda: Dome(TANGENT=spoilt(TANGENTS, 0)),
    "normal texture": lambda: Dome().map("normal"),
    "normal texture, scaled": lambda: Dome().map("normal", scale=0.2),
    "normal texture, twisted": lambda: Dome(TEXCOORD_0=TWISTED_UVS).map("normal"),
    "normal texture, loose": lambda: loose(TEXCOORD_0=TWISTED_UVS).map("normal"),
    "normal texture, mirrored uvs": lambda: Dome(TEXCOORD_0=abs(UVS - 0.4)).map("normal"),
    "normal texture, flipped": lambda: Dome().map("normal", transform={"scale": [-1, 2]}),
    "normal texture, turned": lambda: Dome().map("normal").edit("node", **TURNED),
    "tangents": lambda: Dome(TANGENT=TANGENTS).map("normal"),
    "tangents, turned": lambda: Dome(TANGENT=TANGENTS).map("normal").edit("node", **TURNED),
    "tangents, mirrored": lambda: (
        Dome(TANGENT=TANGENTS).map("normal").edit("node", scale=[1, 1, -1])
    ),
    "vertex colours": lambda: Dome(COLOR_0=COLORS),
    # Textures
    "colour texture": lambda: Dome().map(),
    "metallic-roughness texture": lambda: Dome().map("metallicRoughness"),
    "emission texture": lambda: Dome().map("emissive"),
    "occlusion texture": lambda: Dome().map("occlusion"),
    "transform": lambda: Dome().map(transform=MOVED),
    "transform with rotation": lambda: Dome().map(transform=MOVED | {"rotation": 0.7}),
    "transform with a set": lambda: Dome(TEXCOORD_1=TWISTED_UVS).map(transform={"texCoord": 1}),
    "undeclared transform": lambda: Dome().map(transform=MOVED).without("json", "extensionsUsed"),
    "transform of emission": lambda: Dome().map("emissive", transform=MOVED),
    "transform of metallic-roughness": lambda: Dome().map("metallicRoughness", transform=MOVED),
    "a transform each": lambda: (
        Dome()
        .map(transform=MOVED)
        .map("normal", transform=TILED)
        .map("metallicRoughness")
        .map("emissive", picture(texels() // 3, "RGB"), {"offset": [0.5, 0.2]})
    ),
    "transform with no scale": lambda: (
        Dome().map(transform={"scale": [0, 1]}).map("normal", transform=TILED)
    ),
    "clamped": lambda: Dome().map(transform=TILED).sampled(wrapS=33071, wrapT=33648),
    "nearest": lambda: Dome().map().sampled(magFilter=9728, minFilter=9728),
    "jpeg": lambda: Dome().map(image=picture(texels(), "RGB", "JPEG")),
    "grey": lambda: Dome().map(image=picture(texels(), "L")),
    "grey and alpha": lambda: Dome().map(image=picture(texels(alpha=True), "LA")),
    "palette": lambda: Dome().map(image=picture(texels(), "P")),
    "grey metallic-roughness": lambda: Dome().map("metallicRoughness", picture(texels(), "L")),
    "grey normals": lambda: Dome().map("normal", picture(bumps(), "L")),
    "normals with no alpha": lambda: Dome().map("normal", picture(bumps(), "RGB")),
    "webp": lambda: Dome().map(image=picture(texels(), kind="WEBP")).source_in("EXT_texture_webp"),
    "webp with a fallback": lambda: FEATURES["webp"]().fallback(),
    "basis": lambda: Dome().map(image=basis([texels()], "uastc")).source_in("GOOGLE_texture_basis"),
    "basis with a fallback": lambda: FEATURES["basis"]().fallback(),
    "texture with no image": lambda: Dome().map().edit("json", textures=[{}]),
    "bad occlusion image": lambda: Dome().map("occlusion", b"not an image"),
    "colours that are also normals": lambda: one_image_twice("baseColor", "normal"),
    "colours that are also roughness": lambda: one_image_twice("baseColor", "metallicRoughness"),
    "normals that also glow": lambda: one_image_twice("normal", "emissive"),
    "ktx2": lambda: Dome().map(image=ktx2([texels()])),
    "ktx2 with a fallback": lambda: FEATURES["ktx2"]().fallback(),
    "ktx2 with alpha": lambda: Dome().map(image=ktx2([texels(alpha=True)])),
    "linear ktx2 colours": lambda: Dome().map(image=ktx2([texels()], srgb=False)),
    "linear ktx2 emission": lambda: Dome().map("emissive", ktx2([texels()], srgb=False)),
    "linear ktx2 normals": lambda: Dome().map("normal", ktx2([bumps()], srgb=False)),
    "srgb ktx2 normals": lambda: Dome().map("normal", ktx2([bumps()])),
    "srgb ktx2 metallic-roughness": lambda: Dome().map("metallicRoughness", ktx2([texels()])),
    # Alpha
    **{
        f"{mode.lower()} {name}": lambda mode=mode, make=make: make().edit(
            "surface", alphaMode=mode
        )
        for mode in ("OPAQUE", "MASK", "BLEND")
        for name, make in {
            "factor": lambda: Dome().edit("pbr", baseColorFactor=[0.8, 0.3, 0.1, 0.4]),
            "zero": lambda: Dome().edit("pbr", baseColorFactor=[0.8, 0.3, 0.1, 0]),
            "texture": lambda: Dome().map(image=SEE_THROUGH),
        }.items()
    },
    "unknown alpha mode": lambda: Dome().edit("surface", alphaMode="ADD"),
    "glass in reverse": glass_in_reverse,
    "glass shared": glass_shared,
    "glass in a child": glass_in_child,
    "glass over no material": glass_over_no_material,
    # Material extensions
    "emission": lambda: Dome().edit("surface", emissiveFactor=[0, 0.1, 0.3]),
    "emissive strength": lambda: FEATURES["emission"]().extend(
        "KHR_materials_emissive_strength", emissiveStrength=3
    ),
    "unlit": lambda: Dome().map().extend("KHR_materials_unlit"),
    "specular-glossiness": glossy,
    "specular-glossiness textures": lambda: glossy(textured=True),
    "specular": lambda: Dome().extend("KHR_materials_specular", specularFactor=0.3),
    "specular colour": lambda: Dome().extend(
        "KHR_materials_specular", specularFactor=0.8, specularColorFactor=[0.2, 0.9, 0.4]
    ),
    "no specular": lambda: Dome().extend("KHR_materials_specular", specularFactor=0),
    "default specular": lambda: Dome().extend("KHR_materials_specular"),
    "transmission": lambda: Dome().extend("KHR_materials_transmission", transmissionFactor=0.9),
    "ior": lambda: Dome().extend("KHR_materials_ior", ior=2.2),
    "clearcoat": lambda: Dome().extend("KHR_materials_clearcoat", True, clearcoatFactor=1),
    "sheen": lambda: Dome().extend("KHR_materials_sheen", sheenColorFactor=[0, 1, 0]),
    "volume": lambda: Dome().extend("KHR_materials_volume", thicknessFactor=1),
    "no roughness": lambda: Dome().edit("pbr", roughnessFactor=0),
    # Faults that SAPIEN passes over
    "null factor": lambda: Dome().map().edit("pbr", roughnessFactor=None),
    "null settings": lambda: Dome().edit("surface", alphaMode=None, alphaCutoff=None),
    "short colour": lambda: Dome().edit("pbr", baseColorFactor=[1, 0, 0]),
    "long emission": lambda: Dome().edit("surface", emissiveFactor=[0.2, 0, 0, 1]),
    "mesh with no primitives": with_a_bare_mesh,
    "version 2": lambda: Dome().edit("json", asset={"version": "2"}),
    "name in Latin-1": lambda: with_text(b"wall", b"caf\xe9"),
    "padded with zeros": lambda: with_text(b"}", b"}\0\0\0"),
    "empty matrix": lambda: Dome().edit("node", matrix=[], translation=[0.5, 0, 0]),
    "short translation": lambda: Dome().edit("node", translation=[0.5, 0]),
    "null scale": lambda: Dome().edit("node", scale=None, translation=[0.5, 0, 0]),
    "null mode": lambda: Dome().edit("primitive", mode=None),
    "null stride": lambda: Dome().last("bufferViews", byteStride=None),
    "null wrapping": lambda: Dome().map().sampled(wrapS=None),
    "faulty unused node": lambda: with_unused("nodes", {"mesh": "none"}),
    "faulty unused mesh": lambda: with_unused("meshes", {"primitives": [{}]}),
    "faulty unused accessor": lambda: with_unused("accessors", {}),
    "faulty unused buffer view": lambda: with_unused("bufferViews", {}),
    "signed indices": lambda: Dome().last("accessors", componentType=5122),
    "uvs of three numbers": lambda: Dome(TEXCOORD_0=np.column_stack([UVS, _X])).map(),
    "tangents of three numbers": lambda: Dome(TANGENT=TANGENTS[:, :3]),
    "tangents with no sign": lambda: Dome(TANGENT=TANGENTS * np.float32([1, 1, 1, 0])),
    "too few normals": lambda: Dome(NORMAL=NORMALS[:30]),
    "too few uvs": lambda: Dome(TEXCOORD_0=UVS[:30]).map(),
    "too few tangents": lambda: Dome(TANGENT=TANGENTS[:30]).map("normal"),
}
"""By name, functions that return a `Gltf`."""
