"""The rasteriser on CUDA. It draws with the CPU's geometry and shading functions, a pixel a thread.

`renderer` is the Python side, and launches the kernels of `visibility`, `shading` and `scaling`.
"""

from scout_env.render.cuda.renderer import CudaRenderer

__all__ = ["CudaRenderer"]
