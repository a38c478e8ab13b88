"""Stops a solid camera at the stage's triangles, from either side.

`stages` sorts them into a tree of boxes for each slot, and `contact` sweeps a ball through a tree.
`starts` takes a random walk among them to draw a start.
"""
