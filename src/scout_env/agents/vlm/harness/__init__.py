"""Asks a model as the official harness does, in the words of the user's copy of it."""
