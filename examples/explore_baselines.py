"""What `ppo_pixels.py` has to beat: random actions, and a script that spins and bounces off walls.

python examples/explore_baselines.py [runs/ppo runs/blind ...]

The script's settings are chosen on `train`. Both are then scored as the PPO is. Given the PPO's
folders, it also prints the first one's lead over all the others, home by home.
"""

import argparse
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from scipy import stats

import scout_env

FORWARD, TURN_LEFT, TURN_RIGHT, STEP_LEFT, STEP_RIGHT = range(5)
BLOCKED = 5  # In the observation's vector.

Policy = Callable[[np.random.Generator, np.ndarray], Iterator[int]]
"""Yields an episode's actions. The array always holds the latest `vector`."""


def random_actions(rng: np.random.Generator, vector: np.ndarray) -> Iterator[int]:
    while True:
        yield rng.integers(5)


def spin_and_bounce(
    rng: np.random.Generator, vector: np.ndarray, stride: int, spin: int, bounce: int, side: int
) -> Iterator[int]:
    """Walks `stride` steps, then turns `spin` times. At a wall it turns about `bounce` times.

    After either, it takes `side` steps sideways, for parallax.
    """
    while True:
        turns = spin
        for _ in range(stride):
            yield FORWARD
            if vector[BLOCKED]:
                turns = bounce + rng.integers(-1, 2)
                break
        yield from [TURN_LEFT] * turns + [STEP_RIGHT] * side


def found_by_home(policies: Sequence[Policy], homes: Sequence[str], episodes: int) -> np.ndarray:
    """(policies, homes): the mean share of targets found. All have the same starts."""
    slots = list(itertools.product(policies, range(episodes)))
    envs = gym.make_vec("SpatialScoutExplore-v0", len(slots), random_start=True)
    rng, found = np.random.default_rng(0), []
    for home in homes:
        obs, _ = envs.reset(seed=[seed for _, seed in slots], options={"scene": home})
        vectors, returns, playing = obs["vector"], 0, True
        scripts = [policy(rng, vector) for (policy, _), vector in zip(slots, vectors, strict=True)]
        for _ in range(envs.unwrapped.rules.max_turns):
            obs, reward, done, *_ = envs.step(np.array([next(script) for script in scripts]))
            vectors[:] = obs["vector"]
            returns, playing = returns + reward * playing, playing & ~done
        found.append(returns.reshape(-1, episodes).mean(axis=1))
    envs.close()
    return np.transpose(found)


def tuned_script(homes: int) -> partial:
    """Every setting plays a few homes, and the best eighth play four times as many others."""
    grid = itertools.product((2, 4, 8, 64), (1, 3, 12), (1, 2, 3, 5), (0, 1))
    scripts = [
        partial(spin_and_bounce, stride=stride, spin=spin, bounce=bounce, side=side)
        for stride, spin, bounce, side in grid
        if stride < 64 or spin == 1  # One that never stops walking never spins.
    ]
    for seeds in range(homes), range(homes, 5 * homes):
        found = found_by_home(scripts, [f"train_{seed}" for seed in seeds], 1).mean(axis=1)
        scripts = [scripts[index] for index in np.argsort(-found)[: max(len(scripts) // 8, 1)]]
    return scripts[0]


def with_interval(shares: np.ndarray) -> str:
    low, high = stats.t.interval(0.95, len(shares) - 1, shares.mean(), stats.sem(shares))
    return f"{shares.mean():.1%} ({low:.1%} to {high:.1%})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("runs", nargs="*", type=Path)
    parser.add_argument("--tuning-homes", type=int, default=20)
    parser.add_argument("--test-homes", type=int, default=80)
    parser.add_argument("--test-episodes", type=int, default=8, help="in each home")
    args = parser.parse_args()
    found = {run: np.loadtxt(run / "validation.csv", skiprows=1) for run in args.runs}

    script = tuned_script(args.tuning_homes)
    print(f"The best script on train: {script.keywords}")
    homes = scout_env.scene_names("validation")[: args.test_homes]
    policies = [random_actions, script]
    found["random"], found["script"] = found_by_home(policies, homes, args.test_episodes)
    for name, shares in found.items():
        print(f"{name} found {with_interval(shares)}")
        if args.runs and name != args.runs[0]:
            print(f"    {args.runs[0]} leads it by {with_interval(found[args.runs[0]] - shares)}")
