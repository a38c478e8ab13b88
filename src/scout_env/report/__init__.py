"""What a run folder says: its scores."""
