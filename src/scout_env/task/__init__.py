"""The rules of SpatialScout, on arrays: no files and no pixels."""
