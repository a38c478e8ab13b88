"""Measures targets in instance masks: their centroids, their areas and their outlines."""
