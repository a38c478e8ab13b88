"""Real furniture for the generated homes, from libraries that the user has on disk.

`sweet_home` and `mesh_folder` list a library's models, `preparing` brings each to its real size,
`supports` finds where things can stand on it, and `cache` keeps the result, which `prepared` reads.
Start at `cache`.
"""
