"""`scout play`: a person plays in a browser.

`game` plays and records the episodes, and says what may be known of them. `server` gives that to
the one who has its address, and `page` is what their browser runs.
"""
