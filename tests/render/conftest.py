from contextlib import ExitStack, closing

import pytest
from render.on_gpu import OnGpu
from support.vulkan import require_maniskill

from scout_env.render.maniskill import ManiSkillRenderer
from scout_env.render.raster import RasterRenderer

SLOT_COUNT = 8


def maniskill_on_cpu(*sizes):
    require_maniskill()
    return ManiSkillRenderer("cpu", SLOT_COUNT, *sizes)


FACTORIES = [
    pytest.param(RasterRenderer, id="raster"),
    pytest.param(maniskill_on_cpu, id="maniskill"),
    pytest.param(
        lambda *sizes: OnGpu(SLOT_COUNT, *sizes), id="maniskill_cuda", marks=pytest.mark.gpu
    ),
]


@pytest.fixture(params=FACTORIES)
def make_renderer(request):
    """`make_renderer(image_size, render_size)` for each kind of renderer, closed afterwards."""
    with ExitStack() as stack:
        yield lambda *sizes: stack.enter_context(closing(request.param(*sizes)))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests that may start Vulkan run last, so that no other test forks a process that has."""
    items.sort(key=lambda item: "maniskill" in item.nodeid)
