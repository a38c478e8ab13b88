"""From instance masks to pixel marks, for agents and wrappers alike."""
