"""What the rasteriser promises on CUDA, beyond the protocol."""

import os
import re
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import gymnasium as gym
import numpy as np
import pytest
from render import props, truth
from render.props import AMBIENT, draw, labels, panel, scene_of
from support.extras import require

from scout_env.errors import UnavailableError
from scout_env.render.factory import make_renderer
from scout_env.render.raster import RasterRenderer
from scout_env.scenes.mesh import Material
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose

require("numba_cuda")
torch = require("torch")
without_gpu = import_module("render.without_gpu")
layout, memory, cuda_renderer = (
    import_module(f"scout_env.render.cuda.{name}") for name in ("layout", "memory", "renderer")
)


@pytest.mark.parametrize("name", without_gpu.KERNELS)
def test_a_kernel_compiles_to_ptx_with_no_calls_or_local_memory(name):
    ptx = without_gpu.ptx_of(without_gpu.KERNELS[name])
    assert ptx.count(".entry") == 1
    assert not re.search(r"\.local|\bcall\b", ptx)
    # Most GPUs are very slow at float64, and only a triangle's set-up needs it.
    assert (".f64" in ptx) == (name == "fill_small")


def test_conformance_in_the_simulator():
    names = "test_conformance", "test_mip_levels"
    suites = [os.path.relpath(props.__file__.replace("props", name)) for name in names]
    command = [sys.executable, "-m", "pytest", *suites, "-qk", "simulator", "-m", "not large"]
    result = subprocess.run(
        command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    assert "skipped" not in result.stdout


@pytest.mark.parametrize("seed", range(3))
def test_see_through_clutter_looks_as_on_the_cpu(make_cuda_renderer, seed):
    scene, renderer = props.clutter(seed, see_through=True), make_cuda_renderer(96, 96)
    for camera in props.random_cameras(seed, 4):
        errors = draw(renderer, scene, camera) - draw(RasterRenderer(96, 96, 1), scene, camera)
        # The CPU's coarse light may be off by two levels.
        assert np.sum(np.abs(errors).max(axis=2) > 2) <= 2


def test_a_home_looks_as_on_the_cpu(make_cuda_renderer):
    scene = find_scene("rooms_000", None).load()
    ours, cpu = make_cuda_renderer(192, 256), RasterRenderer(192, 256, 1)
    for yaw_deg in (0, 120, 240):
        camera = camera_pose(scene.start.position, yaw_deg, -15)
        assert truth.psnr_db(draw(cpu, scene, camera), draw(ours, scene, camera)) > 55
        assert np.mean(labels(cpu, scene, camera)[0] == labels(ours, scene, camera)[0]) > 0.9995


def test_large_triangles_that_the_queue_has_no_room_for_are_drawn(make_cuda_renderer):
    """Each pixel shows the tip of a triangle of its own, and they all overfill the view."""
    size = 96
    assert size * size > layout.QUEUE_ROOM
    rays = truth.pixel_rays(size).reshape(-1, 1, 3)
    step = np.abs(rays[1] - rays[0]).max()
    slivers = rays + step * np.array([(0, 0.2, -0.2), (0, -0.2, 0.2), (0, -40, -40 * 2**-0.5)])
    slivers[:, :2] += step * np.array([0, 0.01, 0.01])
    slivers[:, 2] *= 50
    count = 3 * len(slivers)
    mesh = props.mesh_of(slivers.reshape(-1, 3), range(count), Material(double_sided=True))
    _, depth_m = labels(make_cuda_renderer(size, size), scene_of(mesh))
    assert np.all((depth_m > 0.99) & (depth_m < 1.01))


def test_a_pixel_shows_only_so_many_layers(make_cuda_renderer):
    renderer, film = make_cuda_renderer(4, 4), Material((0, 0, 0, 0.1))
    wall, films = panel(20), [panel(10 - n, film) for n in range(layout.MAX_LAYERS)]
    fewer = scene_of(wall, *films[1:], lights=AMBIENT)
    assert np.abs(draw(renderer, fewer) - draw(RasterRenderer(4, 4), fewer)).max() <= 1
    assert draw(renderer, fewer).min() > 10
    assert not draw(renderer, scene_of(wall, *films, lights=AMBIENT)).any()


def test_a_batch_that_is_drawn_in_parts_is_the_same(make_cuda_renderer, monkeypatch):
    renderer, views = make_cuda_renderer(12, 16), (np.arange(7) % 2, props.random_cameras(0, 7))
    for slot in range(2):
        renderer.load(slot, props.clutter(slot, see_through=slot))
    whole = renderer.draw(*views), *renderer.labels(*views)
    monkeypatch.setattr(cuda_renderer, "_MOST_VIEWS_AT_ONCE", 3)
    assert all(map(np.array_equal, whole, (renderer.draw(*views), *renderer.labels(*views))))


def test_a_new_scene_uploads_only_what_is_new(make_cuda_renderer, monkeypatch):
    renderer, views = make_cuda_renderer(8, 8), (np.arange(2), props.random_cameras(0, 2))
    ball, uploaded, upload = props.ball(1, subdivisions=4), [], memory.Block

    def counted(arrays, device):
        uploaded.append(sum(array.nbytes for array in arrays))
        return upload(arrays, device)

    monkeypatch.setattr(memory, "Block", counted)
    for slot in range(2):
        renderer.load(slot, scene_of(ball))
    renderer.draw(*views)
    assert sum(size > ball.triangles.nbytes for size in uploaded) == 1
    uploaded.clear()
    renderer.load(1, scene_of(ball, panel(1)))
    renderer.draw(*views)
    assert 0 < sum(uploaded) < ball.triangles.nbytes / 4


def test_the_vector_env_draws_only_the_envs_that_capture(make_cuda_renderer, monkeypatch):
    make_cuda_renderer(1, 1)  # It skips without the device.
    counts, cuda_draw = [], cuda_renderer.CudaRenderer.draw

    def counted(self, slots, poses):
        counts.append(len(slots))
        return cuda_draw(self, slots, poses)

    monkeypatch.setattr(cuda_renderer.CudaRenderer, "draw", counted)
    arguments = {"num_envs": 3, "action_mode": "arrays", "image_size": 24, "output": "torch"}
    frames = []
    for device in ("cpu", "cuda"):
        with closing(gym.make_vec("scout_env:SpatialScout-v0", **arguments, device=device)) as envs:
            envs.reset(seed=0)
            action = {key: 0 * value for key, value in envs.action_space.sample().items()}
            action["rotate"][:, 0], action["tools"][:, 4], action["tools"][1, 5] = 90, 1, 1
            frames.append(envs.step(action)[0]["rgb"].cpu().numpy())
    assert counts == [3, 1]
    assert truth.psnr_db(*frames) > 50


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_frames_come_in_order_on_the_callers_stream():
    renderer = make_renderer("raster", "cuda", 1, 48, 64, None)
    views = np.zeros(4, int), props.random_cameras(0, 4)
    renderer.load(0, props.clutter(0))
    expected = renderer.draw(*views).cpu()
    torch.cuda._sleep(10**10)  # A kernel on the default stream would now come too late.
    with torch.cuda.stream(torch.cuda.Stream()):
        assert torch.equal(renderer.draw(*views).cpu(), expected)
    torch.cuda.synchronize()


@pytest.mark.parametrize("library", ["nvvm", "nvrtc"])
def test_a_missing_compiler_is_named_for_torchs_cuda(monkeypatch, library):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    make_renderer("raster", "cuda", 1, 8, 8, None)

    def load(name):
        if name == library:
            raise import_module("cuda.pathfinder").DynamicLibNotFoundError

    monkeypatch.setattr("cuda.pathfinder.load_nvidia_dynamic_lib", load)
    fix = f'{library.upper()} is missing. Run: pip install "numba-cuda[cu12]"'
    with pytest.raises(UnavailableError, match=re.escape(fix)):
        make_renderer("raster", "cuda", 1, 8, 8, None)


def test_a_numpy_that_the_compiler_cannot_use_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr("scout_env.render.cuda.launching.version", lambda _: "0.30.4")
    monkeypatch.delattr(np, "row_stack", raising=False)
    with pytest.raises(UnavailableError, match=re.escape('pip install "numpy<2.5"')):
        make_renderer("raster", "cuda", 1, 8, 8, None)


def test_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(UnavailableError, match=r"There is no 'cuda:99'.* Or use device=\"cpu\""):
        gym.make("scout_env:SpatialScout-v0", device="cuda:99")
