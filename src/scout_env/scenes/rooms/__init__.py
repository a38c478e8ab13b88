"""Homes made by code. `kit` has the parts, `catalog` the models, and `generator` the layouts."""

LOOKS_VERSION = 1
"""Each run records it. Raise it when a change to textures, lights or the shell alters a frame."""
