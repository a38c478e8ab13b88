"""Turns a surface as its author describes it into the plainer `Material` that renderers draw.

There, a texture replaces its factor and always repeats, alpha always blends, and vertices have no
colours. `finish` is what authors can say, `baker` converts it, and the rest are its steps.
"""

from scout_env.scenes.formats.baking.baker import Baker, opaque_first
from scout_env.scenes.formats.baking.finish import AlphaMode, Finish, Wrap
from scout_env.scenes.formats.baking.levels import srgb_to_linear

__all__ = ["AlphaMode", "Baker", "Finish", "Wrap", "opaque_first", "srgb_to_linear"]
