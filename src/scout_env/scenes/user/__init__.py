"""Scenes that users bring.

The modules here read a scene file: `schema` is its format, and `load` makes a `Scene` of it.
`formats` reads mesh files, `importing` turns a whole room into a scene file, and `python` checks
scenes that are made in code.
"""
