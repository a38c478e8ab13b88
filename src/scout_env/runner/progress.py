"""A run's progress on the terminal: a live bar, or in a log a line for each episode."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from scout_env.runner.supervisor import Tally


@contextmanager
def showing_progress(shown: bool = True) -> Iterator[Callable[[Tally], None]]:
    console = Console(stderr=True, quiet=not shown, highlight=False)
    live = shown and (console.is_interactive or console.is_jupyter)
    columns = (
        BarColumn(20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
    )
    progress = Progress(*columns, console=console, disable=not live)
    with progress if live else nullcontext():
        bar = progress.add_task("", visible=False)
        logged = 0

        def show(tally: Tally) -> None:
            nonlocal logged
            text = describe(tally)
            progress.update(
                bar, completed=tally.ended, total=tally.total, description=text, visible=True
            )
            if not live and tally.ended != logged:
                console.print(f"{tally.ended}/{tally.total} episodes, {text}")
                logged = tally.ended

        yield show


def describe(tally: Tally) -> str:
    usage, parts = tally.usage, [f"{tally.turns:,} turns"]
    if usage.input_tokens:
        parts += [f"{usage.input_tokens:,} tokens in", f"{usage.output_tokens:,} out"]
        parts += ["cost unknown" if usage.cost_usd is None else f"{usage.cost_usd:,.2f} USD"]
    parts += [f"{tally.broken_off} broken off"] if tally.broken_off else []
    return ", ".join(parts)
