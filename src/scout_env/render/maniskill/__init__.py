"""The ManiSkill renderer. Only its first frame imports ManiSkill and starts Vulkan."""

from scout_env.render.maniskill.renderer import ManiSkillRenderer

__all__ = ["ManiSkillRenderer"]
