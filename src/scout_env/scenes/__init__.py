"""Scenes as plain data, and the loaders and generator that make them."""
