"""Adapters for other frameworks: MCP, Inspect AI, TRL, SkyRL, and a text env for any trainer."""
