"""`--agent random`, which shows what guessing scores."""

import zlib
from typing import Any

import numpy as np

from scout_env.agents.calls import call, submit_and_finish
from scout_env.agents.protocol import episode_rng
from scout_env.task.tools import Call

_LOOKS = 10


class RandomAgent:
    """An agent that wanders for a few turns, and then guesses a random point for each target.

    Args:
        seed: A seed that is combined with the episode's seed and the scene's name.
    """

    action_mode = "calls"
    needed_tools = (
        "move_camera",
        "rotate_camera",
        "capture_image",
        "submit_positions",
        "finish_mapping",
    )

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        scene = zlib.crc32(info["scene"].encode())
        self._rng = episode_rng(info, self._seed, scene)
        self._ids = [entity["id"] for entity in info["inventory"]]

    def act(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Call]:
        """Returns a random move and a capture or, in the last turn, the guesses."""
        turns_left, images_left = obs["budget"]
        if turns_left == 1 or images_left == 0 or obs["frame_index"][0] == _LOOKS:
            return submit_and_finish({each: self._guess(obs["radius"][0]) for each in self._ids})
        forward, right = self._rng.uniform(-0.5, 0.5, 2).tolist()
        return [
            call("move_camera", forward=forward, right=right, up=0.0),
            call("rotate_camera", yaw_deg=self._rng.uniform(-180, 180), pitch_deg=0.0),
            call("capture_image"),
        ]

    def _guess(self, radius_m: float) -> list[float]:
        """Draws a point uniformly from the ball of that radius."""
        direction = self._rng.normal(size=3)
        point = direction / np.linalg.norm(direction) * radius_m * np.cbrt(self._rng.random())
        return list(map(float, point))
