"""`--agent teacher`, whose episodes are demonstrations for a model to learn from."""

from scout_env.agents.teacher.agent import TeacherAgent

__all__ = ["TeacherAgent"]
