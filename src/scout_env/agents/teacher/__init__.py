"""Plays as a model should learn to. It has a perfect eye, and knows only what its frames show."""

from scout_env.agents.teacher.agent import TeacherAgent

__all__ = ["TeacherAgent"]
