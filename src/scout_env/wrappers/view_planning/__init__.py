"""View planning: the policy only moves the camera, and a detector and a joiner make the map."""

from scout_env.wrappers.view_planning.wrappers import VectorViewPlanning, ViewPlanning

__all__ = ["VectorViewPlanning", "ViewPlanning"]
