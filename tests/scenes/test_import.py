"""`scout scenes import`, against the homes that its sources were written from."""

import json
import shutil
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support import room_files as files
from support.command import scout
from support.gltf_builder import Gltf
from typer.testing import CliRunner

import scout_env
from scout_env.agents.sweep import SweepAgent
from scout_env.cli import app
from scout_env.envs.obstacles.stages import free_shares_in
from scout_env.errors import InputError, MissingDataError, ScoutWarning
from scout_env.scenes import from_trimesh
from scout_env.scenes.homes.catalog import categories
from scout_env.scenes.sources import find_scene
from scout_env.scenes.user.importing.importer import import_scene
from scout_env.scenes.user.importing.pieces import Choices
from scout_env.scenes.user.importing.words import category_of, is_a_room, is_building
from scout_env.scenes.user.load import load_scene_file

HOME = "validation_000"
FORMS = {
    "glb": (lambda home, folder: files.save_glb(home, folder / "room.glb"), {}),
    "obj": (lambda home, folder: files.save_obj(home, folder / "room.obj"), {"scale": 0.01}),
    "scannet": (files.save_scannet, {}),
    "replica": (files.save_replica, {}),
    "habitat": (files.save_habitat, {}),
}


@cache
def home():
    return find_scene(HOME).load()


@cache
def sweep_score(scene):
    with gym.make("SpatialScout-v0", scenes=str(scene), image_size=192) as env:
        (obs, info), agent = env.reset(seed=0), SweepAgent()
        agent.use_privileged(env.unwrapped.privileged)
        agent.reset(obs, info)
        while "metrics" not in info:
            obs, _, _, _, info = env.step(agent.act(obs, info))
    return info["metrics"]["all_mean_iou"]


def imported(source, **choices):
    import_scene(source, out := source.parent / "out/scene.json", Choices(**choices))
    return load_scene_file(out)


def assert_same_boxes(scene, expected, atol=1e-4):
    """`expected` are pairs of a category and a box, in any order."""
    assert len(scene.objects) == len(expected)
    for category, box in expected:
        alike = [each.box for each in scene.objects if each.category == category]
        assert np.abs(np.subtract(alike, box)).max(axis=(1, 2)).min() < atol, category


@pytest.mark.parametrize("form", FORMS)
def test_a_home_comes_back_from_each_form(form, tmp_path):
    save, choices = FORMS[form]
    scene = imported(save(home(), tmp_path), **choices)
    assert_same_boxes(scene, [(each.category, each.box) for each in home().objects])
    assert sum(len(m.triangles) for m in scene.stage) == sum(len(m.triangles) for m in home().stage)
    assert scene.truth.categories != home().truth.categories

    start = np.array(scene.start.position)
    assert start[2] == pytest.approx(1.45, abs=0.02)
    boxes = scene.truth.boxes
    assert not ((boxes[:, 0] - 0.2 < start) & (start < boxes[:, 1] + 0.2)).all(axis=1).any()
    around = np.array([(np.cos(a), np.sin(a), 0) for a in np.linspace(0, 6, 12)])
    assert free_shares_in(home(), start, 0.3 * around).min() == 1
    assert (free_shares_in(home(), start, 30 * around) < 1).all()  # It is indoors.


@pytest.mark.parametrize("form", ["glb", "scannet", "habitat"])
def test_sweep_scores_as_in_the_home_itself(form, tmp_path):
    start = {"start": home().start.position, "yaw_deg": home().start.yaw_deg}
    import_scene(FORMS[form][0](home(), tmp_path), tmp_path / "out.json", Choices(**start))
    assert sweep_score(tmp_path / "out.json") == pytest.approx(sweep_score(HOME), abs=0.03)


def box(size, centre):
    return from_trimesh(trimesh.creation.box(size).apply_translation(centre))


@pytest.fixture
def room(tmp_path):
    """A floor, a table that has a leg and a vase under it in the tree, two chairs, and a crate."""
    gltf = files.empty_gltf()
    files.add_node(gltf, "Cube", box((6, 5, 0.2), (0, 0, -0.1)))
    files.add_node(gltf, "Cube", box((0.1, 5, 2.6), (3, 0, 1.3)))
    table = files.add_node(gltf, "DiningTable_01", box((1, 1, 0.1), (0, 0, 0.7)))
    files.add_node(gltf, "Leg", box((0.1, 0.1, 0.7), (0, 0, 0.35)), table)
    files.add_node(gltf, "Vase", box((0.1, 0.1, 0.3), (0, 0, 0.9)), table)
    chairs = files.add_node(gltf, "Chairs", [])
    for x in -1, 1:
        files.add_node(gltf, "Chair", box((0.4, 0.4, 0.9), (x, 0, 0.45)), chairs)
    files.add_node(gltf, "Cube.007", box((0.5, 0.5, 0.5), (2, 2, 0.25)))
    return gltf.save_glb(tmp_path / "room.glb")


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, "chair chair dining_table object"),
        ({"target": ["vase"], "stage": ["leg"]}, "chair chair dining_table object vase"),
        ({"split": ["Dining*"], "drop": ["chair"]}, "dining_table leg object vase"),
        ({"category": {"cube.007": "crate"}, "target": ["Chairs"]}, "chairs crate dining_table"),
        ({"join": ["chair*"]}, "chair dining_table object"),
        ({"target_count": 1, "start": (2, 1, 1)}, "object"),
    ],
    ids=str,
)
def test_flags_overrule_its_choices(room, choices, expected):
    scene = imported(room, **choices)
    assert sorted(scene.truth.categories) == expected.split()
    assert len(scene.stage) == 2 + ("stage" in choices)
    assert scene.start.position[2] == (1 if "start" in choices else 1.45)


@pytest.mark.parametrize(
    ("choices", "says"),
    [
        ({"join": ["sofa"]}, "--join 'sofa' matches no name"),
        ({"start": (2, 2, 0.25)}, "--start 2 2 0.25 is inside 'Cube.007'"),
        ({"stage": ["*"]}, "It has no object apart from the building"),
    ],
)
def test_a_refusal_names_the_source(room, choices, says):
    with pytest.raises(InputError, match=rf"room\.glb: {says}"):
        imported(room, **choices)


def test_the_commands_flags_reach_the_importer(room, monkeypatch):
    monkeypatch.setenv("HOME", str(room.parent))
    room.with_name("names.json").write_text('{"Cube.007": "Crate"}')
    out = room.with_name("flags.json")
    flags = "--no-preview --up y --names ~/names.json --drop chair --category dining*=desk"
    flags += " --start 2 1 1 --yaw-deg 30 --one-sided"
    arguments = ["scenes", "import", str(room), "--out", str(out), *flags.split()]
    assert "Dropped: Chair, Chair #2" in CliRunner().invoke(app, arguments).stdout
    scene = load_scene_file(out)
    assert sorted(scene.truth.categories) == ["crate", "desk"]
    assert (scene.start.position, scene.start.yaw_deg) == ((2, 1, 1), 30)
    assert json.loads(out.read_text())["stage"]["one_sided"]


def test_an_object_that_is_taken_out_of_the_file_joins_the_stage(room):
    imported(room)
    document = json.loads((path := room.parent / "out/scene.json").read_text())
    document["objects"] = [each for each in document["objects"] if each["category"] != "chair"]
    path.write_text(json.dumps(document))
    assert len(load_scene_file(path).stage) == 4
    path.write_text(json.dumps(document).replace("DiningTable_01", "DiningTable_1"))
    with pytest.raises(InputError, match=r"no part 'DiningTable_1'.*'DiningTable_01'"):
        load_scene_file(path)


@pytest.mark.parametrize("root", ["Loft", "Building"])
def test_names_of_asset_packs_and_of_the_whole_file_do_not_mislead(root, tmp_path):
    gltf = files.empty_gltf()
    root = files.add_node(gltf, root, [])
    files.add_node(gltf, "Floor_Wood", box((6, 5, 0.2), (0, 0, -0.1)), root)
    files.add_node(gltf, "Cube", box((0.1, 5, 2.6), (3, 0, 1.3)), root)
    files.add_node(gltf, "Lamp_Floor", box((0.3, 0.3, 1.6), (2, 2, 0.8)), root)
    for x, name, parts in (0, "Chair_Office", "Seat Leg"), (1, "Cube.1", "Cube.1_Oak Cube.1_Tin"):
        thing = files.add_node(gltf, name, [], root)
        for z, part in enumerate(parts.split()):
            files.add_node(gltf, part, box((0.4, 0.4, 0.4), (x, 0, 0.2 + 0.4 * z)), thing)
    scene = imported(gltf.save_glb(tmp_path / "room.glb"))
    assert sorted(scene.truth.categories) == ["chair_office", "lamp_floor", "object"]


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["o Chair"] * 2, 2),
        (["g Chair"] * 2, 1),
        (["g Mesh4 Chair1 Model", "g Mesh5 Chair1 Model"], 1),
    ],
)
def test_what_is_one_thing_in_an_obj(names, count, tmp_path):
    faces = (
        f"{name}\nv {x} 0 0\nv {x} 2 1\nv {x}.5 0 1\nf -3 -2 -1\n" for x, name in enumerate(names)
    )
    (source := tmp_path / "room.obj").write_text(
        text := "".join(faces) + "o Lamp\nv 0 0 5\nv 1 2 5\nv 0 0 6\nf -3 -2 -1\n"
    )
    assert sorted(imported(source).truth.categories) == ["chair"] * count + ["lamp"]
    source.write_text(f"{text}o Bed\nv 1 2 3.1")
    with pytest.warns(ScoutWarning, match="cut off"):
        imported(source)


def test_gpu_instances_are_targets_of_their_own(tmp_path):
    gltf = Gltf([[0, 0, 0], [1, 0, 1], [0, 2, 0]])
    places = gltf.accessor([[0, 0, 0], [3, 0, 0], [0, 0, 3]])
    gltf.node |= {
        "name": "Stool",
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}},
    }
    assert imported(gltf.save_glb(tmp_path / "room.glb")).truth.categories == ("stool",) * 3


def test_other_units_that_were_given_get_a_doubt_or_a_refusal(room):
    with pytest.warns(ScoutWarning, match="may not be in metres"):
        imported(room, scale=100)
    with pytest.raises(InputError, match=r"room\.glb: .*millimetres, give --scale 1\."):
        imported(room, scale=1000)
    with pytest.raises(
        InputError, match=r"room\.glb: --drop 'sofa' matches no name.*DiningTable_01"
    ):
        imported(room, drop=["sofa"])


@pytest.mark.parametrize(
    ("name", "category", "building"),
    [
        ("Chair.001", "chair", False),
        ("SM_CoffeeTable_LOD0", "coffee_table", False),
        ("frl_apartment_wall_cabinet_02", "wall_cabinet", False),
        ("Nightstand_Left (Clone)", "nightstand", False),
        ("Floor Lamp 3", "floor_lamp", False),
        ("Stühle.002", "stühle", False),
        ("椅", "椅", False),
        ("Wall_North.003", "wall", True),
        ("Floor_Kitchen", "floor_kitchen", True),
        ("WindowFrame2", "window_frame", True),
        ("00b285ed70673826ccb6", None, False),
        ("Bed001", "bed", False),
        ("Object_12", None, False),
    ],
)
def test_what_a_name_says(name, category, building):
    assert (category_of(name), is_building(name)) == (category, building)


def test_every_built_in_category_is_read_as_itself():
    misread = [
        w for w in categories() if category_of(f"{w}-3") != w or is_building(w) or is_a_room(w)
    ]
    assert not misread


def test_a_scan_shows_its_own_colours_and_keeps_what_a_count_leaves_out(tmp_path):
    cubes = [
        trimesh.creation.box().subdivide().apply_translation((x, y, 1)) for x, y in [(2, 0), (0, 3)]
    ]
    both, count = trimesh.util.concatenate(cubes), len(cubes[0].vertices)
    colors = np.repeat([[200, 30, 90], [20, 120, 240]], count, axis=0)
    vertex = files.vertex_columns(both.vertices, colors) | {
        "Thing": np.repeat([4, 9], count).astype("i4")
    }
    (tmp_path / "names.json").write_text('{"4": "box", "9": "bin"}')
    source = files.save_ply(tmp_path / "scan.ply", vertex, both.faces)
    with pytest.raises(InputError, match="instance labels"):
        imported(source)
    imported(source, labels="thing", names=tmp_path / "names.json", start=(0, 0, 1), yaw_deg=0)
    with gym.make("SpatialScout-v0", scenes=tmp_path / "out/scene.json", target_count=1) as env:
        obs, info = env.reset(seed=0)
        turn = {"name": "rotate_camera", "arguments": {"yaw_deg": 90, "pitch_deg": 0}}
        other = env.step([turn, {"name": "capture_image"}])[0]
    assert [each["id"] for each in info["inventory"]] == ["box-0"]
    assert_allclose([obs["rgb"][150, 192], other["rgb"][150, 192]], colors[[0, -1]], atol=2)


def test_habitat_puts_a_centre_of_mass_at_the_translation_by_default(tmp_path):
    source = files.save_habitat(home(), tmp_path)
    content = json.loads(source.read_text())
    content["object_instances"] = instances = content["object_instances"][:4]
    for each in instances:
        each |= {"rotation": [1, 0, 0, 0]}
    source.write_text(json.dumps(content | {"translation_origin": "unknown"}))
    centres = imported(tmp_path / "home.scene_dataset_config.json").truth.centres @ files.TO_Y_UP.T
    assert_allclose(
        sorted(centres.round(3).tolist()),
        sorted(np.round(each["translation"], 3).tolist() for each in instances),
        atol=2e-3,
    )
    next(tmp_path.glob("objects/0/*.glb")).unlink()
    (tmp_path / "objects/1/02ab34cd56ef.object_config.json").unlink()
    with pytest.raises(MissingDataError, match="ab34cd56ef"):
        imported(source)


@pytest.mark.parametrize("number", range(6))
def test_replicacad_has_the_boxes_of_the_official_scene(data_dir, tmp_path, number):
    (source,) = data_dir.rglob(f"apt_{number}.scene_instance.json")
    scene = import_scene(source, tmp_path / "apt.json", Choices()).scene
    official = find_scene(f"replicacad_apt_{number}", data_dir, scenery=True).load()
    everything = [*official.objects, *official.scenery]
    assert len(scene.objects) == len(everything) > 100
    apart = np.abs(np.array([each.box for each in everything])[:, None] - scene.truth.boxes)
    assert apart.max(axis=(2, 3)).min(axis=1).max() < 1e-4
    assert {"bike", "fridge", "kitchen_counter"} <= set(scene.truth.categories)


def test_the_command_tells_what_it_chose_and_a_folder_of_its_files_is_a_suite(tmp_path):
    source = files.save_scannet(home(), tmp_path)
    done = scout("scenes", "import", source, "--out", tmp_path / "a.json")
    assert f"Targets ({len(home().objects)})" in done.stdout, done.stderr
    assert "Stage: wall" in done.stdout
    assert (tmp_path / "a-preview.png").is_file()
    shutil.copy(tmp_path / "a.json", tmp_path / "b.json")
    assert [name[-6:] for name in scout_env.scene_names(tmp_path)] == ["a.json", "b.json"]
    scores = scout_env.evaluate("random", scenes=tmp_path, out=tmp_path / "run", image_size=32)
    assert list(scores.episodes) == ["a", "b"]
