"""The renderers, which draw scenes and know nothing of the task.

`protocol` says what a renderer does, and `factory` makes one by name. `raster`, `cuda` and
`maniskill` are the implementations. `trials` and `timing` check them for `scout doctor`.
"""
