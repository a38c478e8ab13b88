"""From the env's `renderer` and `device` arguments to a renderer. There is no fallback."""

from typing import Literal, TypeAlias

from scout_env.extras import require_extra
from scout_env.render.protocol import Renderer
from scout_env.task.camera import FIELD_OF_VIEW_DEG

RendererName: TypeAlias = Literal["raster", "maniskill"]


def make_renderer(
    name: RendererName,
    device: str,
    slot_count: int,
    image_size: int,
    render_size: int,
    threads: int | None,
    fov_deg: float = FIELD_OF_VIEW_DEG,
) -> Renderer:
    """`threads` is the rasteriser's; a Vulkan driver chooses its own."""
    if name == "maniskill":
        from scout_env.render.maniskill import ManiSkillRenderer

        return ManiSkillRenderer(device, slot_count, image_size, render_size, fov_deg)
    if device != "cpu":
        require_extra("cuda", "numba_cuda", "torch")
        from scout_env.render.cuda import CudaRenderer

        return CudaRenderer(device, image_size, render_size, fov_deg)
    from scout_env.render.raster import RasterRenderer

    return RasterRenderer(image_size, render_size, threads, fov_deg)
