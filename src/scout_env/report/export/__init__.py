"""`scout export`: a run as a data set for supervised fine-tuning."""
