"""Takes turns between this checkout and another, each in a process of its own."""

import multiprocessing
import sys
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

HERE = Path(__file__).parents[1]


def alternate(sides, rounds):
    """Runs one round of each side in turn, so that all meet the same noise.

    Args:
        sides: Each is a checkout, a generator function and its arguments. The generator yields a
            round's measures. Its first round only warms up.
        rounds: How many rounds count.

    Returns:
        An array (rounds, sides, ...) of what they yielded.
    """
    context, pipes, processes = multiprocessing.get_context("spawn"), [], []
    for side in sides:
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=_serve, args=(theirs, *side)))
        processes[-1].start()
        theirs.close()
        pipes.append(ours)
    try:
        results = [[pipe.send(True) or pipe.recv() for pipe in pipes] for _ in range(1 + rounds)]
    finally:
        for pipe, process in zip(pipes, processes, strict=True):
            pipe.close()
            process.join()
    return np.array(results[1:])


def ratio_text(ratios):
    low, median, high = np.percentile(ratios, [0, 50, 100])
    return f"**{median:.1f}** ({low:.1f} to {high:.1f})"


def print_header(*columns):
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _serve(pipe, checkout, generator, *arguments):
    sys.path.insert(0, str(checkout.absolute() / "src"))
    import scout_env

    assert Path(scout_env.__file__).is_relative_to(checkout.absolute()), f"{checkout}: no checkout"
    with closing(generator(*arguments)) as rounds, suppress(EOFError):
        while pipe.recv():
            pipe.send(next(rounds))
