"""Adapters for other frameworks: `mcp`, `inspect` and `trl`. `docs/models.md` explains each."""
