"""The ManiSkill renderer on lavapipe, beyond the conformance suite."""

import gc
import multiprocessing
import os
import pickle
import weakref
from contextlib import closing
from unittest.mock import Mock

import gymnasium as gym
import numpy as np
import psutil
import pytest
from render import props, truth
from render.props import draw, scene_of
from support.vulkan import require_maniskill

import scout_env
from scout_env.errors import InputError, UnavailableError
from scout_env.render.maniskill import ManiSkillRenderer, runtime
from scout_env.render.raster import RasterRenderer
from scout_env.render.trials import check_picture
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Material
from scout_env.scenes.pool import ScenePool
from scout_env.task.camera import camera_pose

ENV_ID = "scout_env:SpatialScout-v0"
SCENES_COMPARED = int(os.environ.get("SCOUT_SCENES_COMPARED", "2"))


@pytest.fixture(autouse=True)
def _vulkan():
    require_maniskill()


@pytest.fixture
def renderer():
    with closing(ManiSkillRenderer("cpu", 4, 24, 32)) as renderer:
        yield renderer


@pytest.mark.parametrize("suite", ["rooms", "replicacad"])
def test_frames_and_ids_agree_with_the_rasteriser(suite, request):
    data_dir = request.getfixturevalue("data_dir") if suite == "replicacad" else None
    pool, scores_db, equal_ids = ScenePool((suite,), data_dir, None), [], []
    with (
        closing(RasterRenderer(384, 512)) as raster,
        closing(ManiSkillRenderer("cpu", 1, 384, 512)) as maniskill,
    ):
        for name in scout_env.scene_names(suite)[:SCENES_COMPARED]:
            scene = pool.load(name)
            yaws_deg = scene.start.yaw_deg + np.arange(0, 360, 60)
            positions = np.tile(scene.start.position, (6, 1))
            views = np.zeros(6, int), camera_pose(positions, yaws_deg, np.tile([-12, -40], 3))
            raster.load(0, scene)
            maniskill.load(0, scene)
            scores_db += map(truth.psnr_db, raster.draw(*views), maniskill.draw(*views))
            ids = raster.labels(*views).instance_ids
            assert len(np.unique(ids)) > 5
            equal_ids += list((ids == maniskill.labels(*views).instance_ids).mean(axis=(1, 2)))
    print(f"\n{suite}: least {min(scores_db):.1f} dB, mean {np.mean(scores_db):.1f} dB;", end=" ")
    print(f"ids equal on {min(equal_ids):.3%} at least")
    assert min(scores_db) >= 38
    assert min(equal_ids) >= 0.99


def test_the_env_plays_as_on_the_rasteriser_and_prints_nothing(capfd):
    turn = [
        {"name": "move_camera", "arguments": {"forward": 0.3, "right": 0.2, "up": 0}},
        {"name": "capture_image"},
    ]
    played = {}
    for name in ("raster", "maniskill"):
        with gym.make(ENV_ID, renderer=name) as env:
            env.reset(seed=0)
            played[name] = env.step(turn)[0], env.unwrapped.privileged.instance_ids()
            assert env.step({"name": "finish_mapping"})[2]
    (expected, expected_ids), (observed, ids) = played.values()
    assert truth.psnr_db(expected.pop("rgb"), observed.pop("rgb")) >= 38
    np.testing.assert_equal(observed, expected)
    assert np.mean(ids == expected_ids) >= 0.99
    assert capfd.readouterr() == ("", "")


def test_a_partial_reset_changes_one_scene_and_the_other_slot_does_not_notice():
    first, second, third = scout_env.scene_names("rooms")[:3]
    with closing(gym.make_vec(ENV_ID, 2, renderer="maniskill", image_size=48)) as envs:
        before = envs.reset(seed=0, options={"scene": [first, second]})[0]["rgb"]
        envs.reset(options={"scene": [third, second], "reset_mask": np.array([True, False])})
        after = envs.step([[{"name": "capture_image"}]] * 2)[0]["rgb"]
    assert not np.array_equal(after[0], before[0])
    assert np.array_equal(after[1], before[1])


@pytest.fixture
def work(monkeypatch):
    """Lists the scenes that are built, the size of each group that is made, and the new meshes."""
    runtime.import_quietly("sapien")
    from scout_env.render.maniskill import batch, shapes

    def spy(module, name):
        calls, real = [], getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.append(given[0]) or real(*given))
        return calls

    return spy(batch, "SubScene"), spy(batch, "make_group"), spy(shapes, "geometry_glb")


def test_a_new_scene_builds_one_sub_scene_and_regroups_only_its_own_group(work):
    built, groups, meshes = work
    ball, views = props.ball(3), (np.arange(40), props.random_cameras(0, 40))
    with closing(ManiSkillRenderer("cpu", 40, 8, 8)) as renderer:
        for slot in range(40):
            renderer.load(slot, scene_of(ball))
        renderer.draw(*views)
        assert (len(built), list(map(len, groups)), meshes) == (40, [16, 16, 8], [ball])
        for each in work:
            each.clear()
        renderer.load(20, props.clutter(0))
        renderer.load(20, last := scene_of(ball, panel := props.panel(2)))
        renderer.draw(*views)
        renderer.draw(*views)
    assert (built, list(map(len, groups)), meshes) == ([last], [16], [panel])


def test_labels_of_the_images_size_come_from_the_same_picture(monkeypatch):
    with closing(ManiSkillRenderer("cpu", 1, 16, 16)) as renderer:
        renderer.load(0, props.clutter(0))
        views = np.zeros(1, int), props.random_cameras(0, 1)
        renderer.draw_with_labels(*views)
        ((_, group),) = renderer._batch._groups.values()
        monkeypatch.setattr(group, "capture", Mock(wraps=group.capture))
        renderer.draw_with_labels(*views)
        assert group.capture.call_count == 1


def test_odd_meshes_draw_as_on_the_rasteriser(renderer):
    rng, corners = np.random.default_rng(0), [(1, 1, 1), (1, 1, -1), (1, -3, 0)]
    textured = Material(color_texture=props.noise_texture(rng, shape=(1, 1)))
    with closing(RasterRenderer(24, 32)) as raster:
        for scene in [
            scene_of(props.mesh_of(corners, range(3), textured)),
            scene_of(props.panel(2), stage=(props.mesh_of(np.zeros((0, 3)), []),)),
            scene_of(props.panel(2), lights=Lights(points=(PointLight((2, 0, 0), (1, 1, 1)),))),
            scene_of(),
        ]:
            assert np.abs(draw(renderer, scene) - draw(raster, scene)).max() <= 2


def test_a_camera_in_a_wall_or_outside_the_house_sees_what_the_rasteriser_does(renderer):
    scene = ScenePool(("rooms",), None, None).load(scout_env.scene_names("rooms")[0])
    on_a_wall = max(scene.stage, key=lambda mesh: np.ptp(mesh.vertices[:, 2])).vertices.mean(axis=0)
    with closing(RasterRenderer(24, 32)) as raster:
        for camera in camera_pose(on_a_wall, 40, -10), camera_pose((0, 0, 12), 0, -85):
            image = draw(renderer, scene, camera)
            assert image.max() > 50
            assert truth.psnr_db(image, draw(raster, scene, camera)) >= 38


def _growth_mb(cycle, count):
    """Over the second half. Each scene has 1 MB of texture, so a leak can't hide."""
    rng, resident = np.random.default_rng(0), []
    for _ in range(count):
        material = Material(color_texture=props.noise_texture(rng, shape=(512, 512)))
        cycle(scene_of(props.ball(3, material, 4), lights=props.AMBIENT))
        resident.append(psutil.Process().memory_info().rss / 2**20)
    return resident[-1] - max(resident[: count // 2])


def test_memory_levels_off_over_scene_changes(renderer):
    assert _growth_mb(lambda scene: draw(renderer, scene), 200) < 15


def test_memory_levels_off_over_make_and_close_cycles():
    def cycle(scene):
        with closing(ManiSkillRenderer("cpu", 1, 24, 32)) as renderer:
            draw(renderer, scene)

    assert _growth_mb(cycle, 100) < 15


def test_closing_frees_the_world_without_waiting_for_the_garbage_collector(renderer):
    draw(renderer, props.clutter(0))
    (sub_scene,) = renderer._batch._sub_scenes.values()
    parts = [weakref.ref(part) for part in (renderer._batch, sub_scene, sub_scene._world)]
    del sub_scene
    gc.disable()
    try:
        renderer.close()
        assert [part() for part in parts] == [None] * 3
    finally:
        gc.enable()


def test_drawing_leaves_torchs_random_numbers_alone(renderer):
    import torch

    state = torch.get_rng_state()
    draw(renderer, props.clutter(0))
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_fork_is_refused_and_told_to_spawn(renderer):
    scene = props.clutter(0)
    expected = draw(renderer, scene)
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def child():
        for attempt in (
            lambda: draw(renderer, scene),
            lambda: pickle.loads(pickle.dumps(renderer)),
        ):
            with pytest.raises(UnavailableError, match="spawn"):
                attempt()
        renderer.close()
        gc.collect()
        theirs.send("refused")

    process = context.Process(target=child)
    process.start()
    try:
        assert ours.poll(60)
    finally:
        process.kill()
        process.join()
    assert np.array_equal(draw(renderer, scene), expected)


def test_a_second_device_in_one_process_is_refused(renderer):
    draw(renderer, props.clutter(0))
    with pytest.raises(UnavailableError, match="another process for 'cuda:1'"):
        runtime.start("cuda:1")


def test_wrong_slots_and_poses_are_refused(renderer):
    with pytest.raises(InputError, match="from 0 to 3"):
        renderer.load(4, props.clutter(0))
    with pytest.raises(InputError, match="Slot 2 holds no scene"):
        renderer.draw(np.array([2]), np.eye(4)[None])
    with pytest.raises(InputError, match="shape"):
        renderer.draw(np.array([0]), np.eye(4))


def test_the_doctors_trial_passes():
    check_picture("maniskill", "cpu")
