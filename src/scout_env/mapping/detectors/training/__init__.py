"""Trains the mapper's detector, for `scout train-detector`.

`frames` renders labelled frames through the vector env. `network` and `loss` define the model.
`loop` trains it with `muon` and saves checkpoints, and `export` writes the file for the mapper.
"""
