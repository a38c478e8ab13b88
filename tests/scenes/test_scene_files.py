import codecs
import json
from pathlib import Path

import gymnasium as gym
import jsonschema
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.gltf_builder import Gltf
from support.toys import SLOPE

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.lights import DEFAULT_LIGHTS, DirectionalLight, Lights, PointLight
from scout_env.scenes.user.formats.gltf import reader
from scout_env.scenes.user.load import count_targets, load_scene_file, placed
from scout_env.scenes.user.schema import Placement, json_schema
from scout_env.scenes.user.shapes import Shapes
from scout_env.task.camera import CameraStart, invert, transform

VERSION_1 = Path(__file__).with_name("version_1")
"""Every release must open these files as they are. Its boxes were worked out by arithmetic."""
BOXES = json.loads((VERSION_1 / "boxes.json").read_text())
PUBLISHED = Path(__file__).parents[2] / "docs" / "scene.schema.json"
CAMERA = {"position": [0, 0, 0], "yaw_deg": 0, "pitch_deg": 0}


def refused(cause, error=InputError):
    return pytest.raises(error, match=rf"scene\.json: .*{cause}")


def test_a_version_1_file_with_every_key():
    path = VERSION_1 / "scene.json"
    scene = load_scene_file(path)
    assert (scene.name, scene.source, scene.removed_count) == (str(path), "file", 1)
    assert scene.truth.ids == tuple(BOXES)
    assert count_targets(path) == len(BOXES)
    assert_allclose(scene.truth.boxes, list(BOXES.values()), atol=1e-5)
    assert scene.start == CameraStart((0, 0, 1.5), 30, -12)
    assert scene.camera_bounds == ((-20, -10, -1), (25, 10, 5))
    assert scene.lights == Lights(
        (0.2, 0.25, 0.3),
        (PointLight((1, 0, 2.5), (4, 3, 2)),),
        (DirectionalLight((1, 0, -1), (0.5, 0.6, 0.7)),),
    )
    floor = scene.stage[0].vertices
    assert_allclose([floor.min(0), floor.max(0)], [[-10, -5, -0.3], [10, 5, 0]], atol=1e-5)


def test_turned_off_pivot_and_mirrored_objects_score_1_at_their_true_centres():
    with gym.make("scout_env:SpatialScout-v0", scenes=str(VERSION_1 / "scene.json")) as env:
        env.reset(seed=0)
        world_to_task = invert(CameraStart((0, 0, 1.5), 30, -12).task_to_world)
        predictions = [
            {"id": name, "xyz_m": transform(world_to_task, np.mean(box, axis=0)).tolist()}
            for name, box in BOXES.items()
        ]
        submit = {"name": "submit_positions", "arguments": {"predictions": predictions}}
        _, reward, *_ = env.step([submit, {"name": "finish_mapping"}])
    assert reward == pytest.approx(1, abs=1e-5)


def test_the_published_schema_is_the_models():
    published = json.loads(PUBLISHED.read_text())
    assert published == json_schema(), "docs/scene-files.md says how to write it again"
    scene = json.loads((VERSION_1 / "scene.json").read_text())
    jsonschema.validate(scene, published)
    with pytest.raises(jsonschema.ValidationError, match="light"):
        jsonschema.validate(scene | {"light": {}}, published)


def test_the_defaults(save_scene):
    scene = load_scene_file(save_scene())
    assert (scene.lights, scene.stage) == (DEFAULT_LIGHTS, ())
    assert scene.camera_bounds == ((-15, -15, -15), (15, 15, 15))
    assert count_targets(save_scene({}, {}, target_count=9)) == 2
    assert count_targets(save_scene({}, {}, target_count=1.0)) == 1


def test_every_sample_has_its_true_bounds(shared):
    """Some are flat, so they are placed and not played."""
    for name, bounds in json.loads((shared / "gltf" / "bounds.json").read_text()).items():
        thing = placed(Shapes(shared / "gltf"), Placement(mesh=name))
        upright = np.sort(np.array(bounds)[:, [0, 2, 1]] * [1, -1, 1], axis=0)
        assert_allclose(thing.box, upright, atol=1e-5, err_msg=name)


def test_a_file_as_windows_saves_it(save_scene, tmp_path):
    Gltf(SLOPE).save_glb(tmp_path / "mes modèles" / "Canapé 1.GLB")
    path = save_scene({"id": "canapé", "mesh": ".\\mes modèles\\Canapé 1.GLB"})
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    (sofa,) = load_scene_file(path).objects
    assert (sofa.id, sofa.box.tolist()) == ("canapé", [[0, 0, 0], [1, 0.5, 2]])


def test_a_file_in_another_encoding_is_named(save_scene):
    path = save_scene({"id": "a#b"})
    path.write_text(path.read_text(), "utf-16")
    with pytest.raises(InputError, match=r"scene\.json .*UTF-8"):
        count_targets(path)


def test_a_mesh_used_many_times_is_read_once(save_scene, monkeypatch):
    reads = []
    monkeypatch.setattr(reader, "read_bytes", lambda path: reads.append(path) or path.read_bytes())
    moved = {"mesh": "./model.glb", "position": [1, 0, 0]}
    first, second, _ = load_scene_file(save_scene({}, moved, {"scale": 2})).objects
    assert len(reads) == 1
    assert first.meshes is second.meshes


@pytest.mark.parametrize(
    ("objects", "keys", "cause"),
    [
        ([{"postion": [0, 0, 0]}], {}, r'objects\.0: .*"postion".*mean "position"'),
        ([{"rotation": [0, 0, 0]}], {}, 'mean "rotation_deg"'),
        ([{}], {"Lights": {}}, 'mean "lights"'),
        ([{}], {"version": 2, "fog": 1}, "version 2.*upgrade scout-env"),
        ([{}], {"version": 0}, "version"),
        ([{}], {"objects": []}, "objects: .*at least 1"),
        ([{"id": "a"}, {}, {"id": "a"}], {}, r'objects\.0 and objects\.2 .* id, "a"'),
        ([{"mesh": "sofa.fbx"}], {}, r"sofa\.fbx.*\.glb, \.gltf, \.obj"),
        ([{"position": [0, 0, 1001]}], {}, r"position\.2.*1000"),
        ([{"position": [0, 0, float("nan")]}], {}, r"position\.2"),
        ([{"position": [0, True, 0]}], {}, r"position\.1.*number"),
        ([{"scale": [1, 0, 1]}], {}, "scale: .*none of them 0"),
        ([{"scale": float("inf")}], {}, "scale"),
        ([{}], {"camera": CAMERA | {"pitch_deg": -86}}, r"camera\.pitch_deg.*85"),
        ([{}], {"camera": CAMERA | {"position": [16, 0, 0]}}, r"position .* camera\.bounds"),
        ([{}], {"lights": {"directionals": [{"direction": [0] * 3, "color": [1] * 3}]}}, "zeros"),
        ([{}], {"target_count": 1001}, "target_count.*1000"),
        ([{}], {"target_count": True}, "target_count.*whole number"),
        ([{"mesh": "models\table.glb"}], {}, "mesh: .*backslash twice"),
        ([{}] * 1001, {}, "1,001 targets.*1,000"),
    ],
)
def test_a_mistake_in_the_json_is_found_without_loading(save_scene, objects, keys, cause):
    with refused(cause):
        count_targets(save_scene(*objects, **keys))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"position": [15, 0, 0]}, r'"o0" is at \(15\.5, 0\.25, 1\).*camera\.bounds'),
        ({"scale": 1000}, '"o0" reaches 2000 m.*scale'),
        ({"scale": 1e300}, '"o0" reaches'),
    ],
)
def test_an_object_too_far_out(save_scene, change, cause):
    with refused(cause):
        load_scene_file(save_scene(change))


def test_a_duplicate_key_and_a_cut_off_file(save_scene):
    path = save_scene()
    text = path.read_text()
    path.write_text(text.replace('"o0"', '"o0", "category": "sofa"'))
    with refused('"category" of "o0" is given twice'):
        count_targets(path)
    path.write_text(text[:-9])
    with refused("Invalid JSON.*line"):
        count_targets(path)


def test_counting_finds_a_missing_mesh_but_opens_none(save_scene, tmp_path):
    with refused(r"room\.obj is missing", MissingDataError):
        count_targets(save_scene(stage={"mesh": "room.obj"}))
    (tmp_path / "model.glb").write_bytes(b"glTF")
    assert count_targets(save_scene()) == 1
    with refused(r"model\.glb.*cut off"):
        load_scene_file(save_scene())


def test_triangles_are_summed_before_any_mesh_is_built(save_scene, tmp_path):
    # Neither file has the vertices that it claims, so building one would fail in another way.
    gltf = Gltf()
    gltf.json["accessors"][0]["count"] = 3 * 10_000_000
    gltf.save_glb(tmp_path / "model.glb")
    (tmp_path / "room.obj").write_text("f 1 2 3 4\n")
    with refused(r"20,000,002 triangles.*2 x .*model\.glb"):
        load_scene_file(save_scene({}, {}, stage={"mesh": "room.obj"}))
