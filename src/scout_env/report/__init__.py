"""What is made from a run folder: scores, comparisons, HTML pages and data sets."""
