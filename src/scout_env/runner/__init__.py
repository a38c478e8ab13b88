"""Plays an agent over scenes into a run folder, on threads or on Ray. Start at `evaluate.py`."""
