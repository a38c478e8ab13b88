"""Wrappers for the single env. `scout_env.wrappers.vector` has their namesakes."""
