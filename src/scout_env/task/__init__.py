"""The rules of SpatialScout, on arrays. Nothing here reads a file or draws a pixel.

- `tools` has each tool's name, description and arguments, and `rules` has the limits.
- `episodes` has each tool's rule, as a method of `Episodes`.
- `triangulation` finds the point nearest to a set of rays.
- `scoring` computes the metrics from the ground truth in `truth`.
- `call_turns` plays a list of tool calls, and `array_turns` plays an array action.
"""
