"""Converts a surface as its author describes it into the plainer `Material` that renderers draw.

In a `Material`, a texture replaces its factor and always repeats, alpha always blends, and vertices
have no colours. `baker` does the conversion, and `levels` changes the texels.
"""

from scout_env.scenes.user.formats.baking.baker import Baker, opaque_first
from scout_env.scenes.user.formats.baking.levels import AlphaMode, Style, Wrap, srgb_to_linear

__all__ = ["AlphaMode", "Baker", "Style", "Wrap", "opaque_first", "srgb_to_linear"]
