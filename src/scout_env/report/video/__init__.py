"""`scout video`: `pictures` draws an episode, and `writing` encodes the pictures."""
