"""What a run folder says: scores, diagnoses, and the pages that show them."""
