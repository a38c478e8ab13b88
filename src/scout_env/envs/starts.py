"""Where each slot's next episode begins: its scene, its targets and its camera."""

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

RESET_OPTIONS = "scene", "state", "target_count", "start"

_COUNT = TypeAdapter(PositiveInt)
_SPOT = TypeAdapter(tuple[FiniteFloat, FiniteFloat, FiniteFloat])


class Start(NamedTuple):
    entry: str | Scene
    """The scene as it was asked for."""
    loaded: Scene
    """With its targets chosen, and its own start."""
    options: dict[str, Any]
    """`target_count` if a reset has given one, and `start` if that is not the scene's own."""
    episodes_before: int = 0
    """That the slot has played since it entered the scene."""
    state: State | None = None

    def scene(self) -> Scene:
        """As it is played. The start decides the task frame and the radius."""
        if "start" not in self.options:
            return self.loaded
        (x, y, yaw_deg), own = self.options["start"], self.loaded.start
        moved = replace(own, position=(x, y, own.position[2]), yaw_deg=yaw_deg)
        return replace(self.loaded, start=moved)


class Starts:
    def __init__(self, config: EnvConfig, slot_count: int) -> None:
        self._config, self.pool = config, config.scene_pool(slot_count)
        self._other_pools: dict[int, ScenePool] = {}

    def after(
        self,
        last: Start | None,
        rng: np.random.Generator,
        seeded: bool,
        scene: object = None,
        state: object = None,
        target_count: object = None,
        start: object = None,
    ) -> Start:
        """The arguments after `seeded` are the reset's options, as the user gave them."""
        if state is not None:
            alone = scene is None and target_count is None and start is None
            return self._restored(state, alone)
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
        scene: object = None,
        state: object = None,
        target_count: object = None,
        **_: object,
    ) -> None:
        """Tells the workers which scene `after` will load when it gets these arguments."""
        if not self.pool.workers or state is not None:
            return
        pool = self._pool_for(_carried_options(last, target_count))
        if last and self._stays(last, seeded, scene):
            pool.expect(slot, None)
        else:
            pool.expect(slot, pool.peek(rng) if scene is None else as_entry(scene))

    def most_targets(self, start: Start) -> int:
        """In its own scene, and in any that may follow it under the same count."""
        return max(len(start.loaded.objects), self._pool_for(start.options).most_targets)

    def _stays(self, last: Start, seeded: bool, scene: object) -> bool:
        """Whether the next episode is in the same scene as the last."""
        limit = self._config.episodes_per_scene or np.inf
        return scene is None and not seeded and last.episodes_before + 1 < limit

    def _restored(self, state: object, alone: bool) -> Start:
        if not isinstance(state, State) or not alone:
            raise InputError(
                f"Give what get_state returned, and no scene or other option, not {quote(state)}."
            )
        if not (pool := self._pool_for(state.options)).knows(state.scene):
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
        if not self._config.random_start:
            raise InputError("The option start needs an env made with random_start=True.")
        if given is None:
            from scout_env.envs.obstacles.starts import draw_start

            # Its own stream, so that a seed draws the same scenes as it does with fixed starts,
            # and each scene's own, so that one seed does not face the same way in all.
            entropy = [int(rng.spawn(1)[0].integers(2**63)), crc32(ascii(scene.name).encode())]
            return draw_start(scene, np.random.default_rng(entropy))
        spot: tuple[float, ...] = _checked("start", given, _SPOT)
        least, most = scene.camera_bounds
        if not all(least[axis] <= spot[axis] <= most[axis] for axis in (0, 1)):
            raise InputError(f"start={quote(given)} is outside the bounds of {scene.name}.")
        return spot


def _carried_options(last: Start | None, target_count: object) -> dict[str, Any]:
    """A target count holds for the episodes that follow, and a start does not."""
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
