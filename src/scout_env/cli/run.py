"""`scout run` and `scout replay`."""

import inspect
import json
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from scout_env.cli import options
from scout_env.errors import InputError, ProviderError
from scout_env.extras import imported

_ENV_FLAGS = options.ENV_FLAGS | options.EXTRA_TOOL_FLAGS | options.POLICY_FLAGS


@options.with_flags(_ENV_FLAGS | options.MODEL_FLAGS)
def run(
    agent: Annotated[
        str | None,
        typer.Option(
            help="mapper, open-mapper, learned or random; sweep, ceiling or teacher "
            "(privileged); or module:Class."
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="PROVIDER:ID, on openai, openai-chat, anthropic or google.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder. Default: runs/AGENT-SCENES.")
    ] = None,
    overwrite: options.Overwrite = False,
    allow_changes: options.AllowChanges = False,
    wrapper: Annotated[
        list[str] | None,
        typer.Option(help="module:f, where f(env) wraps the env. Repeat for more."),
    ] = None,
    limit: options.Limit = None,
    repeats: Annotated[int, typer.Option(help="Play each scene N times.")] = 1,
    seed: Annotated[
        int, typer.Option(help="Seeds the agent and --random-start. Repeat r adds r to it.")
    ] = 0,
    concurrency: Annotated[int, typer.Option(help="Play N episodes at once.")] = 1,
    max_cost: Annotated[
        float | None, typer.Option(help="Stop when the folder's turns have cost this many USD.")
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Ray cluster.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the scenes, and make two small requests.")
    ] = False,
    end_refused: Annotated[
        bool,
        typer.Option(
            "--end-refused", help="End an episode as provider_limit if it is refused again."
        ),
    ] = False,
    **flags: Any,
) -> None:
    """Play an agent or a model on each scene, record it and score it. Run it again to resume."""
    from scout_env.records.episode_log import count_refused_again
    from scout_env.records.resuming import OnChange
    from scout_env.report.terminal import print_scores
    from scout_env.runner.evaluate import dry_run as try_out
    from scout_env.runner.evaluate import evaluate
    from scout_env.runner.run import check_pace
    from scout_env.runner.specs import RunSpec

    factory = _agent_factory(agent, model, options.given(flags, options.MODEL_FLAGS))
    env_arguments = options.given(flags, _ENV_FLAGS)
    wrappers = list(map(imported, wrapper or ()))
    out = (out or _default_folder(agent or model or "", factory, wrapper or [], flags)).expanduser()
    if dry_run:
        spec = RunSpec.of(factory, agent, limit, env_arguments, wrappers, seed)
        check_pace(spec, repeats, concurrency, max_cost)
        for line in try_out(spec, out, repeats, OnChange.of(overwrite, allow_changes)):
            typer.echo(line)
        return
    try:
        scores = evaluate(
            factory,
            out=out,
            name=agent,
            wrappers=wrappers,
            limit=limit,
            seed=seed,
            ray=ray,
            end_refused=end_refused,
            overwrite=overwrite,
            allow_changes=allow_changes,
            progress=True,
            repeats=repeats,
            concurrency=concurrency,
            max_cost=max_cost,
            **env_arguments,
        )
    except KeyboardInterrupt:
        typer.echo("Interrupted. Run the same command to go on.", err=True)
        raise
    print_scores(scores)
    typer.echo(f"The run is in {out}. `scout score` and `scout report` explain it.")
    if failed := sum(why in ("provider_error", "worker_lost") for why in scores.open.values()):
        if again := count_refused_again(out):
            raise ProviderError(
                f"{failed} episodes broke off, and {again} of them were refused as before. The "
                "same command alone will not end those: see the provider's words above."
            )
        raise ProviderError(
            f"{failed} episodes broke off. Run the same command to go on with them."
        )
    if scores.open and max_cost and (scores.usage.cost_usd or 0) >= max_cost:
        typer.echo("Stopped at --max-cost. Raise it, and run the same command to go on.")


def replay(
    folder: Annotated[Path, typer.Argument(help="A run folder of ours.")],
    data_dir: options.DataDir = None,
) -> None:
    """Play a run's recorded calls again, and check each result and score. It asks no model."""
    from scout_env.records.replay import replay_run

    outcomes = dict(replay_run(folder.expanduser(), data_dir))
    differing = {name: why for name, why in outcomes.items() if why}
    for name, why in differing.items():
        typer.echo(f"{name}: {why}")
    typer.echo(f"{len(outcomes) - len(differing)} of {len(outcomes)} episodes replay as recorded.")
    raise typer.Exit(bool(differing))


def _default_folder(name: str, factory: Any, wrappers: list[str], flags: dict[str, Any]) -> Path:
    from scout_env.runner.specs import default_scenes

    suites = flags["scenes"] or [default_scenes(getattr(factory, "func", None))]
    parts = [name, *(Path(suite).stem for suite in suites)]
    parts += [wrapper.partition(":")[2] for wrapper in [*wrappers, *(flags["extra_tools"] or ())]]
    if flags["tool_format"] == "text":
        parts.append("text")
    if flags["compact"]:
        parts.append("compact")
    return Path("runs", re.sub(r"[^\w-]", "_", "-".join(parts))[:80])


def _agent_factory(agent: str | None, model: str | None, model_arguments: dict[str, Any]) -> Any:
    from scout_env.agents.builtin import agent_named
    from scout_env.agents.vlm import VLM

    if "settings" in model_arguments:
        try:
            model_arguments["settings"] = json.loads(model_arguments["settings"])
        except ValueError as error:
            raise InputError(f"--settings is not JSON: {error}.") from None
    if model and not agent:
        return VLM(model, **model_arguments)
    if model or not agent:
        raise InputError("Give either --agent NAME or --model PROVIDER:ID.")
    keywords = model_arguments.pop("settings", {})
    if agent == "teacher" and "marks" in model_arguments:
        keywords = {"marks": model_arguments.pop("marks"), **keywords}
    if model_arguments:
        raise InputError(f"--{next(iter(model_arguments)).replace('_', '-')} is only for --model.")
    factory = agent_named(agent)
    signature = inspect.signature(factory)
    try:
        signature.bind(**keywords)
    except TypeError as error:
        taken = ", ".join(signature.parameters) or "none"
        raise InputError(f"--settings does not suit {agent}: {error}. It takes {taken}.") from None
    return partial(factory, **keywords)
