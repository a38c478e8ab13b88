"""`scout run` from Python, its dry run, and its progress on the terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from scout_env.agents.builtin import AGENTS, agent_named
from scout_env.agents.protocol import Agent
from scout_env.agents.vlm import VLM
from scout_env.envs.registration import ENV_ID, VIEWS_ID
from scout_env.errors import InputError
from scout_env.records.player import Player
from scout_env.records.resuming import OnChange, plan_resumption
from scout_env.records.run_folder import require_run_or_empty
from scout_env.report.score_files import write_scores
from scout_env.report.scores import RunScores, score_run
from scout_env.runner.batches import play_batches
from scout_env.runner.run import play_run
from scout_env.runner.scheduler import Tally
from scout_env.runner.specs import RunSpec, Wrap
from scout_env.runner.worker import EventLoop
from scout_env.task.parsing import quote
from scout_env.wrappers.view_planning.task import views_task


def evaluate(
    agent_factory: Callable[[], Agent] | VLM | str,
    *,
    out: str | PathLike[str],
    name: str | None = None,
    env_id: str = ENV_ID,
    wrappers: Sequence[Wrap] = (),
    batch: int | None = None,
    limit: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    concurrency: int = 1,
    max_cost: float | None = None,
    ray: str | None = None,
    end_refused: bool = False,
    overwrite: bool = False,
    allow_changes: bool = False,
    progress: bool = False,
    **env_arguments: Any,
) -> RunScores:
    """Plays an agent on each scene, records the run in a folder, and scores it.

    Called again with the same folder, it resumes. `docs/runs.md` describes runs in full.

    Args:
        agent_factory: One of three things: a class or function that makes an `Agent`; a `VLM`; or
            a name that `scout run --agent` takes. Each episode gets a new agent and a new env.
        out: The run folder.
        name: The agent's name in the record. By default it is that of its class.
        env_id: The task: `SpatialScout-v0`, or `SpatialScoutViews-v0`.
        wrappers: Functions `f(env)` that wrap each episode's env, from the innermost out.
        batch: The number of scenes to play at once in a vector env. The agent is then made only
            once, its `reset` and `act` get batches, and `wrappers` are vector wrappers.
        limit: How many of the scenes to play. An endless suite needs one.
        repeats: How often each scene is played.
        seed: The seed of the agent and of random starts. Repeat r adds r to it.
        concurrency: How many episodes are played at once.
        max_cost: No new turn begins once the folder's turns have cost this many USD.
        ray: The address of a Ray cluster to play on.
        end_refused: Whether to end an episode as `provider_limit` if the provider refuses the same
            request again.
        overwrite: Whether to delete the run in `out` and start afresh.
        allow_changes: Whether to resume although the settings, your own code or the scenes have
            changed. The scores are then marked as mixed.
        progress: Whether to show progress on standard error.
        **env_arguments: The arguments of the env. Without `scenes`, it plays the agent's
            `default_scenes`, or else `rooms`.

    Returns:
        The scores of all episodes in the folder. Those that a provider's failure or `max_cost` left
            unfinished are in `open`.

    Raises:
        ScoutError: An argument is wrong, the folder holds another run, or the provider keeps
            failing.
    """
    if batch is not None or env_id == VIEWS_ID:
        _require_policy(agent_factory)
    if batch is not None and (concurrency != 1 or ray or max_cost):
        raise InputError("A run with batch takes no concurrency, ray or max_cost.")
    if env_id == VIEWS_ID:
        env_arguments, views = views_task(env_arguments)
        wrappers = [views, *wrappers]
    elif env_id != ENV_ID:
        raise InputError(f"env_id is {ENV_ID} or {VIEWS_ID}, not {quote(env_id)}.")
    if isinstance(agent_factory, str):
        name, agent_factory = name or agent_factory, agent_named(agent_factory)
    spec = RunSpec.of(agent_factory, name, limit, env_arguments, wrappers, seed, batch)
    folder = Path(out).expanduser()
    pace: dict[str, Any] = {"concurrency": concurrency, "max_cost": max_cost, "ray": ray}
    play: Any = play_batches if batch else partial(play_run, **pace, end_refused=end_refused)
    with _showing_progress(progress) as show:
        on_change = OnChange.of(overwrite, allow_changes)
        play(spec, folder, repeats=repeats, on_change=on_change, on_progress=show)
    scores = score_run(folder)
    write_scores(scores, folder)
    return scores


def _require_policy(agent_factory: object) -> None:
    made_by = getattr(agent_factory, "func", agent_factory)  # That of a `partial`.
    if isinstance(made_by, VLM) or made_by in (*AGENTS, *AGENTS.values()):
        raise InputError(
            "A model or a built-in agent plays one ordinary env at a time. Leave out batch and "
            "env_id, which are for a policy with array actions."
        )


def dry_run(spec: RunSpec, folder: Path, repeats: int, on_change: OnChange) -> Iterator[str]:
    """Checks that the scenes load and that a model answers two small requests. It writes nothing.

    Args:
        spec: The run to try.
        folder: Its folder, which is checked as for a resume.
        repeats: How often each scene would be played.
        on_change: What the run would do if the folder holds another.

    Yields:
        Lines that say how each check went.
    """
    task = spec.task
    require_run_or_empty(folder)
    plan_resumption(folder, spec.run, task.pool, repeats, on_change)
    for name in task.scenes:
        with closing(Player(task.make_env(task.pool.load(name)))) as player:
            player.start(seed=0)
    yield f"All {len(task.scenes)} scenes load and draw."
    if model := spec.agent.model:
        env = task.make_env(task.pool.load(task.scenes[0]))
        with closing(Player(env)) as player, closing(EventLoop()) as loop:
            player.start(seed=0)
            yield from model.agent(task.rules).probe(player, loop.result_of)


@contextmanager
def _showing_progress(shown: bool) -> Iterator[Callable[[Tally], None]]:
    """Gives a function that shows progress: a live bar, or a line per episode in a log."""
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
            text = _describe(tally)
            progress.update(
                bar, completed=tally.ended, total=tally.total, description=text, visible=True
            )
            if not live and tally.ended != logged:
                console.print(f"{tally.ended}/{tally.total} episodes, {text}")
                logged = tally.ended

        yield show


def _describe(tally: Tally) -> str:
    usage, parts = tally.usage, [f"{tally.turns:,} turns"]
    if usage.input_tokens:
        parts += [f"{usage.input_tokens:,} tokens in", f"{usage.output_tokens:,} out"]
        parts += ["cost unknown" if usage.cost_usd is None else f"{usage.cost_usd:,.2f} USD"]
    if tally.broken_off:
        parts.append(f"{tally.broken_off} broken off")
    return ", ".join(parts)
