"""Chooses where each slot's next episode begins: its scene, its targets and its camera pose."""

from dataclasses import replace
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from pydantic import FiniteFloat, PositiveInt, TypeAdapter, ValidationError

from scout_env.envs.config import EnvConfig
from scout_env.envs.state import State
from scout_env.errors import InputError
from scout_env.scenes.pool import ScenePool, as_entry
from scout_env.scenes.scene import Scene
from scout_env.task.parsing import is_huge, quote

_COUNT = TypeAdapter(PositiveInt)
_SPOT = TypeAdapter(tuple[FiniteFloat, FiniteFloat, FiniteFloat])


class ResetOptions(NamedTuple):
    """One slot's reset options as the user gave them, not yet validated."""

    scene: object = None
    state: object = None
    target_count: object = None
    start: object = None


NO_OPTIONS = ResetOptions()


class Start(NamedTuple):
    """Where an episode begins."""

    entry: str | Scene
    """The scene as it was requested."""
    loaded: Scene
    """The loaded scene, with its targets chosen and its own camera start."""
    options: dict[str, Any]
    """`target_count` if a reset has given one, and `start` if it is not the scene's own."""
    episodes_before: int = 0
    """The number of episodes that the slot has played since it entered the scene."""
    state: State | None = None
    """The state to restore, if any."""

    def scene(self) -> Scene:
        """Returns the scene as it is played, with the `start` option applied."""
        if "start" not in self.options:
            return self.loaded
        (x, y, yaw_deg), own = self.options["start"], self.loaded.start
        moved = replace(own, position=(x, y, own.position[2]), yaw_deg=yaw_deg)
        return replace(self.loaded, start=moved)


class Starts:
    """Chooses the start of each episode, from a slot's random stream and the reset's options."""

    def __init__(self, config: EnvConfig, slot_count: int) -> None:
        self._config, self.pool = config, config.scene_pool(slot_count)
        self._other_pools: dict[int, ScenePool] = {}

    def after(
        self, last: Start | None, rng: np.random.Generator, seeded: bool, given: ResetOptions
    ) -> Start:
        """Returns the start of a slot's next episode, with its scene loaded.

        Args:
            last: The start of the slot's current episode, or None before its first.
            rng: The slot's random stream.
            seeded: Whether this reset has a seed. If so, it always draws a scene.
            given: The reset's options.

        Raises:
            InputError: If an option is invalid.
        """
        if given.state is not None:
            return self._restored(given)
        scene, target_count, start = given.scene, given.target_count, given.start
        options = _carried_options(last, target_count)
        pool = self._pool_for(options)
        if last and self._stays(last, seeded, scene):
            loaded = last.loaded if target_count is None else pool.load(last.entry)
            begun = Start(last.entry, loaded, options, last.episodes_before + 1)
        else:
            entry = pool.draw(rng) if scene is None else as_entry(scene)
            if start is not None and scene is None and pool.names != (entry,):
                raise InputError("A start is a place in one scene, so give the option scene too.")
            begun = Start(entry, pool.load(entry), options)
        if target_count is not None:
            self._config.warn_if_short_of_targets(self.most_targets(begun), options["target_count"])
        if start is not None or self._config.random_start:
            options["start"] = self._spot(begun.loaded, rng, start)
        return begun

    def foresee(
        self,
        slot: int,
        last: Start | None,
        rng: np.random.Generator,
        seeded: bool,
        given: ResetOptions,
    ) -> None:
        """Asks the scene workers to build the scene that `after` will load for these arguments."""
        if not self.pool.workers or given.state is not None:
            return
        pool = self._pool_for(_carried_options(last, given.target_count))
        if last and self._stays(last, seeded, given.scene):
            pool.expect(slot, None)
        else:
            pool.expect(slot, pool.peek(rng) if given.scene is None else as_entry(given.scene))

    def most_targets(self, start: Start) -> int:
        """Returns the most targets in this scene, or in any that may follow it in the slot."""
        return max(len(start.loaded.objects), self._pool_for(start.options).most_targets)

    def _stays(self, last: Start, seeded: bool, scene: object) -> bool:
        """Returns whether the next episode is in the same scene as the last."""
        limit = self._config.episodes_per_scene or np.inf
        return scene is None and not seeded and last.episodes_before + 1 < limit

    def _restored(self, given: ResetOptions) -> Start:
        state = given.state
        alone = given.scene is None and given.target_count is None and given.start is None
        if not isinstance(state, State) or not alone:
            raise InputError(
                f"Give what get_state returned, and no scene or other option, not {quote(state)}."
            )
        pool = self._pool_for(state.options)
        if not pool.knows(state.scene):
            raise InputError(
                f"The state is in {state.scene}, which was made in Python, and this env does not "
                "have it. Give that Scene in scenes=, or to a reset first."
            )
        return Start(state.scene, pool.load(state.scene), state.options, state=state)

    def _pool_for(self, options: dict[str, Any]) -> ScenePool:
        if (count := options.get("target_count")) is None:
            return self.pool
        if count not in self._other_pools:
            self._other_pools[count] = self.pool.with_target_count(count)
        return self._other_pools[count]

    def _spot(self, scene: Scene, rng: np.random.Generator, given: object) -> tuple[float, ...]:
        """Returns a camera start as a world (x, y, yaw_deg): the given one, or a random one."""
        if not self._config.random_start:
            raise InputError("The option start needs an env made with random_start=True.")
        if given is None:
            from scout_env.envs.obstacles.starts import draw_start

            # A spawned stream lets a seed draw the same scenes as it does with fixed starts. The
            # scene's name is mixed in so that one seed does not face the same way in every scene.
            entropy = [int(rng.spawn(1)[0].integers(2**63)), crc32(ascii(scene.name).encode())]
            return draw_start(scene, np.random.default_rng(entropy))
        spot: tuple[float, ...] = _checked("start", given, _SPOT)
        least, most = scene.camera_bounds
        if not all(least[axis] <= spot[axis] <= most[axis] for axis in (0, 1)):
            raise InputError(f"start={quote(given)} is outside the bounds of {scene.name}.")
        return spot


def _carried_options(last: Start | None, target_count: object) -> dict[str, Any]:
    """Returns the next episode's options: a target count carries over, and a start does not."""
    options = {} if last is None else last.options.copy()
    options.pop("start", None)
    if target_count is not None:
        options["target_count"] = _checked("target_count", target_count, _COUNT)
    return options


def _checked(name: str, value: object, kind: TypeAdapter[Any]) -> Any:
    try:
        if isinstance(value, bool) or is_huge(value):
            raise InputError(f"The option {name} cannot be {quote(value)}.")
        return kind.validate_python(value)
    except ValidationError as error:
        raise InputError(f"{name}={quote(value)}: {error.errors()[0]['msg']}.") from None
