"""The built-in renderer: a rasteriser in Numba that draws as SAPIEN's `minimal` shader does.

`renderer` is the Python side, and `frame` lists the stages of a frame in order.
"""

from scout_env.render.raster.renderer import RasterRenderer

__all__ = ["RasterRenderer"]
