"""Adapters for other frameworks: `mcp`, `inspect` and `trl`. `docs/bridges.md` explains each."""
