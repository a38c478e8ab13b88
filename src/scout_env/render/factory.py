"""From the env's `renderer` and `device` arguments to a renderer. There is no fallback."""

from typing import Literal, TypeAlias

from scout_env.errors import UnavailableError
from scout_env.render.protocol import Renderer

RendererName: TypeAlias = Literal["raster"]


def make_renderer(
    name: RendererName, device: str, image_size: int, render_size: int, threads: int | None
) -> Renderer:
    if device != "cpu":
        raise UnavailableError(f'The {name} renderer runs on device="cpu" only, not {device!r}.')
    from scout_env.render.raster import RasterRenderer

    return RasterRenderer(image_size, render_size, threads)
