"""Plays a plan into a run folder, on threads here or on a Ray cluster."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from scout_env.errors import InputError
from scout_env.extras import require_extra
from scout_env.records.run_folder import open_run
from scout_env.runner.awaiting import Awaiter
from scout_env.runner.plan import Plan, require_at_least_one, whats_left
from scout_env.runner.player import LocalPlayer, Player
from scout_env.runner.preflight import require_unchanged_scenes
from scout_env.runner.shift import Shift
from scout_env.runner.supervisor import Supervisor, Tally

MAX_CONCURRENCY = 1_000
_GRACE_S = 2.0


def play_run(
    plan: Plan,
    folder: Path,
    *,
    repeats: int = 1,
    concurrency: int = 1,
    max_cost: float | None = None,
    ray: str | None = None,
    end_refused: bool = False,
    on_progress: Callable[[Tally], None] = lambda tally: None,
) -> None:
    """Plays each episode that has not ended in `folder`, from where it has got to."""
    check_pace(plan, repeats, concurrency, max_cost)
    lineup, make_agent = plan.lineup, plan.entrant.make_agent
    with ExitStack() as stack:
        awaiter = stack.enter_context(closing(Awaiter()))
        make_player: Callable[[], Player]
        make_player = partial(LocalPlayer, make_agent, lineup.players_arguments(), awaiter)
        if ray is None:
            make_player().close()  # A renderer that cannot work says so before a file is written.
        else:
            require_extra("ray", "ray")
            from scout_env.runner.ray_player import RayPlayer, connected

            stack.enter_context(connected(ray))
        homes = stack.enter_context(open_run(folder, plan.run, repeats))
        for home in homes:
            require_unchanged_scenes(home, plan.run.episodes, lineup.config.target_count)
        jobs, tally = whats_left(plan.run, homes)
        if tally.usage.cost_usd is None and (model := plan.entrant.model) and model.price:
            tally.usage = tally.usage.priced(model.price)
        supervisor = Supervisor(jobs, tally, max_cost, on_progress)
        if ray is not None:
            arguments = make_agent, lineup.players_arguments(), supervisor.nothing_to_take
            make_player = partial(RayPlayer, *arguments)
        shift = Shift(plan.run, lineup.pool, supervisor, make_player, end_refused)
        stack.callback(shift.over.set)
        _work(shift, min(concurrency, len(jobs)), awaiter)
    if supervisor.error:
        raise supervisor.error


def check_pace(plan: Plan, repeats: int, concurrency: int, max_cost: float | None) -> None:
    require_at_least_one(repeats=repeats, concurrency=concurrency)
    if concurrency > MAX_CONCURRENCY:
        raise InputError(f"concurrency may be at most {MAX_CONCURRENCY:,}, not {concurrency:,}.")
    if max_cost is not None and not max_cost > 0:
        raise InputError(f"max_cost must be above 0 USD, not {max_cost}.")
    if max_cost and (model := plan.entrant.model) and not model.has_price():
        raise InputError(f"max_cost needs price, since that of {model.model} is not known.")


def _work(shift: Shift, thread_count: int, awaiter: Awaiter) -> None:
    if thread_count <= 1:
        return shift.work()  # On the caller's thread, where a debugger expects an agent.
    # Daemons, since nothing can interrupt an agent that blocks.
    threads = [threading.Thread(target=shift.work, daemon=True) for _ in range(thread_count)]
    try:
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            time.sleep(0.02)  # A `join` that Ctrl-C breaks leaves its thread marked as ended.
    except KeyboardInterrupt:
        shift.supervisor.stop("an interrupt")
        awaiter.cancel_all()
        deadline = time.monotonic() + _GRACE_S
        while any(thread.is_alive() for thread in threads) and time.monotonic() < deadline:
            time.sleep(0.02)
        raise
    return None
