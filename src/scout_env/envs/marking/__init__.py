"""Measures the targets in instance masks, for agents and wrappers alike."""
