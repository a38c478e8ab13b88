"""Renderers: they draw scenes, and know nothing of the task."""
