"""`scout run` from Python."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from scout_env.agents.protocol import Agent
from scout_env.report.scores import RunScores, score_run, write_eight_metrics
from scout_env.runner.local import play_run


def evaluate(
    agent_factory: Callable[[], Agent], *, out: str | PathLike[str], **options: Any
) -> RunScores:
    """Plays a new agent on each of `scenes`, records the run in `out`, and scores it.

    `options` are the env's arguments, `name` (the agent's, for the record) and `limit` (play only
    the first so many scenes). Called again with the same folder, it plays only what is missing.
    """
    play_run(agent_factory, out, **options)
    scores = score_run(out)
    write_eight_metrics(scores, Path(out).expanduser())
    return scores
