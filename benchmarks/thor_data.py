"""Generates the 74 THOR scenes at their likely real size, packed as gltfpack packs a stage.

The stage is one furnished room. Files that repeat are hard links, which every reader takes for
different files, so the whole takes about 100 MB.
"""

import hashlib
import io
import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from scout_env.envs.documents import ground_truth_document
from scout_env.scenes.official import OFFICIAL_SCENES, thor

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.gltf_builder import Gltf
from support.gpu_images import ktx2
from support.thor import object_config, scene_config, write_json

SCENES = [name for name, entry in OFFICIAL_SCENES.items() if entry.source != "ReplicaCAD"]
CENTRED = SCENES[:3]
"""These have the room around their start. The others have the first one's stage, where it is."""

TRIANGLES, TEXTURE_COUNT, TEXTURE_PX = 300_000, 60, 1024
DISTINCT_MATERIALS = 3
"""Encoding takes seconds an image. The stage holds so many again and again, each a full copy."""
ROOM_M = np.array([7.0, 2.7, 6.0])
FURNISHINGS, OBJECT_TRIANGLES, OBJECT_TEXTURE_PX = 150, 1_000, 512
UV_RANGE = 4


def generated(cache):
    """The data's folder within `cache`. It is written again when this file changes."""
    folder = cache / hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    if not folder.exists():
        print(f"Generating the scenes in {folder}", flush=True)
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        _write(partial, np.random.default_rng(0))
        partial.rename(folder)
    return folder


def _write(folder, rng):
    scene_datasets = folder / "scene_datasets"
    root = scene_datasets / thor.FOLDER
    stages = root / "ai2thor-hab/assets/stages"
    write_json(scene_datasets / thor.CATEGORIES_FILE, {"Vase": 1})
    stage, model = _stage(rng), _object(rng).save_glb(folder / "object.glb")
    for name in SCENES:
        entry = OFFICIAL_SCENES[name]
        x, y, _ = entry.start.position
        floor_centre = np.array([x, 0, -y])
        if name in CENTRED:
            stage.node["translation"] = (floor_centre - ROOM_M * [0.5, 0, 0.5]).tolist()
            stage.save_glb(stages / f"{name}.glb")
        else:
            (stages / f"{name}.glb").hardlink_to(stages / f"{SCENES[0]}.glb")
        instances = []
        for template in (f"objects/{name}_{n}" for n in range(entry.object_count)):
            path = root / f"ai2thorhab-uncompressed/assets/{template}.glb"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(model)
            write_json(object_config(root, template), {"semantic_id": 1})
            place = floor_centre + rng.uniform([-2.5, 0.2, -2], [2.5, 1.2, 2])
            pose = {"translation": place.tolist(), "rotation": [1, 0, 0, 0]}
            instances.append({"template_name": template} | pose)
        config = {"stage_instance": {"template_name": f"stages/{name}"}}
        write_json(scene_config(root, name), config | {"object_instances": instances})
        scene = thor.load(entry, scene_datasets, lambda _: ()).nearest(entry.target_count)
        write_json(folder / "benchmark" / name / "ground_truth.json", ground_truth_document(scene))


def _stage(rng):
    """Every surface has a colour texture and a normal texture."""
    gltf = _empty()
    gltf.node["scale"] = [ROOM_M.max() / 65_535] * 3
    required = ["KHR_mesh_quantization", "KHR_texture_basisu", "KHR_texture_transform"]
    gltf.json |= {"extensionsUsed": required, "extensionsRequired": required}
    files = [
        [_etc1s(image, srgb) for image, srgb in zip(images, (True, False), strict=True)]
        for images in (_color_and_normals(rng, TEXTURE_PX) for _ in range(DISTINCT_MATERIALS))
    ]
    material_count = TEXTURE_COUNT // 2
    for number in range(material_count):
        uses = [_ktx2_use(gltf, file) for file in files[number % DISTINCT_MATERIALS]]
        gltf.add("materials", _material(*uses))

    surfaces = [*_walls(), *(_furnishing(rng) for _ in range(FURNISHINGS))]
    for number, (points, uvs) in enumerate(surfaces):
        attributes = {
            "POSITION": _quantised(gltf, points / ROOM_M.max(), "u2", normalized=False),
            "NORMAL": _quantised(gltf, _normals(points), "i1"),
            "TEXCOORD_0": _quantised(gltf, uvs / UV_RANGE, "u2"),
        }
        _add_primitive(gltf, points, attributes, number % material_count)
    return gltf


def _object(rng):
    gltf = _empty()
    files = map(_png, _color_and_normals(rng, OBJECT_TEXTURE_PX))
    gltf.add("materials", _material(*({"index": gltf.texture(file)} for file in files)))
    for image in gltf.json["images"]:
        image["mimeType"] = "image/png"
    points, uvs = _rounded_box(OBJECT_TRIANGLES, 0.1)
    values = {"POSITION": points, "NORMAL": _normals(points), "TEXCOORD_0": uvs}
    attributes = {name: gltf.accessor(np.vstack(grid)) for name, grid in values.items()}
    _add_primitive(gltf, points, attributes, 0)
    return gltf


# A surface is two grids (rows, columns, ...): its points, and their texture coordinates.


def _walls():
    uvs = _grid(1, 1)
    for axis, far in product(range(3), (0, 1)):
        inwards = uvs if far else uvs[..., ::-1]
        points = np.roll(np.dstack([np.full((2, 2), far), inwards]), axis, axis=2)
        yield points * ROOM_M, UV_RANGE * uvs


def _furnishing(rng):
    """Anywhere but in the middle of the room, where the camera is. Many hide one another."""
    half_sides = rng.uniform(0.05, 0.3, 3)
    while True:
        centre = rng.uniform(half_sides, ROOM_M - half_sides)
        if np.linalg.norm((centre - ROOM_M / 2)[::2]) > 1.6:
            points, uvs = _rounded_box(TRIANGLES // FURNISHINGS, half_sides)
            return points + centre, uvs


def _rounded_box(triangle_count, half_sides):
    uvs = _grid(25, triangle_count // 50)
    around, up = 2 * np.pi * uvs[..., 0], 3.1 * (0.5 - uvs[..., 1])
    ball = np.dstack([np.cos(up) * np.sin(around), np.sin(up), np.cos(up) * np.cos(around)])
    return half_sides * ball / np.linalg.norm(ball, 4, axis=2, keepdims=True), uvs


def _grid(rows, columns):
    return np.dstack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))


def _normals(points):
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    return normals / np.linalg.norm(normals, axis=2, keepdims=True)


def _add_primitive(gltf, points, attributes, material):
    index = np.arange(points[..., 0].size).reshape(points.shape[:2])
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    indices = gltf.accessor(np.dstack([a, b, c, a, c, d]).ravel(), "u2")
    primitive = {"attributes": attributes, "indices": indices, "material": material}
    gltf.json["meshes"][0]["primitives"].append(primitive)


def _quantised(gltf, grid, dtype, normalized=True):
    """Each vertex starts on a multiple of four bytes, as glTF requires."""
    values = np.round(np.vstack(grid) * np.iinfo(dtype).max)
    width = values.shape[1]
    padded = np.pad(values, [(0, 0), (0, width % 2)])
    more = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
    accessor = gltf.accessor(padded, dtype, type=f"VEC{width}", normalized=normalized, **more)
    gltf.json["bufferViews"][-1]["byteStride"] = padded.shape[1] * np.dtype(dtype).itemsize
    return accessor


def _empty():
    gltf = Gltf()
    gltf.json["meshes"][0]["primitives"].clear()
    return gltf


def _material(color, normals):
    pbr = {"baseColorTexture": color, "metallicFactor": 0, "roughnessFactor": 0.6}
    return {"pbrMetallicRoughness": pbr, "normalTexture": normals}


def _ktx2_use(gltf, file):
    image = gltf.add("images", {"bufferView": gltf.view(file), "mimeType": "image/ktx2"})
    index = gltf.add("textures", {"extensions": {"KHR_texture_basisu": {"source": image}}})
    return {"index": index, "extensions": {"KHR_texture_transform": {"scale": [UV_RANGE] * 2}}}


def _color_and_normals(rng, size):
    """Like stone, with detail at every scale, so that it compresses as a photograph does."""
    frequency = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size)) + 4 / size
    heights = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(size, size))) / frequency)
    heights /= heights.std()
    color = rng.uniform(90, 190, 3) + 22 * heights[..., None]
    normals = np.dstack([*np.gradient(heights), np.full_like(heights, 4)])
    normals = 127.5 + 127.5 * normals / np.linalg.norm(normals, axis=2, keepdims=True)
    return [Image.fromarray(np.clip(each, 0, 255).astype(np.uint8)) for each in (color, normals)]


def _etc1s(image, srgb):
    levels = [image.reduce(1 << level).convert("RGBA") for level in range(TEXTURE_PX.bit_length())]
    return ktx2(list(map(np.asarray, levels)), "etc1s", srgb, quality=75, effort=1)


def _png(image):
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
