"""The benchmark's 80 scenes, loaded from the official data."""

from scout_env.scenes.official.catalog import OFFICIAL_SCENES, OfficialScene
from scout_env.scenes.official.load import load_official

__all__ = ["OFFICIAL_SCENES", "OfficialScene", "load_official"]
