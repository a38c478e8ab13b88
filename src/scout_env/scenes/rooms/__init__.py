"""Furnished rooms made by code: a `kit` of parts, and a `catalog` of models built from it."""
