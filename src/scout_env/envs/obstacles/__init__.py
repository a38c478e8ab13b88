"""What stops a solid camera: the stage's triangles, from either side.

`tree` sorts them into nested boxes, `contact` sweeps a ball through those, and `stages` holds a
tree for each slot. `starts` wanders among them to a random start.
"""
