"""Trains the mapper's detector: `scout train-detector`.

`frames` draws labelled frames through the vector env, `network` and `loss` say what is learnt,
`loop` runs `muon` on them with checkpoints, and `export` writes the file that the mapper plays.
"""
