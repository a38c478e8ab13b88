"""`scout run` from Python."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from scout_env.agents.protocol import Agent
from scout_env.agents.vlm import VLM
from scout_env.report.score_files import write_scores
from scout_env.report.scores import RunScores, score_run
from scout_env.runner.plan import Plan
from scout_env.runner.progress import showing_progress
from scout_env.runner.run import play_run


def evaluate(
    agent_factory: Callable[[], Agent] | VLM,
    *,
    out: str | PathLike[str],
    name: str | None = None,
    limit: int | None = None,
    repeats: int = 1,
    concurrency: int = 1,
    max_cost: float | None = None,
    ray: str | None = None,
    end_refused: bool = False,
    progress: bool = False,
    **env_arguments: Any,
) -> RunScores:
    """Plays a new agent on each of `scenes`, records the run in `out`, and scores it.

    Called again with the same folder, it goes on where it stopped. If `max_cost` in USD stops it,
    or a provider fails in some episodes, it returns as usual, with those in `open`.
    `docs/runs.md` explains each argument.
    """
    plan, folder = Plan.of(agent_factory, name, limit, env_arguments), Path(out).expanduser()
    with showing_progress(progress) as show:
        play_run(
            plan,
            folder,
            repeats=repeats,
            concurrency=concurrency,
            max_cost=max_cost,
            ray=ray,
            end_refused=end_refused,
            on_progress=show,
        )
    write_scores(scores := score_run(folder), folder)
    return scores
