"""The Gymnasium envs and their spaces.

`single` and `vector` have the two envs, and `base` has what both offer to wrappers. Both are thin
layers over a `batch.Batch`, which joins the rules, the scenes and the renderer.
"""
