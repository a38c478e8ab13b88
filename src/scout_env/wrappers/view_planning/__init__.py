"""View planning: the policy only flies the camera, and a simulated detector does the rest."""

from scout_env.wrappers.view_planning.wrappers import VectorViewPlanning, ViewPlanning

__all__ = ["VectorViewPlanning", "ViewPlanning"]
