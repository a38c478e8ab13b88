"""Plays an agent over scenes, and records it."""
