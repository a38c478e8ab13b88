"""The agent protocol and the built-in agents. They play only through `reset` and `step`."""
