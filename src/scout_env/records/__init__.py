"""The run folder: its format, how episodes are played into it, and how it is read and resumed."""
