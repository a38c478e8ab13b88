"""The rasteriser on CUDA. It uses the CPU's geometry and shading functions, with a thread a pixel.

`renderer` is the Python side, and launches the kernels of `visibility`, `shading` and `scaling`.
"""

from scout_env.render.cuda.renderer import CudaRenderer

__all__ = ["CudaRenderer"]
