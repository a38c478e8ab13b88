"""`scout run` and `scout replay`."""

import inspect
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from scout_env.cli import options
from scout_env.cli.tables import print_scores
from scout_env.errors import InputError, ProviderError
from scout_env.extras import imported


def run(
    context: typer.Context,
    agent: Annotated[
        str | None,
        typer.Option(
            help="mapper; random; sweep, ceiling or teacher (privileged); or module:Class."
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
    repeats: Annotated[int, typer.Option(help="Play each scene so many times.")] = 1,
    seed: Annotated[
        int, typer.Option(help="For the agent and --random-start. Repeat r takes this plus r.")
    ] = 0,
    concurrency: Annotated[int, typer.Option(help="Play so many episodes at once.")] = 1,
    max_cost: Annotated[
        float | None, typer.Option(help="Stop when the folder's turns have cost so many USD.")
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
            "--end-refused", help="End an episode as provider_limit if its resume is refused alike."
        ),
    ] = False,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    effort: options.Effort = None,
    settings: options.Settings = None,
    cache: options.Cache = None,
    price: options.Price = None,
    retries: options.Retries = None,
    timeout: options.Timeout = None,
    harness: options.Harness = None,
    prompt_file: options.PromptFile = None,
    tools_file: options.ToolsFile = None,
    marks: options.MarkScale = None,
    keep_images: options.KeepImages = None,
    tool_format: options.ToolFormat = None,
    compact: options.Compact = None,
    scenes: options.Scenes = None,
    target_count: options.TargetCount = None,
    data_dir: options.DataDir = None,
    protocol: options.Protocol = None,
    action_mode: options.ActionMode = None,
    renderer: options.Renderer = None,
    device: options.Device = None,
    image_size: options.ImageSize = None,
    render_size: options.RenderSize = None,
    max_turns: options.MaxTurns = None,
    max_images: options.MaxImages = None,
    max_targets: options.MaxTargets = None,
    max_views: options.MaxViews = None,
    threads: options.Threads = None,
    tools: options.Tools = None,
    fov_deg: options.FovDeg = None,
    scenery: options.Scenery = None,
    camera: options.Camera = None,
    random_start: options.RandomStart = None,
) -> None:
    """Play an agent or a model on each scene, record it and score it. Run it again to resume."""
    from scout_env.records.episode_log import count_refused_again
    from scout_env.records.resuming import OnChange
    from scout_env.runner.evaluate import dry_run as try_out
    from scout_env.runner.evaluate import evaluate
    from scout_env.runner.run import check_pace
    from scout_env.runner.specs import RunSpec, default_scenes

    factory = _agent_factory(agent, model, options.model_arguments(context))
    env_arguments = options.env_arguments(context)
    wrappers = list(map(imported, wrapper or ()))
    suites = scenes or [default_scenes(getattr(factory, "func", None))]
    stems = (Path(name).stem for name in suites)
    label = "-".join([agent or model or "", *stems, *(f.partition(":")[2] for f in wrapper or ())])
    label += "-text" * (tool_format == "text") + "-compact" * bool(compact)
    out = (out or Path("runs", re.sub(r"[^\w-]", "_", label)[:80])).expanduser()
    if dry_run:
        spec = RunSpec.of(factory, agent, limit, env_arguments, wrappers, seed)
        check_pace(spec, repeats, concurrency, max_cost)
        for line in try_out(spec, out, repeats, OnChange.of(overwrite, allow_changes)):
            typer.echo(line)
        return
    pace: dict[str, Any] = {"repeats": repeats, "concurrency": concurrency, "max_cost": max_cost}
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
            **pace,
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


def _agent_factory(agent: str | None, model: str | None, model_arguments: dict[str, Any]) -> Any:
    from scout_env.agents.builtin import agent_named
    from scout_env.agents.vlm import VLM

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
