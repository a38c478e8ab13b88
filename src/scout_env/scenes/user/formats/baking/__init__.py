"""Turns a surface as its author describes it into the plainer `Material` that renderers draw.

There, a texture replaces its factor and always repeats, alpha always blends, and vertices have no
colours. `style` is what authors can say, `baker` converts it, and the rest are its steps.
"""

from scout_env.scenes.user.formats.baking.baker import Baker, opaque_first
from scout_env.scenes.user.formats.baking.levels import srgb_to_linear
from scout_env.scenes.user.formats.baking.style import AlphaMode, Style, Wrap

__all__ = ["AlphaMode", "Baker", "Style", "Wrap", "opaque_first", "srgb_to_linear"]
