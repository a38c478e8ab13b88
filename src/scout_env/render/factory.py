"""Makes the renderer that an env's `renderer` and `device` arguments name."""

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
    """Makes a renderer. It never falls back to another renderer or device.

    Args:
        name: "raster" or "maniskill".
        device: "cpu", "cuda" or like "cuda:1".
        slot_count: How many scenes it holds at once.
        image_size: The side of the returned images, in pixels.
        render_size: The side at which an image is drawn before it is scaled, in pixels.
        threads: The CPU rasteriser's threads, or None for all usable cores. The others ignore it.
        fov_deg: The field of view, which is the same across and down.

    Raises:
        InputError: An argument is out of range.
        UnavailableError: The device or a required extra is missing.
    """
    if name == "maniskill":
        from scout_env.render.maniskill import ManiSkillRenderer

        return ManiSkillRenderer(device, slot_count, image_size, render_size, fov_deg)
    if device != "cpu":
        require_extra("cuda", "numba_cuda", "torch")
        from scout_env.render.cuda import CudaRenderer

        return CudaRenderer(device, image_size, render_size, fov_deg)
    from scout_env.render.raster import RasterRenderer

    return RasterRenderer(image_size, render_size, threads, fov_deg)
