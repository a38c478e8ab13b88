"""A user's scene that could be misread is fixed, refused, or carries a doubt."""

import json
import pickle
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support import room_files as files
from support.gltf_builder import Gltf
from support.toys import START, box_object, toy_scene

from scout_env.errors import InputError, ScoutWarning
from scout_env.scenes import Material, Scene, from_trimesh
from scout_env.scenes.sources import find_scene
from scout_env.scenes.transfer import Receiver, Sender
from scout_env.scenes.user.importing.importer import import_scene
from scout_env.scenes.user.importing.pieces import Choices, matches
from scout_env.scenes.user.importing.words import category_of
from scout_env.scenes.user.load import load_scene_file
from scout_env.scenes.user.python.scene_checks import checked_scene
from scout_env.task.truth import Targets

COMPOSED = "t\u00e9l\u00e9vision"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
ROOM = {
    "Floor": ((6, 5, 0.2), (0, 0, -0.1)),
    "Wall": ((0.3, 5, 2.6), (3, 0, 1.3)),
    "Pillar": ((1.5, 1.5, 2.6), (-2, -1.5, 1.3)),
    "Wardrobe": ((1.2, 0.6, 2), (0, 2, 1)),
    "Chair": ((0.5, 0.5, 0.9), (1, -1, 0.45)),
}


def box(size, centre):
    return trimesh.creation.box(size).apply_translation(centre)


def save_room(folder, units=1, things=ROOM):
    gltf = files.empty_gltf()
    for name, shape in things.items():
        files.add_node(gltf, name, from_trimesh(box(*shape).apply_scale(units)))
    return gltf.save_glb(folder / "room.glb")


def imported(source, **choices):
    return import_scene(source, source.parent / "scene.json", Choices(**choices)).scene


@pytest.mark.parametrize("units", [100, 39.37, 3.28, 0.01, 0.0001])
def test_an_unlikely_size_is_refused_until_a_scale_is_given(tmp_path, units):
    source = save_room(tmp_path, units)
    with pytest.raises(InputError, match="If that size is right, give --scale 1"):
        imported(source)
    assert not (tmp_path / "scene.json").exists()
    scene = imported(source, scale=1 / units)
    assert scene.truth.boxes[:, 1, 2].max() == pytest.approx(2, abs=1e-4)
    assert scene.doubts == ()


def test_a_scale_of_1_confirms_a_tall_hall_and_a_file_without_it_has_a_doubt(tmp_path):
    source = save_room(tmp_path, things=ROOM | {"Wall": ((0.3, 5, 12), (3, 0, 6))})
    assert imported(source, scale=1).doubts == ()
    document = json.loads((path := tmp_path / "scene.json").read_text())
    del document["stage"]["scale"]
    path.write_text(json.dumps(document))
    with pytest.warns(ScoutWarning, match="may not be in metres"):
        assert "12.2 m high" in load_scene_file(path).doubts[0]


@pytest.mark.parametrize("size", [0.003, 30])
def test_a_python_scene_of_an_unlikely_size_has_a_doubt(size):
    with pytest.warns(ScoutWarning, match="may not be in metres"):
        (doubt,) = checked_scene(toy_scene(size=size)).doubts
    assert f"median target is {size} m" in doubt


def test_habitats_units_scale_an_asset_and_not_its_translation(tmp_path):
    scene = replace(toy_scene(), stage=from_trimesh(box(*ROOM["Wall"])))
    source = files.save_habitat(scene, tmp_path)
    for path in tmp_path.rglob("*.object_config.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"units_to_meters": 0.5}))
    truth = imported(source).truth
    assert_allclose(np.ptp(truth.boxes, axis=1), 0.15, atol=1e-5)
    assert_allclose(np.sort(truth.centres, axis=0), np.sort(scene.truth.centres, axis=0), atol=1e-5)


def save_chairs(folder, name, labels):
    chairs = box((0.5, 0.5, 1.1), (0, 0, 0.55)) + box((0.5, 0.5, 1.1), (3, 0, 0.55))
    face = {name: np.repeat(labels, 12).astype("i4")}
    vertex = files.vertex_columns(chairs.vertices)
    return files.save_ply(folder / "scan.ply", vertex, np.array(chairs.faces), face)


@pytest.mark.parametrize(
    ("name", "labels"), [("label", [5, 5]), ("label", [5, 6]), ("object_id", [5, 5])]
)
def test_labels_that_may_be_classes_are_refused(tmp_path, name, labels):
    with pytest.raises(InputError, match=f"may hold classes.*--labels {name}"):
        imported(save_chairs(tmp_path, name, labels), target=["5"])


def test_named_labels_are_used_and_a_stored_file_without_them_still_opens(tmp_path):
    scene = imported(save_chairs(tmp_path, "label", [5, 6]), labels="label", target=["5", "6"])
    assert (len(scene.objects), scene.doubts) == (2, ())
    path = tmp_path / "scene.json"
    path.write_text(path.read_text().replace('"labels": "label", ', ""))
    with pytest.warns(ScoutWarning, match="often a class"):
        assert_allclose(load_scene_file(path).truth.boxes, scene.truth.boxes)
    save_chairs(tmp_path, "label", [5, 5])
    with pytest.warns(ScoutWarning, match="pieces far apart"):
        imported(tmp_path / "scan.ply", labels="label", target=["5"])


@pytest.mark.parametrize(
    ("start", "choices", "solid"),
    [
        ((0, 2, 1.45), {}, "'Wardrobe'"),
        ((0, 2, 1.45), {"stage": ["wardrobe"]}, "a wall"),
        ((3, 0, 1.45), {}, "a wall"),
        ((-2, -1.5, 1.45), {}, "a wall"),
        ((0, 0, -0.1), {}, "a wall"),
    ],
)
def test_a_start_inside_a_solid_is_refused(tmp_path, start, choices, solid):
    with pytest.raises(InputError, match=f"--start .* is inside {solid}"):
        imported(save_room(tmp_path), start=start, **choices)


@pytest.mark.parametrize("start", [(0, 0, 1.45), (2.8, 0, 0.1), (0, 1.65, 1.45)])
def test_a_free_start_is_kept_even_in_a_room_that_is_one_box(tmp_path, start):
    source = save_room(tmp_path, things=ROOM | {"Shell": ((7, 6, 3), (0, 0, 1.2))})
    assert imported(source, start=start).start.position == start


def test_a_flat_object_of_a_file_is_drawn_and_takes_no_targets_place(save_scene, tmp_path):
    Gltf().save_glb(tmp_path / "poster.glb")
    poster = {"mesh": "poster.glb", "position": [0, -2, 0]}
    with pytest.warns(ScoutWarning, match='"o0" is flat'):
        scene = load_scene_file(save_scene(poster, {}, {}, {}, target_count=2))
    assert scene.truth.ids == ("o1", "o2")
    assert [obj.id for obj in scene.nearest(1).scenery] == ["o0"]
    assert scene.nearest(1).doubts == scene.doubts != ()
    (doubt,) = load_scene_file(save_scene(poster)).doubts
    assert doubt.startswith('Nobody can score in this scene. The object "o0" is flat')


def test_an_invisible_object_from_python_is_scenery_and_the_doubt_travels(tmp_path):
    ghost = box_object("ghost-0", (1, 0, 1))
    ghost = replace(ghost, meshes=replace(ghost.meshes[0], material=Material((1, 1, 1, 0))))
    given = toy_scene()
    given = replace(given, objects=(ghost, *given.objects), doubts=("It is a toy.",))
    with pytest.warns(ScoutWarning, match='"ghost-0" cannot be seen'):
        scene = checked_scene(given)
    assert scene.truth.ids == toy_scene().truth.ids
    assert len(scene.doubts) == 2
    sent = Receiver(tmp_path).receive(Sender(tmp_path).send(scene))
    for copy in sent, pickle.loads(pickle.dumps(scene)), checked_scene(replace(scene)):
        assert copy.nearest(1).doubts == scene.doubts
        assert [obj.id for obj in copy.nearest(1).scenery] == ["ghost-0"]


def test_a_missing_texture_is_a_doubt_that_names_no_folder(save_scene, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl m\nmap_Kd gone.png\n")
    text = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 1\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
    (tmp_path / "a.obj").write_text(text)
    with pytest.warns(ScoutWarning, match=r"gone\.png"):
        (doubt,) = load_scene_file(save_scene({"mesh": "a.obj"}, {"mesh": "a.obj"})).doubts
    assert "gone.png" in doubt
    assert str(tmp_path) not in doubt


def test_spellings_of_a_category_are_one_group_in_a_users_scene_only(save_scene):
    kinds = [
        ["Chair", "chair ", "chair", "CHAIR_02 "],
        [COMPOSED, DECOMPOSED],
        ["coffee table", "coffee_table", "CoffeeTable", "Coffee-Table"],
        ["Sofa"],
    ]
    categories = tuple(category for kind in kinds for category in kind)
    expected = [number for number, kind in enumerate(kinds) for _ in kind]
    objects = [replace(box_object(c, (2, 0, 1)), category=c) for c in categories]
    built_in = Scene("mine", start=START, objects=objects)
    in_file = load_scene_file(save_scene(*({"category": c} for c in categories)))
    for truth in in_file.truth, checked_scene(built_in).truth:
        (scored := Targets.blank(1, len(categories))).put(0, truth)
        assert scored.groups[0].tolist() == expected
        assert (truth.categories, truth.groups[-1]) == (categories, "Sofa")
    assert built_in.truth.groups == categories


def test_a_built_in_home_is_the_same_when_it_is_given_as_a_users_scene():
    home = find_scene("rooms_000").load()
    mine = checked_scene(replace(home, name="mine"))
    assert (mine.truth.ids, mine.truth.groups, mine.doubts) == (
        home.truth.ids,
        home.truth.groups,
        (),
    )


def test_import_keeps_combining_marks_and_matches_either_form(tmp_path):
    words = ["\u0e15\u0e39\u0e49", "\u0e15\u0e35", "\u0915\u0941\u0930\u094d\u0938\u0940", COMPOSED]
    assert [category_of(f"{word}.001") for word in words] == words
    assert category_of(DECOMPOSED) == COMPOSED
    assert matches("T?L\u00c9*", DECOMPOSED)
    source = save_room(tmp_path, things=ROOM | {COMPOSED: ((1, 0.1, 0.6), (0, 0, 1))})
    assert "tv" in imported(source, category={DECOMPOSED: "tv"}).truth.categories
