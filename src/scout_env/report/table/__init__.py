"""`scout table`: `rows` has the figures and names, and `formats` writes them."""
