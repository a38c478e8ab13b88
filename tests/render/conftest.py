from contextlib import ExitStack, closing
from functools import partial

import pytest
from numba import config
from render.on_gpu import on_cuda
from support.extras import require
from support.vulkan import require_maniskill

from scout_env.render.maniskill import ManiSkillRenderer
from scout_env.render.raster import RasterRenderer

SLOT_COUNT = 40
RASTER_WITHOUT_GPU = ["simulator" if config.ENABLE_CUDASIM else "cuda_code_on_host"]
RASTER_ON_CUDA = [*RASTER_WITHOUT_GPU, pytest.param("raster_cuda", marks=pytest.mark.gpu)]
OTHERS = ["raster", "maniskill", pytest.param("maniskill_cuda", marks=pytest.mark.gpu)]


@pytest.fixture(params=OTHERS + RASTER_ON_CUDA)
def make_renderer(request, monkeypatch):
    """`make_renderer(image_size, render_size)` for each kind of renderer, closed afterwards."""
    yield from _closing_all(_factory(request.param, monkeypatch))


@pytest.fixture
def on_graphics_hardware(request):
    """A GPU's own pipeline rounds corners and levels of detail more coarsely than the others do."""
    return request.node.callspec.params["make_renderer"] == "maniskill_cuda"


@pytest.fixture
def depth_rtol(on_graphics_hardware):
    return 5e-3 if on_graphics_hardware else 1e-4


@pytest.fixture(params=RASTER_ON_CUDA)
def make_cuda_renderer(request, monkeypatch):
    yield from _closing_all(_factory(request.param, monkeypatch))


def _factory(kind, monkeypatch):
    if kind == "raster":
        return RasterRenderer
    if kind == "maniskill":
        require_maniskill()
        return partial(ManiSkillRenderer, "cpu", SLOT_COUNT)
    if kind == "maniskill_cuda":
        return partial(on_cuda, "maniskill", SLOT_COUNT)
    require("numba_cuda")
    if kind == "cuda_code_on_host":
        from render.without_gpu import run_kernels_on_the_host

        run_kernels_on_the_host(monkeypatch)
    return partial(on_cuda, "raster", SLOT_COUNT)


def _closing_all(factory):
    with ExitStack() as stack:
        yield lambda *sizes, **lens: stack.enter_context(closing(factory(*sizes, **lens)))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests that may start Vulkan run last, so that no other test forks a process that has."""
    items.sort(key=lambda item: "maniskill" in item.nodeid)
