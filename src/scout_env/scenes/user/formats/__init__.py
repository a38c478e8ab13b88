"""Readers that turn mesh files into `Mesh`es, in each file's own axes."""
