"""Adapters for other frameworks: MCP, Inspect AI, TRL, SkyRL, verl, and any trainer's loop."""
