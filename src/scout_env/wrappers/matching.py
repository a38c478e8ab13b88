"""The Hungarian method over a batch, compiled. SciPy's takes one matrix a call."""

from contextlib import suppress

import numba
import numpy as np

from scout_env.arrays import Bools, Floats, Ints

UNMATCHED = -1


def cheapest_matchings(costs: Floats, active: Bools) -> Ints:
    """For each column of square `costs` (batch, n, n), its row, or `UNMATCHED`.

    Only the `active` (batch, n) rows are matched. A cost of infinity forbids a pair, and the
    diagonal of those rows must be allowed.
    """
    owners: Ints = _match(np.ascontiguousarray(costs, np.float64), np.ascontiguousarray(active))
    return owners[:, :-1]


def _shortest_augmenting_paths(costs: Floats, active: Bools) -> Ints:
    count, size = active.shape
    start = size  # One column more, which holds the row that is being placed.
    owners = np.full((count, size + 1), UNMATCHED)
    slack, came_from = np.empty(size), np.empty(size, np.int64)
    visited = np.empty(size + 1, np.bool_)
    for index in range(count):
        cost, owner = costs[index], owners[index]
        row_price, column_price = np.zeros(size), np.zeros(size + 1)
        for row in np.flatnonzero(active[index]):
            owner[start], column = row, start
            slack[:], visited[:] = np.inf, False
            while owner[column] != UNMATCHED:  # Grows a tree of tight pairs to a free column.
                visited[column], held = True, owner[column]
                nearest, gap = start, np.inf
                for other in range(size):
                    if not visited[other]:
                        reduced = cost[held, other] - row_price[held] - column_price[other]
                        if reduced < slack[other]:
                            slack[other], came_from[other] = reduced, column
                        if slack[other] < gap:
                            nearest, gap = other, slack[other]
                if nearest == start:
                    raise ValueError("A row has no column of finite cost left.")
                for other in range(size + 1):
                    if visited[other]:
                        row_price[owner[other]] += gap
                        column_price[other] -= gap
                    else:
                        slack[other] -= gap
                column = nearest
            while column != start:  # Each row on the path moves over by one.
                owner[column] = owner[came_from[column]]
                column = came_from[column]
    return owners


_match = numba.njit(nogil=True)(_shortest_augmenting_paths)
with suppress(RuntimeError):  # With no writable folder, each process compiles.
    _match.enable_caching()
