"""Rooms as modelling programs and scanners really write them."""

import json
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support import room_files as files
from trimesh.transformations import rotation_matrix

from scout_env.errors import InputError
from scout_env.report.scene_picture import scene_views
from scout_env.scenes import Material, from_trimesh
from scout_env.scenes.floor_plan import floor_plan
from scout_env.scenes.user.importing.importer import import_scene
from scout_env.scenes.user.importing.pieces import Choices
from scout_env.scenes.user.importing.words import category_of
from scout_env.scenes.user.load import load_scene_file


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def turned(mesh, degrees, about=(0, 0, 0)):
    return mesh.copy().apply_transform(rotation_matrix(np.radians(degrees), (0, 0, 1), about))


FLOOR = box((0, 0, -0.1), (5, 4, 0))
WALLS = [
    box((-0.1, 0, 0), (0, 4, 2.5)),
    box((5, 0, 0), (5.1, 4, 2.5)),
    box((0, -0.1, 0), (5, 0, 2.5)),
    box((0, 4, 0), (5, 4.1, 2.5)),
]
SHELL = trimesh.util.concatenate([FLOOR, *WALLS])
BUILDING = [("floor", FLOOR), *(("wall", wall) for wall in WALLS)]
THINGS = [
    ("sofa", box((0.2, 0.1, 0), (2.1, 1, 0.8))),
    ("picture", box((3, 3.96, 1.2), (4.1, 4, 1.8))),
    ("wardrobe", box((4.3, 0.1, 0), (4.9, 1.3, 2))),
]


def save_obj(folder, groups, units=1, keyword="o"):
    """`groups` are pairs of a name and a mesh with z up. The file has y up."""
    lines, first = [], 1
    for name, mesh in groups:
        vertices = units * mesh.vertices @ files.TO_Y_UP.T
        lines += [f"{keyword} {name}", *("v {} {} {}".format(*v) for v in vertices.tolist())]
        lines += ["f {} {} {}".format(*face) for face in (mesh.faces + first).tolist()]
        first += len(vertices)
    (path := folder / "room.obj").write_text("\n".join(lines) + "\n")
    return path


def save_scan(path, meshes, name="object_id"):
    """The meshes are numbered from 0, on their vertices."""
    whole = trimesh.util.concatenate(meshes)
    numbers = np.repeat(np.arange(len(meshes)), [len(mesh.vertices) for mesh in meshes])
    vertex = files.vertex_columns(whole.vertices) | {name: numbers.astype("u2")}
    return files.save_ply(path, vertex, np.array(whole.faces))


def save_replica(folder, groups, class_ids=None):
    objects = [
        {"id": at, "class_name": name, "class_id": (class_ids or {}).get(name, 3)}
        for at, (name, _) in enumerate(groups)
        if name
    ]
    (folder / "info_semantic.json").write_text(json.dumps({"objects": objects}))
    return save_scan(folder / "mesh_semantic.ply", [mesh for _, mesh in groups])


def imported(source, **choices):
    import_scene(source, out := source.with_name("scene.json"), Choices(**choices))
    return load_scene_file(out)


def assert_sizes(scene, meshes, atol=1e-3):
    def in_order(sizes):
        return sorted(np.array(sizes).tolist(), key=sum)

    found, expected = np.ptp(scene.truth.boxes, axis=1), [mesh.extents for mesh in meshes]
    assert_allclose(in_order(found), in_order(expected), atol=atol)


def assert_the_things(scene):
    assert sorted(scene.truth.categories) == ["picture", "sofa", "wardrobe"]
    assert_sizes(scene, [mesh for _, mesh in THINGS])
    assert scene.doubts == ()


SURROUNDINGS = {
    "flat backdrop": [("Plane.003", box((-9, -8, -2), (-8.99999, 12, 9)))],
    "small backdrop": [("City", box((0, 11, 0), (4.5, 11.1, 3)))],
    "backdrop at the window": [("View", box((-4, 4.8, -1), (9, 4.9, 5)))],
    "wide ground": [("Grass", box((-150, -150, -0.3), (150, 150, -0.1)))],
    "endless ground": [("Plane", box((-4000, -4000, -0.3), (4000, 4000, -0.1)))],
    "dome": [("Sphere", trimesh.creation.icosphere(1, radius=60))],
    "ring": [("Cylinder", trimesh.creation.annulus(14, 14.1, 7))],
    "landscape": [
        ("Ground", box((-40, -40, -0.3), (40, 40, -0.1))),
        ("Mountain", box((25, -20, 0), (40, 20, 30))),
        ("Moon", box((0, 30, 40), (2, 32, 42))),
    ],
}
SHELLS = {
    "one mesh": [("Cube.011", SHELL)],
    "named": [("Cabin", SHELL)],
    "walls": [(f"Cube.00{at}", mesh) for at, mesh in enumerate([FLOOR, *WALLS])],
}


@pytest.mark.parametrize(
    ("shell", "around"),
    [("one mesh", each) for each in SURROUNDINGS]
    + [("named", "dome"), ("walls", "landscape"), ("walls", "ring"), ("walls", "flat backdrop")],
)
def test_surroundings_are_stage_and_the_start_is_indoors(tmp_path, shell, around):
    scene = imported(save_obj(tmp_path, [*SHELLS[shell], *THINGS, *SURROUNDINGS[around]]))
    assert_the_things(scene)
    assert_allclose(scene.start.position, (2.5, 2, 1.45), atol=1.9)
    assert scene.start.position[2] == 1.45
    if around != "backdrop at the window":
        assert_allclose(np.ptp(floor_plan(scene).walls, axis=(0, 1)), (5.2, 4.2), atol=1e-3)


def test_a_room_whose_floor_is_the_ground_starts_between_its_walls(tmp_path):
    walls = ("Cube", WALLS[0] + WALLS[2])
    scene = imported(save_obj(tmp_path, [walls, *THINGS, *SURROUNDINGS["wide ground"]]))
    assert_the_things(scene)
    x, y, _ = scene.start.position
    assert 0 < x < 5
    assert 0 < y < 4


@pytest.mark.parametrize(("units", "around"), [(100, "dome"), (1000, "flat backdrop")])
def test_a_room_with_surroundings_in_other_units_needs_its_scale(tmp_path, units, around):
    source = save_obj(tmp_path, [("Cube", SHELL), *THINGS, *SURROUNDINGS[around]], units)
    with pytest.raises(InputError, match=rf"give --scale {1 / units}\."):
        imported(source)
    assert_the_things(imported(source, scale=1 / units))


def table(x, y, width, depth, height, names=("Top", "Leg")):
    top = box((x, y, height - 0.04), (x + width, y + depth, height))
    corners = [(a, b) for a in (x, x + width - 0.05) for b in (y, y + depth - 0.05)]
    legs = [box((a, b, 0), (a + 0.05, b + 0.05, height - 0.04)) for a, b in corners]
    return [(names[0], top), *((f"{names[1]}_{at}", leg) for at, leg in enumerate(legs))]


def chair(x, y):
    back = box((x, y, 0.45), (x + 0.4, y + 0.04, 0.9))
    return [*table(x, y, 0.4, 0.4, 0.45, ("Seat", "Leg")), ("Back", back)]


def cabinet(x, y):
    return [
        ("Body", box((x, y, 0), (x + 0.6, y + 0.55, 2))),
        ("sweethome3d_opening_on_hinge_1_door", box((x, y + 0.55, 0), (x + 0.6, y + 0.57, 2))),
    ]


LAMP = [("Base", box((2, 2, 0.7), (2.2, 2.2, 0.72))), ("", box((2, 2, 0.72), (2.25, 2.25, 1.1)))]
DOOR = [
    ("Frame", box((-0.12, 1, 0), (0.02, 1.9, 2.1))),
    ("sweethome3d_opening_on_hinge_1_leaf", box((0.02, 1, 0), (0.8, 1.04, 2))),
]
WINDOW = [("", box((1, 3.98, 1), (2, 4.12, 2))), ("Cube", box((1, 4.04, 1), (2, 4.05, 2)))]
FURNITURE = {
    "legs first": [table(1, 1, 1.4, 0.9, 0.7)[::-1], chair(3, 1)[::-1]],
    "lamp on a table": [table(1.5, 1.7, 1.4, 0.9, 0.7), LAMP],
    "table under a lamp": [LAMP, table(1.5, 1.7, 1.4, 0.9, 0.7)],
    "tucked chairs": [table(1.5, 1.7, 1.4, 0.9, 0.7), chair(1.7, 1.5), chair(2.1, 1.5)],
    "row of cabinets": [cabinet(1, 0.9), cabinet(1.6, 0.9), cabinet(2.2, 0.9)],
    "rug": [[("Rug", box((1, 1, 0), (3, 3, 0.005)))], chair(2, 2)],
}


def save_sweet_home(folder, things):
    plan = [("ground", FLOOR), *((f"wall_{at}", wall) for at, wall in enumerate(WALLS))]
    parts = enumerate([*plan, *DOOR, *(part for thing in things for part in thing), *WINDOW], 1)
    groups = [(f"{name}_{number}".lstrip("_"), mesh) for number, (name, mesh) in parts]
    return save_obj(folder, groups, 100, "g")


@pytest.mark.parametrize("degrees", [0, 40])
@pytest.mark.parametrize("kind", FURNITURE)
def test_sweet_homes_parts_are_joined_into_things(tmp_path, kind, degrees):
    things = [[(n, turned(m, degrees, (2.5, 2, 0))) for n, m in each] for each in FURNITURE[kind]]
    scene = imported(save_sweet_home(tmp_path, things), scale=0.01)
    assert_sizes(scene, [trimesh.util.concatenate([m for _, m in each]) for each in things])


def test_sweet_homes_things_take_their_parts_names_and_the_flags(tmp_path):
    desk = table(1, 1, 1.4, 0.9, 0.7, ("Desk_top", "Desk_leg"))
    source = save_sweet_home(tmp_path, [desk, chair(3, 1)])
    with pytest.raises(InputError, match=r"give --scale 0\.01"):
        imported(source)
    scene = imported(source, scale=0.01, category={"Seat*": "chair"})
    assert sorted(scene.truth.categories) == ["chair", "desk"]
    assert len(imported(source, scale=0.01, split=["Seat*"]).objects) == 7


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("Bench_BenchMesh", "bench"),
        ("Floor_Lamp_Floor_Lamp.001", "floor_lamp"),
        ("CoffeeTable_Table.002", "coffee_table"),
        ("OfficeChair_ChairBase", "office_chair"),
        ("Sofa.001_Couch.004", "sofa"),
        ("Vase_Torus.002", "vase"),
        ("Cube.001_Kettle", "kettle"),
        ("chair:chair", "chair"),
        ("set_v2:lamp_rig:DeskLampShape", "desk_lamp"),
        ("|grp|assets:pasted__Bed1", "bed"),
        ("Fridge01:pCube7", "fridge"),
        ("pCylinder3 Stool", "stool"),
        ("pCube1", None),
    ],
)
def test_what_an_exporter_adds_to_a_name_is_removed(name, category):
    assert category_of(name) == category


def test_a_namespace_is_one_thing_only_if_it_holds_just_parts(tmp_path):
    walls = [(f"set:pCube{at}", mesh) for at, mesh in enumerate([FLOOR, *WALLS])]
    parts = [(f"set:Stool1:{name}", mesh) for name, mesh in chair(2, 2)[:-1]]
    things = [(f"set:{name}", mesh) for name, mesh in THINGS]
    scene = imported(save_obj(tmp_path, [*walls, *parts, *things], keyword="g"))
    assert sorted(scene.truth.categories) == ["picture", "sofa", "stool", "wardrobe"]


def test_a_windows_glass_and_a_mesh_of_several_things_are_stage(tmp_path):
    gltf = files.empty_gltf()
    walls = files.add_node(gltf, "Walls", from_trimesh(SHELL))
    files.add_node(gltf, "glass-top", from_trimesh(WINDOW[1][1]), walls)
    for name, mesh in [*THINGS, ("Shelf_objects", LAMP[0][1] + chair(3, 1)[0][1])]:
        files.add_node(gltf, name, from_trimesh(mesh))
    assert_the_things(imported(gltf.save_glb(tmp_path / "room.glb")))


def test_what_replica_marks_or_omits_is_no_object(tmp_path):
    patches = [(name, chair(1 + at, 2)[0][1]) for at, name in enumerate(["blur", "sofa 2", ""])]
    source = save_replica(tmp_path, [*BUILDING, *THINGS, *patches], {"blur": -1, "sofa 2": -2})
    assert_the_things(imported(source))
    assert len(imported(source, target=["8"]).objects) == 4


@pytest.mark.parametrize("version", ["", ".v2"])
def test_3rscans_names_come_from_the_label_file_of_the_same_version(tmp_path, version):
    groups = [(None, LAMP[1][1]), *BUILDING, ("door", DOOR[0][1]), *THINGS]
    listed = [{"objectId": at, "label": name} for at, (name, _) in enumerate(groups) if name]
    for each in "", ".v2":
        content = {"segGroups": listed if each == version else []}
        (tmp_path / f"semseg{each}.json").write_text(json.dumps(content))
    path = tmp_path / f"labels.instances.annotated{version}.ply"
    assert_the_things(imported(save_scan(path, [mesh for _, mesh in groups], "objectId")))


@pytest.mark.parametrize("degrees", [3, -19, 44])
def test_an_askew_scan_is_squared_by_its_main_walls(tmp_path, degrees):
    slanted = ("wall", turned(box((1, 2, 0), (3, 2.1, 2.5)), 30))
    groups = [(name, turned(mesh, degrees)) for name, mesh in [*BUILDING, slanted, *THINGS]]
    source = save_replica(tmp_path, groups)
    assert_the_things(imported(source))
    assert_sizes(imported(source, align=False), [mesh for _, mesh in groups[-3:]])


def test_rough_nameless_walls_are_squared_and_a_round_room_is_not(tmp_path):
    rough = [mesh.subdivide_to_size(0.4) for mesh in [FLOOR, *WALLS]]
    for mesh in rough:
        mesh.vertices += np.random.default_rng(0).normal(0, 0.01, mesh.vertices.shape)
    things = [mesh for _, mesh in THINGS]
    source = save_scan(tmp_path / "scan.ply", [turned(mesh, 24) for mesh in [*rough, *things]])
    assert_sizes(imported(source), things, atol=0.015)
    things = [(name, turned(mesh, 24)) for name, mesh in THINGS]
    source = save_replica(tmp_path, [("wall", trimesh.creation.annulus(7, 7.1, 4)), *things])
    assert_sizes(imported(source), [mesh for _, mesh in things])


@pytest.mark.parametrize(
    ("name", "side_m", "axes", "degrees"),
    [("Mesh_{}", 2, 2, 0), ("tile_{}", 1.3, 3, 0), ("chunk{}", 2.5, 2, 25), ("{}", 3, 1, 0)],
)
def test_a_scan_in_tiles_has_no_objects(tmp_path, name, side_m, axes, degrees):
    scan = turned((SHELL + THINGS[0][1]).subdivide_to_size(0.7), degrees)
    cells = np.unique(scan.triangles_center[:, :axes] // side_m, axis=0, return_inverse=True)[1]
    tiles = scan.submesh([np.flatnonzero(cells == cell) for cell in np.unique(cells)], repair=False)
    source = save_obj(tmp_path, [(name.format(at), tile) for at, tile in enumerate(tiles)])
    with pytest.raises(InputError, match=r"no object apart from the building.*tiles.*--target"):
        imported(source)
    assert len(imported(source, target=[name.format(1)]).objects) == 1


def test_nameless_furniture_that_fills_a_room_is_no_tiles(tmp_path):
    crates = [box((x, y, 0), (x + 1, y + 1, 2)) for x in range(5) for y in range(4) if x * y == 0]
    groups = [(f"Cube.{at:03d}", mesh) for at, mesh in enumerate([SHELL, *crates])]
    assert len(imported(save_obj(tmp_path, groups)).objects) == 8


@pytest.mark.parametrize("roof", ["flat", "pitched"])
def test_a_closed_rooms_preview_shows_its_inside(tmp_path, roof):
    cover = box((0, 0, 2.5), (5, 4, 2.6))
    if roof == "pitched":
        cover = trimesh.creation.cone(4, 1, sections=5).apply_translation((2.5, 2, 2.5))
    groups = [("Cube", SHELL + cover), *THINGS, ("Crate", box((2, 1.5, 0), (3, 2.5, 1)))]
    scene = imported(save_obj(tmp_path, groups))
    (crate,) = (obj for obj in scene.objects if obj.category == "crate")
    red = replace(crate.meshes[0], material=Material((1, 0, 0, 1)))
    others = [obj for obj in scene.objects if obj is not crate]
    views = scene_views(replace(scene, objects=(*others, replace(crate, meshes=(red,)))))
    for caption in "from above", "from above, the other side":
        pixels = np.array(views[caption]).astype(int)
        assert (pixels[..., 0] > pixels[..., 1] + 80).mean() > 0.01


@pytest.mark.parametrize(
    ("case", "categories", "sizes"),
    [
        ("backdrop/room.glb", "bed desk stool", None),
        ("sweethome-parts/home.obj", "object object", [(1.2, 0.8, 0.74), (0.35, 0.35, 0.45)]),
        ("exporter-names/room.obj", "desk_lamp stool wardrobe", None),
        ("replica-placeholders/mesh_semantic.ply", "chair table", None),
        ("askew-scan/mesh_semantic.ply", "picture sofa", [(2, 0.8, 0.8), (1, 0.04, 0.6)]),
        ("3rscan-labels/labels.instances.annotated.v2.ply", "armchair plant", None),
    ],
)
def test_a_shared_room(shared, tmp_path, case, categories, sizes):
    choices = Choices(scale=0.01 if case.startswith("sweethome") else None)
    scene = import_scene(shared / "cases/rooms" / case, tmp_path / "scene.json", choices).scene
    assert sorted(scene.truth.categories) == categories.split()
    if sizes:
        assert_sizes(scene, [trimesh.creation.box(size) for size in sizes], atol=2e-3)


def test_the_shared_tiles_are_refused(shared, tmp_path):
    with pytest.raises(InputError, match="no object apart from the building"):
        import_scene(shared / "cases/rooms/scan-tiles/scan.obj", tmp_path / "a.json", Choices())
