"""Tries all that a run needs, for the price of one small request. It writes nothing."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from scout_env.envs.single import ScoutEnv
from scout_env.records.run_folder import check_folder
from scout_env.runner.awaiting import Awaiter
from scout_env.runner.plan import Plan


def dry_run(plan: Plan, folder: Path, repeats: int) -> Iterator[str]:
    """What it has found, a line at a time. It raises what the run would raise."""
    check_folder(folder, plan.run, repeats)
    lineup = plan.lineup
    with ScoutEnv(**lineup.players_arguments()) as env:
        for name in reversed(lineup.scenes):
            obs, _ = env.reset(options={"scene": lineup.pool.load(name)})
    yield f"All {len(lineup.scenes)} scenes load and draw."
    if model := plan.entrant.model:
        with closing(Awaiter()) as awaiter:
            yield from awaiter.wait_for(model.agent(lineup.rules).probe(obs["rgb"]))
