"""Puts an episode into words and pictures, and reads a model's replies. No provider's library."""
