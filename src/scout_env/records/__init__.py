"""The run folder: its format, one writer and one reader. `docs/runs.md` describes it."""
