"""Writes a scene out as other programs would: a whole room, a scan, or a Habitat data set."""

import json
from collections import Counter

import numpy as np
from scipy.spatial.transform import Rotation

from support.gltf_builder import Gltf

TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_PLY_TYPES = {"f4": "float", "f8": "double", "u1": "uchar", "i4": "int", "u2": "ushort"}


def in_world(obj):
    return [mesh.transformed(obj.model_to_world) for mesh in obj.meshes]


def blender_names(scene):
    counts = Counter()
    for obj in scene.objects:
        number, counts[obj.category] = counts[obj.category], counts[obj.category] + 1
        yield obj.category.title() + (f".{number:03d}" if number else "")


def empty_gltf():
    gltf = Gltf()
    gltf.json["scenes"][0]["nodes"] = []
    return gltf


def add_node(gltf, name, meshes, parent=None):
    """With a child for each mesh. Vertices go from z up to y up."""
    children = []
    for number, mesh in enumerate(meshes):
        attributes = {"POSITION": gltf.accessor(mesh.vertices @ TO_Y_UP.T)}
        primitive = {
            "attributes": attributes,
            "indices": gltf.accessor(mesh.triangles.ravel(), "u4"),
        }
        index = gltf.add("meshes", {"primitives": [primitive]})
        children.append(gltf.add("nodes", {"name": f"Cube.{number:03d}", "mesh": index}))
    index = gltf.add("nodes", {"name": name, "children": children})
    siblings = (
        gltf.json["scenes"][0]["nodes"]
        if parent is None
        else gltf.json["nodes"][parent]["children"]
    )
    siblings.append(index)
    return index


def save_glb(scene, path):
    gltf = empty_gltf()
    root = add_node(gltf, "Sketchfab_Scene", [])
    add_node(gltf, "Walls", scene.stage, root)
    furniture = add_node(gltf, "Furniture", [], root)
    for name, obj in zip(blender_names(scene), scene.objects, strict=True):
        add_node(gltf, name, in_world(obj), furniture)
    return gltf.save_glb(path)


def save_obj(scene, path):
    """In centimetres, with z up."""
    lines, first = [], 1
    floors = [m for m in scene.stage if np.ptp(m.vertices[:, 2]) < 0.01 and m.vertices[0, 2] < 0.1]
    walls = [mesh for mesh in scene.stage if mesh not in floors]
    things = zip(blender_names(scene), map(in_world, scene.objects), strict=True)
    for name, meshes in [("Floor", floors), ("Wall_North", walls), *things]:
        lines.append(f"o {name}")
        for mesh in meshes:
            lines += [
                "v {:.5f} {:.5f} {:.5f}".format(*each) for each in (100 * mesh.vertices).tolist()
            ]
            lines += ["f {} {} {}".format(*each) for each in (mesh.triangles + first).tolist()]
            first += len(mesh.vertices)
    path.write_text("\n".join(lines) + "\n")
    return path


def save_ply(path, vertex, polygons, face=None, kind="binary_little_endian", comment="none"):
    """`vertex` and `face` are columns by name, and `polygons` lists of any lengths."""
    face, order = face or {}, ">" if "big" in kind else "<"

    def declared(columns):
        return [
            f"property {_PLY_TYPES[column.dtype.str[1:]]} {name}"
            for name, column in columns.items()
        ]

    header = [
        *("ply", f"format {kind} 1.0", f"comment {comment}", f"element vertex {len(vertex['x'])}"),
        *declared(vertex),
        *(f"element face {len(polygons)}", "property list uchar int vertex_indices"),
        *(*declared(face), "end_header", ""),
    ]
    if kind == "ascii":
        rows = [*zip(*vertex.values(), strict=True)]
        rows += [(len(p), *p, *rest) for p, *rest in zip(polygons, *face.values(), strict=True)]
        body = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    else:
        body = _packed(vertex, order)
        runs = (
            [slice(None)]
            if isinstance(polygons, np.ndarray)
            else [slice(n, n + 1) for n in range(len(polygons))]
        )
        for run in runs:
            corners = np.array(polygons[run], "i4")
            lists = {"n": np.full(len(corners), corners.shape[1], "u1"), "corners": corners}
            body += _packed(lists | {name: column[run] for name, column in face.items()}, order)
    path.write_bytes("\n".join(header).encode() + body)
    return path


def _packed(columns, order):
    fields = [(name, order + each.dtype.str[1:], each.shape[1:]) for name, each in columns.items()]
    rows = np.empty(len(next(iter(columns.values()))), fields)
    for name, column in columns.items():
        rows[name] = column
    return rows.tobytes()


def vertex_columns(positions, colors=None):
    columns = dict(zip("xyz", np.array(positions, "f4").T, strict=True))
    if colors is not None:
        columns |= dict(zip(("red", "green", "blue"), np.array(colors, "u1").T, strict=True))
    return columns


def _as_one_mesh(scene):
    """Positions, colours, triangles and each vertex's instance. The stage is instance 0."""
    groups = [scene.stage, *map(in_world, scene.objects)]
    meshes = [(number, mesh) for number, group in enumerate(groups) for mesh in group]
    sizes = [len(mesh.vertices) for _, mesh in meshes]
    firsts = np.cumsum([0, *sizes[:-1]])
    positions = np.concatenate([mesh.vertices for _, mesh in meshes])
    shades = 150 + 60 * np.concatenate([mesh.normals for _, mesh in meshes])
    triangles = np.concatenate(
        [m.triangles + at for (_, m), at in zip(meshes, firsts, strict=True)]
    )
    return positions, shades, triangles, np.repeat([number for number, _ in meshes], sizes)


def save_scannet(scene, folder):
    """Turned and moved, with the matrix that undoes that."""
    positions, colors, triangles, instances = _as_one_mesh(scene)
    alignment = np.eye(4)
    alignment[:3, :3], alignment[:2, 3] = (
        Rotation.from_euler("z", 33, degrees=True).as_matrix(),
        (-2, 1),
    )
    positions = (positions - alignment[:3, 3]) @ alignment[:3, :3]
    (folder / "scene0001_00.txt").write_text(
        f"axisAlignment = {' '.join(map(str, alignment.flat))}\n"
    )
    segments = 10 * instances + np.arange(len(instances)) % 3
    (folder / "scene0001_00_vh_clean_2.0.010000.segs.json").write_text(
        json.dumps({"segIndices": segments.tolist()})
    )
    labels = ["wall", *(obj.category.replace("_", " ") for obj in scene.objects)]
    groups = [
        {"id": n, "objectId": n, "label": label, "segments": [10 * n, 10 * n + 1, 10 * n + 2]}
        for n, label in enumerate(labels)
    ]
    (folder / "scene0001_00.aggregation.json").write_text(json.dumps({"segGroups": groups}))
    return save_ply(
        folder / "scene0001_00_vh_clean_2.ply", vertex_columns(positions, colors), triangles
    )


def save_replica(scene, folder):
    positions, colors, triangles, instances = _as_one_mesh(scene)
    objects = [{"id": n + 1, "class_name": obj.category} for n, obj in enumerate(scene.objects)]
    (folder / "info_semantic.json").write_text(json.dumps({"objects": objects}))
    face = {"object_id": instances[triangles[:, 0]].astype("u2")}
    return save_ply(
        folder / "mesh_semantic.ply", vertex_columns(positions, colors), triangles, face
    )


def save_habitat(scene, folder):
    """As HSSD: hashes for names, a lexicon, mirrored scales, and assets that face another way."""

    def write(name, content):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
        return folder / name

    def save_asset(name, meshes, matrix):
        """So that `matrix`, in Habitat's axes, gives `meshes` back."""
        undo = np.eye(4)
        undo[:3, :3] = TO_Y_UP.T @ np.linalg.inv(matrix) @ TO_Y_UP
        add_node(gltf := empty_gltf(), "", [mesh.transformed(undo) for mesh in meshes])
        gltf.save_glb(folder / name)

    save_asset("stages/home.glb", scene.stage, np.eye(3))
    write("stages/home.stage_config.json", {"render_asset": "home.glb"})
    words, instances = sorted({obj.category for obj in scene.objects}), []
    z_up_front_x = np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]])
    for number, obj in enumerate(scene.objects):
        name, stretch = f"{number + 1:02d}ab34cd56ef", [-1.5, 0.5, 2] if number % 2 else [1, 1, 1]
        config = {"render_asset": f"{name}.glb", "semantic_id": words.index(obj.category) + 1}
        matrix = np.diag(stretch)
        if number % 3 == 0:
            config |= {"up": [0, 0, 1], "front": [1, 0, 0], "scale": [2, 2, 2]}
            matrix = 2 * matrix @ z_up_front_x
        save_asset(f"objects/{number % 4}/{name}.glb", obj.meshes, matrix)
        write(f"objects/{number % 4}/{name}.object_config.json", config)
        turn = Rotation.from_matrix(TO_Y_UP @ obj.model_to_world[:3, :3] @ TO_Y_UP.T)
        pose = {"translation": (TO_Y_UP @ obj.model_to_world[:3, 3]).tolist()}
        pose["rotation"] = turn.as_quat(scalar_first=True).tolist()
        instances.append({"template_name": name, "non_uniform_scale": stretch, **pose})
    classes = [{"id": n, "name": word} for n, word in enumerate(["unknown", *words])]
    write("semantics/home_semantic_lexicon.json", {"classes": classes})
    paths = {"stages": "stages", "objects": "objects/*", "scene_instances": "scenes"}
    write(
        "home.scene_dataset_config.json", {k: {"paths": {".json": [v]}} for k, v in paths.items()}
    )
    content = {"stage_instance": {"template_name": "stages/home"}, "object_instances": instances}
    return write("scenes/home.scene_instance.json", content | {"translation_origin": "asset_local"})
