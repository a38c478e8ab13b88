"""The ManiSkill renderer on lavapipe, beyond the conformance suite."""

import gc
import multiprocessing
import os
import pickle
import weakref
from contextlib import closing

import gymnasium as gym
import numpy as np
import psutil
import pytest
from render import props, truth
from render.props import draw, scene_of
from support.vulkan import require_maniskill

import scout_env
from scout_env.cli.doctor import trial
from scout_env.errors import InputError, UnavailableError
from scout_env.render.maniskill import ManiSkillRenderer, runtime
from scout_env.render.raster import RasterRenderer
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


def test_a_new_scene_is_built_once_at_the_next_draw_and_alone(renderer, monkeypatch):
    built, build = [], renderer._build
    monkeypatch.setattr(renderer, "_build", lambda world: built.append(world) or build(world))
    a, b, c, d = (props.clutter(seed) for seed in range(4))
    views = np.arange(3), props.random_cameras(0, 3)
    for slot, scene in enumerate([a, a, b]):
        renderer.load(slot, scene)
    renderer.draw(*views)
    renderer.load(2, c)
    renderer.load(2, d)
    assert built == [(a,), (b,)]
    renderer.draw(*views)
    renderer.draw(*views)
    assert built == [(a,), (b,), (d,)]


class BatchOnCpu:
    """Stands in for a task on CUDA: a real task for each sub-scene, and one view each a pass."""

    def __init__(self, tasks):
        self.tasks, self.pass_count = tasks, 0

    def draw(self, sub_scenes, poses):
        import torch

        assert len(set(sub_scenes)) == len(sub_scenes)
        self.pass_count += 1
        views = zip(sub_scenes, poses, strict=True)
        return (torch.cat([self.tasks[n].draw(np.array([0]), p[None])[0] for n, p in views]),)

    def close(self):
        for task in self.tasks:
            task.close()


def test_a_batch_takes_a_pass_for_each_repeat_and_is_right_after_a_rebuild(renderer):
    batched, batches = ManiSkillRenderer("cpu", 4, 24, 32), []

    def build(world):
        batches.append(BatchOnCpu([renderer._build((scene,)) for scene in world]))
        return batches[-1]

    batched._batched, batched._build = True, build
    views = np.array([3, 0, 3, 1, 3, 0]), props.random_cameras(0, 6)
    with closing(batched):
        for changes in [{3: 0, 0: 1, 1: 2}, {0: 3, 1: 4}]:
            for slot, seed in changes.items():
                for each in (renderer, batched):
                    each.load(slot, props.clutter(seed))
            assert np.array_equal(batched.draw(*views), renderer.draw(*views))
    assert [batch.pass_count for batch in batches] == [3, 3]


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
    (task,) = renderer._tasks.values()
    parts = [weakref.ref(part) for part in (task, task.scene.sub_scenes[0], task._sensors["color"])]
    del task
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
    trial("maniskill", "cpu")
