"""View planning: the policy only moves the camera, and a simulated detector does the mapping."""

from scout_env.wrappers.view_planning.wrappers import VectorViewPlanning, ViewPlanning

__all__ = ["VectorViewPlanning", "ViewPlanning"]
