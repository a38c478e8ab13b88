"""What the raster renderer promises beyond the protocol."""

import gc
import multiprocessing
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import loky
import numba
import numpy as np
import pytest
from render import props, truth
from render.props import draw, labels, panel, scene_of

from scout_env.errors import InputError
from scout_env.render.raster import RasterRenderer
from scout_env.render.raster.workers import Workers
from scout_env.scenes.lights import Lights, PointLight
from scout_env.scenes.mesh import Material
from scout_env.scenes.texture import Mipmap, Texture


def slivers(size):
    """One starts in each row, and is so thin that its slack reaches beyond its tip."""
    rays, hair = truth.pixel_rays(size).reshape(size, size, 3), np.array([0, 1e-6, 0])
    corners = [(rays[n, n], rays[-1, n] + hair, rays[-1, n] - hair) for n in range(size)]
    glowing = Material(emission=(1, 1, 1), double_sided=True)
    return scene_of(props.mesh_of(np.concatenate(corners), range(3 * size), glowing))


@pytest.mark.parametrize("sizes", [(96, 128), (101, 101), (130, 67)])
@pytest.mark.parametrize("kind", ["clutter", "slivers"])
def test_the_same_bytes_at_any_thread_count_and_batch_size(sizes, kind):
    scene = props.clutter(0, see_through=True) if kind == "clutter" else slivers(sizes[1])
    cameras, results = props.random_cameras(1, 6), set()
    cameras[0] = np.eye(4)
    for threads, batch in [(1, 6), (2, 1), (3, 2), (7, 1), (2, 6)]:
        with closing(RasterRenderer(*sizes, threads)) as renderer:
            renderer.load(0, scene)
            batches = [(np.zeros(batch, int), poses) for poses in cameras.reshape(-1, batch, 4, 4)]
            outputs = [(renderer.draw(*views), *renderer.labels(*views)) for views in batches]
        results.add(tuple(np.concatenate(kind).tobytes() for kind in zip(*outputs, strict=True)))
    assert len(results) == 1


@pytest.mark.parametrize("seed", range(4))
def test_labels_from_the_drawing_pass_are_the_same_behind_glass(seed):
    views = np.zeros(6, int), props.random_cameras(seed, 6)
    with closing(RasterRenderer(101, 101, threads=3)) as renderer:
        renderer.load(0, props.clutter(seed, see_through=True))
        assert np.array_equal(renderer.draw_with_labels(*views)[1], renderer.labels(*views))


@pytest.mark.parametrize("roughness", [0.2, 0.35, 1])
@pytest.mark.parametrize("light_m", [0.02, 0.1, 0.6])
def test_a_planes_coarse_light_is_within_two_levels_of_the_exact(roughness, light_m):
    lights = Lights((0.1, 0.1, 0.1), (PointLight((1 - light_m, 0.1, 0.05), (light_m,) * 3),))
    coarse = Material((0.3, 0.5, 0.1, 1), roughness=roughness)
    # With an emission map, even a black one, every pixel is lit by itself.
    exact = replace(coarse, emission_texture=Texture(np.zeros((2, 2, 4), np.uint8)))
    with closing(RasterRenderer(512, 512)) as renderer:
        a, b = (draw(renderer, scene_of(panel(1, m), lights=lights)) for m in (coarse, exact))
    assert 0 < np.abs(a - b).max() <= 2


def test_several_threads_may_draw_with_one_renderer():
    cameras, slots = props.random_cameras(0, 60)[:, None], np.zeros(1, int)
    with closing(RasterRenderer(64, 64, threads=3)) as renderer, ThreadPoolExecutor(4) as pool:
        renderer.load(0, props.clutter(0))
        expected = [renderer.draw(slots, camera) for camera in cameras]
        assert np.array_equal(list(pool.map(renderer.draw, [slots] * 60, cameras)), expected)


def test_the_calling_thread_runs_new_work_first_so_that_it_is_the_one_to_compile():
    workers, threads = Workers(3), []
    workers.run(lambda _: threads.append(set(threading.enumerate())), 3)
    workers.close()
    assert threads[0] == set(threading.enumerate()) < threads[-1]


def test_a_dropped_renderers_threads_end():
    before = set(threading.enumerate())
    draw(renderer := RasterRenderer(64, 64, threads=3), scene_of(panel(1)))
    started = set(threading.enumerate()) - before
    del renderer
    for thread in started:
        thread.join(20)
    assert started
    assert not any(thread.is_alive() for thread in started)


def test_threads_start_late_and_end_on_close():
    before = set(threading.enumerate())
    renderer = RasterRenderer(64, 64, threads=3)
    renderer.load(0, scene_of(panel(1)))
    assert not set(threading.enumerate()) - before
    draw(renderer, scene_of(panel(1)))
    assert 1 <= len(set(threading.enumerate()) - before) <= 2
    renderer.close()
    assert not set(threading.enumerate()) - before


def test_textures_decode_side_by_side_and_once():
    both_begun, decoded = threading.Barrier(2, timeout=20), []

    def decode():
        decoded.append(both_begun.wait())
        return Mipmap.of(np.zeros((2, 2, 4), np.uint8))

    first, second = Texture(decode), Texture(decode)
    material = Material(color_texture=first, emission_texture=first, normal_texture=second)
    with closing(RasterRenderer(16, 16, threads=2)) as renderer:
        for slot in range(2):
            renderer.load(slot, scene_of(panel(1, material)))
    assert len(decoded) == 2


@pytest.mark.parametrize(("setting", "quota"), [(1, 4), (4, 1)])
def test_numbas_setting_and_a_cpu_quota_cap_the_default_threads(monkeypatch, setting, quota):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", setting)
    monkeypatch.setattr(loky, "cpu_count", lambda: quota)
    before = set(threading.enumerate())
    with closing(RasterRenderer(64, 64)) as renderer:
        draw(renderer, scene_of(panel(1)))
        assert not set(threading.enumerate()) - before


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_child_process_draws_on_its_own_threads_after_the_parent_has(method):
    context, cameras = multiprocessing.get_context(method), props.random_cameras(0, 1)
    with closing(RasterRenderer(96, 128, threads=2)) as renderer:
        expected = draw(renderer, props.clutter(0), cameras[0])
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(
            target=props.draw_in_child, args=(renderer, cameras, sender), daemon=True
        )
        child.start()
        sender.close()
        assert receiver.poll(120)
        images, thread_count = receiver.recv()
        child.join()
    assert np.array_equal(images[0], expected)
    assert thread_count == 2


def test_scenes_share_their_meshes_and_textures():
    texture = props.noise_texture(np.random.default_rng(0), shape=(256, 256))
    mesh, renderer = props.ball(1, Material(color_texture=texture), 5), RasterRenderer(8, 8, 1)
    renderer.load(0, scene_of(mesh))
    tracemalloc.start()
    for slot in range(100):
        renderer.load(slot, scene_of(mesh, mesh))
    grown, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert grown < mesh.triangles.nbytes * 2


def test_what_only_a_replaced_scene_held_is_freed():
    renderer = RasterRenderer(8, 8, 1)
    mesh = panel(1, Material(color_texture=props.noise_texture(np.random.default_rng(0))))
    texels = mesh.material.color_texture.mipmap.texels
    held = [weakref.ref(x) for x in (mesh, mesh.normals, texels)]
    draw(renderer, scene_of(mesh))
    del mesh, texels
    gc.collect()
    assert all(reference() is not None for reference in held)
    renderer.load(0, scene_of(panel(1)))
    assert all(reference() is None for reference in held)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e30])
def test_numbers_out_of_range_spoil_only_their_own_triangle(bad):
    texture = props.noise_texture(np.random.default_rng(0))
    good = panel(2, Material(color_texture=texture, normal_texture=texture))
    vertices = [*good.vertices, (bad, 0, bad)]
    broken = props.mesh_of(vertices, [(4, 0, 1), *good.triangles], good.material, bad, bad)
    renderer = RasterRenderer(16, 16, 1)
    draw(renderer, scene_of(broken))
    assert np.all(labels(renderer, scene_of(broken))[0] == 0)
    assert not draw(renderer, scene_of(good), np.full((4, 4), np.nan)).any()


def test_an_empty_scene_or_mesh_is_black():
    renderer = RasterRenderer(5, 7, 1)
    assert not draw(renderer, scene_of()).any()
    assert not draw(renderer, scene_of(props.mesh_of(np.zeros((0, 3)), []))).any()


@pytest.mark.parametrize("sizes", [(1, 1), (1, 4096), (4096, 1), (4096, 4096)])
def test_the_extreme_sizes(sizes):
    with closing(RasterRenderer(*sizes)) as renderer:
        renderer.load(0, scene_of(panel(1, props.GLOWING), lights=props.DARK))
        assert renderer.draw(np.array([0]), props.ORIGIN[None]).min() == 255


@pytest.mark.parametrize("arguments", [(0, 8), (8, 4097), (8, 8, 0)])
def test_bad_settings_are_refused(arguments):
    with pytest.raises(InputError, match="must be"):
        RasterRenderer(*arguments)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"triangles": np.array([[0, 1, 4]])}, "name a vertex"),
        ({"triangles": np.array([[0, 1, -1]])}, "name a vertex"),
        ({"uvs": np.zeros((3, 2))}, "A mesh needs"),
        ({"material": Material(color_texture=Texture(np.zeros((2, 2, 3), np.uint8)))}, "texture"),
    ],
)
def test_a_mesh_that_would_be_read_out_of_bounds_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        RasterRenderer(8, 8).load(0, scene_of(replace(panel(1), **change)))


def test_bad_views_are_refused():
    with pytest.raises(InputError, match="Slot 3"):
        RasterRenderer(8, 8).draw(np.array([3]), props.ORIGIN[None])
    with pytest.raises(InputError, match="shape"):
        RasterRenderer(8, 8).draw(np.array([0]), props.ORIGIN)
