from contextlib import ExitStack, closing

import pytest

from scout_env.render.raster import RasterRenderer

FACTORIES = {"raster": RasterRenderer}


@pytest.fixture(params=FACTORIES)
def make_renderer(request):
    """`make_renderer(image_size, render_size)` for each kind of renderer, closed afterwards."""
    with ExitStack() as stack:
        yield lambda *sizes: stack.enter_context(closing(FACTORIES[request.param](*sizes)))
