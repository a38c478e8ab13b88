"""Scenes that a user builds in Python: their truth, their look, and the refusal of wrong ones."""

import gc
import json
import pickle
import warnings
import weakref
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support.toys import call, to_task
from trimesh.transformations import compose_matrix, translation_matrix
from trimesh.visual import TextureVisuals
from trimesh.visual.material import MultiMaterial, PBRMaterial, SimpleMaterial

import scout_env
from scout_env.errors import InputError, ScoutWarning
from scout_env.records.replay import replay_run
from scout_env.report.pages.site import write_report
from scout_env.scenes import (
    CameraStart,
    Lights,
    Material,
    Mesh,
    PointLight,
    Scene,
    SceneObject,
    Texture,
    from_trimesh,
)
from scout_env.wrappers import Record

START = CameraStart((0, 0, 0), 0, 0)
CUBE = from_trimesh(trimesh.creation.box())
CORNERS = [(3, -1, 0), (3.25, 0, 1), (3, 1, 0)]
FACE = [(0, 1, 2)]
FINISH = call("finish_mapping")


def make(scenes="rooms", **arguments):
    return gym.make("SpatialScout-v0", scenes=scenes, image_size=32, **arguments)


def cubes(name="cubes", x=3.0, count=2):
    poses = (translation_matrix((x + n, 2 * n - 1, 0)) for n in range(count))
    objects = [SceneObject(f"cube-{n}", "cube", CUBE, pose) for n, pose in enumerate(poses)]
    return Scene(name, start=START, objects=objects)


def of_one(meshes, *pose, **fields):
    objects = [SceneObject("it", "thing", meshes, *pose)]
    return Scene("mine", objects=objects, **{"start": START} | fields)


def true_boxes(env):
    objects = env.unwrapped.privileged.ground_truth()["objects"]
    return np.array([(obj["bbox_world_min_m"], obj["bbox_world_max_m"]) for obj in objects])


def first_frame(scene):
    with make(scene) as env:
        return env.reset(seed=0)[0]["rgb"]


def test_the_truth_is_trimeshs_bounds_and_their_centres_score_1():
    rng, start = np.random.default_rng(0), CameraStart((1, 2, 1.5), 40, -20)
    shapes = [trimesh.creation.cone(0.3, 1), trimesh.creation.torus(0.5, 0.1)] * 2
    scales = [(1, 1, 1), (2, 2, 2), (-1, 1, 1), (0.5, 3, 1)]
    poses = [compose_matrix(s, None, *rng.uniform(-3, 3, (2, 3))) for s in scales]
    pairs = list(zip(shapes, poses, strict=True))
    objects = [SceneObject(f"o{n}", f"o{n}", from_trimesh(m), p) for n, (m, p) in enumerate(pairs)]
    bounds = np.array([shape.copy().apply_transform(pose).bounds for shape, pose in pairs])
    with make(Scene("shapes", start=start, objects=objects)) as env:
        env.reset(seed=0)
        assert_allclose(true_boxes(env), bounds, atol=1e-5)
        centres = (to_task(box.mean(axis=0), start).tolist() for box in bounds)
        predictions = [{"id": f"o{n}", "xyz_m": xyz} for n, xyz in enumerate(centres)]
        reward = env.step([call("submit_positions", predictions=predictions), FINISH])[1]
    assert reward == pytest.approx(1, abs=1e-3)


def test_a_trimesh_scene_keeps_its_graph_and_is_stood_upright():
    model, leg = trimesh.Scene(), trimesh.creation.box((0.1, 2, 0.3))
    model.add_geometry(leg, "leg", transform=translation_matrix((1, 1, 2)))
    model.add_geometry(leg, parent_node_name="leg", transform=translation_matrix((1, 0, 0)))
    model.add_geometry(trimesh.PointCloud([(9, 9, 9)]))
    with make(of_one(from_trimesh(model, up="y"))) as env:
        env.reset(seed=0)
        assert_allclose(true_boxes(env)[0], [(0.95, -2.15, 0), (2.05, -1.85, 2)], atol=1e-5)


def test_plain_lists_will_do_an_unused_vertex_is_dropped_and_arrays_are_copied():
    vertices = np.array([*CORNERS, (9, 9, 9)], np.float32)
    with make(of_one(Mesh(vertices, triangles=FACE))) as env:
        vertices += 1
        assert env.reset(seed=0)[0]["rgb"][12, 16].min() > 100
        assert_array_equal(true_boxes(env)[0], [(3, -1, 0), (3.25, 1, 1)])


def test_the_default_bounds_grow_to_hold_a_large_scene():
    with make(cubes(x=40)) as env:
        env.reset(seed=0)
        jumps = [call("set_camera_position", x=x, y=0, z=0) for x in (41, 60)]
        assert ["error" in each for each in env.step(jumps)[4]["results"]] == [False, True]


RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)
UV = [(0, 1), (0, 0), (1, 0), (1, 1)]
PICTURE = Image.fromarray(np.array([RED, BLUE], np.uint8)[:, None].repeat(16, 0).repeat(4, 1))
FLAT = [PBRMaterial(baseColorFactor=color, metallicFactor=0) for color in (RED, BLUE)]
LOOKS = {
    "face colours": lambda: trimesh.visual.ColorVisuals(face_colors=[BLUE, RED]),
    "vertex colours": lambda: trimesh.visual.ColorVisuals(vertex_colors=[RED, BLUE, BLUE, RED]),
    "an image": lambda: TextureVisuals(UV, SimpleMaterial(PICTURE)),
    "PBR": lambda: TextureVisuals(UV, PBRMaterial(baseColorTexture=PICTURE, metallicFactor=0)),
    "two": lambda: TextureVisuals(UV, MultiMaterial(FLAT), face_materials=[1, 0]),
}


@pytest.mark.parametrize("look", LOOKS)
def test_a_panel_that_is_red_above_and_blue_below_is_drawn_so(look):
    corners = [(2.01, 1, 1), (2, 1, -1), (2, -1, -1), (2.01, -1, 1)]
    panel = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], process=False)
    panel.visual = LOOKS[look]()
    image = first_frame(of_one(from_trimesh(panel), lights=Lights((1, 1, 1)))).astype(int)
    redness = image[..., 0] - image[..., 2]
    assert redness[4, 16] > 100
    assert redness[27, 16] < -100


def triangle(**fields):
    return Mesh(**{"vertices": CORNERS, "triangles": FACE} | fields)


def textured(pixels, **fields):
    return of_one(triangle(material=Material(color_texture=Texture(pixels)), **fields))


WRONG = [
    (lambda: trimesh.creation.box(), "trimesh.Trimesh .from_trimesh"),
    (lambda: cubes().objects[0], "this one is of type SceneObject"),
    (lambda: Scene("mine"), "it has 0 objects"),
    (lambda: Scene("mine", cubes().objects), r"Scene\(name, objects="),
    (lambda: cubes("rooms_000"), "a built-in scene"),
    (lambda: cubes("train"), "a suite"),
    (lambda: cubes("../up"), "the first is a letter"),
    (lambda: cubes(None), "not None"),
    (lambda: Scene("mine", objects=cubes().objects * 2), "objects.0 and objects.2 have the same"),
    (lambda: Scene("mine", objects=CUBE), "each of objects must be a SceneObject"),
    (lambda: Scene("mine", objects=[SceneObject(7, "cube", CUBE)]), "objects.0: its id"),
    (lambda: of_one(trimesh.creation.box()), "from_trimesh makes"),
    (lambda: of_one([]), "it has no meshes"),
    (lambda: of_one(Mesh(CORNERS, FACE)), "triangles=..."),
    (lambda: of_one(triangle(triangles=[(1, 2, 3)])), '"it": a triangle uses vertex 3 of 3'),
    (lambda: of_one(triangle(triangles=[(0, 1, -1)])), "uses vertex -1"),
    (lambda: of_one(triangle(triangles=[(0, 1, 2, 0)])), r"\(n, 3\), not \(1, 4\)"),
    (lambda: of_one(triangle(triangles=[(0.0, 1, 2)])), "must be integers"),
    (lambda: of_one(triangle(vertices=np.full((3, 3), np.nan))), "NaN"),
    (lambda: of_one(triangle(vertices=[(0, 0, 0), (1, 0)])), "vertices must be numbers"),
    (lambda: of_one(triangle(vertices=np.multiply(CORNERS, 1000))), "not in metres"),
    (lambda: of_one(triangle(normals=[(1, 0, 0)])), "normals must have the shape"),
    (lambda: of_one(triangle(material=Material((255, 0, 0)))), "color must be from 0 to 1"),
    (lambda: of_one(triangle(material="red")), "must be a Material"),
    (lambda: textured(np.zeros((2, 2, 3), np.uint8)), "no uvs"),
    (lambda: textured(np.zeros((2, 2, 3)), uvs=np.zeros((3, 2))), "in uint8"),
    (lambda: of_one(CUBE, (3, 0, 0)), r"model_to_world must have the shape \(4, 4\)"),
    (lambda: of_one(CUBE, translation_matrix((3, 0, 0)).T), "transposed"),
    (lambda: of_one(CUBE, np.diag([1, 0, 1, 1])), "a scale of 0"),
    (lambda: of_one(CUBE, stage=trimesh.creation.box()), "each of stage must be a Mesh"),
    (lambda: of_one(CUBE, scenery=[SceneObject("rug", "rug", ())]), "scenery.0: it has no meshes"),
    (lambda: of_one(CUBE, start=(0, 0, 1)), "start must be a CameraStart"),
    (lambda: of_one(CUBE, start=CameraStart((0, 0, 1), 0, 100)), "pitch_deg"),
    (lambda: of_one(triangle(), camera_bounds=((-1,) * 3, (1,) * 3)), "set camera_bounds"),
    (lambda: of_one(CUBE, lights=Lights(points=[PointLight((0, 0, 2), (1, 1, 1))] * 11)), "10"),
    (lambda: of_one(from_trimesh("sofa.glb")), "trimesh.load reads a file"),
    (lambda: of_one(from_trimesh(trimesh.PointCloud(CORNERS))), "no triangles"),
    (lambda: of_one(from_trimesh(trimesh.creation.box(), up="x")), 'up is "y" or "z"'),
]


@pytest.fixture(scope="module")
def playing():
    with make(cubes()) as env:
        env.reset(seed=0)
        yield env


@pytest.mark.parametrize(("build", "words"), WRONG, ids=[words for _, words in WRONG])
def test_a_wrong_scene_gets_a_short_message_and_does_no_harm(build, words, playing):
    for give in (make, lambda scene: playing.reset(options={"scene": scene})):
        with pytest.raises(InputError, match=words) as refusal:
            give(build())
        assert len(str(refusal.value)) < 220
        assert "\n" not in str(refusal.value)
    assert playing.unwrapped.scene_name() == "cubes"


def test_two_scenes_may_not_share_a_name(playing):
    with pytest.raises(InputError, match='Two scenes are named "cubes"'):
        make([cubes(), cubes(x=4)])
    with pytest.raises(InputError, match=r"the box of cube-\d is 1000.00 mm off"):
        playing.reset(options={"scene": cubes(x=4)})
    assert playing.reset(options={"scene": cubes()})[1]["scene"] == "cubes"


def test_a_reset_applies_target_count_and_needs_room():
    with make(target_count=3) as env:
        assert len(env.reset(options={"scene": cubes(count=5)})[1]["inventory"]) == 3
    with make() as env, pytest.raises(InputError, match="Raise max_targets"):
        env.reset(options={"scene": cubes(count=41)})


def test_a_new_scene_at_each_reset_is_freed():
    with make() as env:
        env.reset(options={"scene": cubes("first")})
        first = weakref.ref(env.unwrapped._batch.scenes[0])
        for number in range(10):
            env.reset(options={"scene": cubes(f"next_{number}")})
        gc.collect()
        assert first() is None


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_the_vector_env_draws_them_among_named_scenes(mode):
    arguments = {"scenes": [cubes(), "rooms_000"], "image_size": 32}
    envs = gym.make_vec("SpatialScout-v0", 6, mode, **arguments)
    obs, info = envs.reset(seed=0)
    assert set(info["scene"]) == {"cubes", "rooms_000"}
    assert_array_equal(obs["rgb"][list(info["scene"]).index("cubes")], first_frame(cubes()))
    assert set(envs.reset(options={"scene": cubes("far", 6)})[1]["scene"]) == {"far"}
    envs.close()


def test_each_slot_may_get_its_own():
    envs = gym.make_vec("SpatialScout-v0", 3, scenes="rooms_001", image_size=32)
    _, info = envs.reset(options={"scene": [cubes(), "rooms_000", None]})
    assert list(info["scene"]) == ["cubes", "rooms_000", "rooms_001"]
    envs.close()


@pytest.mark.parametrize("given_in", ["make", "reset"])
def test_states_and_pickles(given_in):
    scene = cubes()
    look = [call("set_camera_position", x=1, y=0.5, z=0), call("capture_image")]
    with make(scene if given_in == "make" else "rooms") as env, make() as stranger:
        env.reset(options={"scene": scene} if given_in == "reset" else None)
        frame = env.step(look)[0]["rgb"]
        assert (frame != first_frame(scene)).any()
        state, copy = env.unwrapped.get_state(), pickle.loads(pickle.dumps(env))
        for each, count in ((env, 10), (copy, 1)):
            for number in range(count):
                each.reset(options={"scene": cubes(f"other_{number}", 5)})
            assert_array_equal(each.unwrapped.set_state(state)[0]["rgb"], frame)
        copy.close()
        with pytest.raises(InputError, match="Give that Scene in scenes="):
            stranger.unwrapped.set_state(state)


class FindsOneCube:
    """In `cubes`, as it is by default."""

    played = 0

    def reset(self, obs, info):
        FindsOneCube.played += 1

    def act(self, obs, info):
        return [
            call("submit_positions", predictions=[{"id": "cube-0", "xyz_m": [3, -1, 0]}]),
            FINISH,
        ]


def test_a_run_is_scored_resumed_and_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(FindsOneCube, "played", 0)
    out = tmp_path / "run"

    def evaluate(x=3.0, **more):
        scenes = [cubes("yard v1.0", x), cubes("yard v1.1", count=4)]
        return scout_env.evaluate(FindsOneCube, scenes=scenes, out=out, image_size=32, **more)

    assert evaluate(limit=1).finished.macro["all_mean_iou"] == pytest.approx(1 / 2)
    assert evaluate(concurrency=2).finished.macro["all_mean_iou"] == pytest.approx(3 / 8)
    assert FindsOneCube.played == 2
    with pytest.raises(InputError, match=r"yard v1\.0 has changed \(the box of cube-0 is 500"):
        evaluate(x=3.5)

    assert not write_report([out], tmp_path / "report", most_pages=1).problems
    assert "was made in Python" in next(tmp_path.glob("report/*/*.html")).read_text("utf-8")
    assert all("made in Python" in why for _, why in replay_run(out, None))


def test_record_keeps_a_scene_that_a_reset_was_given(tmp_path):
    with Record(make(), tmp_path) as env:
        env.reset(options={"scene": replace(cubes(), source="my generator")})
        env.step(FindsOneCube().act(None, None))
    assert scout_env.score_run(tmp_path).finished.macro["all_mean_iou"] == pytest.approx(1 / 2)
    truth = json.loads(next(tmp_path.glob("*/ground_truth.json")).read_text())
    assert (truth["scene"], truth["scene_builder"]) == ("cubes", "my generator")


def test_a_target_count_that_no_scene_reaches_warns_in_an_env_and_stops_a_run(tmp_path):
    with pytest.warns(ScoutWarning, match="target_count=80 .* more than 40"):
        env = make(target_count=80)
    assert len(env.reset(options={"scene": "rooms_000"})[1]["inventory"]) <= 40
    env.close()
    with pytest.raises(InputError, match=r"target_count=3 cannot be played.*more than 2"):
        scout_env.evaluate(FindsOneCube, scenes=cubes(), target_count=3, out=tmp_path, image_size=8)
    with warnings.catch_warnings(action="error", category=ScoutWarning):
        make(target_count=40).close()
