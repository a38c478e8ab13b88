"""Agents: they play through `reset` and `step`, and hold no rule of their own."""
