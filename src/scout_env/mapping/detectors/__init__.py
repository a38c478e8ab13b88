"""The networks that find objects in frames, and the training of the one that ships."""
