"""The benchmark's 80 scenes, and the other THOR scenes for training, from the official data."""

from scout_env.scenes.official.catalog import OFFICIAL_SCENES, OfficialScene
from scout_env.scenes.official.load import find_official, load_official

__all__ = ["OFFICIAL_SCENES", "OfficialScene", "find_official", "load_official"]
