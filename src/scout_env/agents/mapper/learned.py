"""`--agent learned`: the mapper, with a trained policy in place of its hand-made planner."""

from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from scout_env.agents.mapper.agent import Mapper
from scout_env.errors import InputError, MissingDataError
from scout_env.mapping.detections import Detector
from scout_env.mapping.features import feature_spaces, features
from scout_env.mapping.onnx_files import checksum_name, open_session
from scout_env.mapping.orbit import ACTION_SIZE, FIRST_FOCUS, fly, latest_yaw_deg
from scout_env.mapping.planning import Progress
from scout_env.mapping.view import View
from scout_env.task.camera import camera_pose, heading_deg

SHIPPED = Path(__file__).with_name("policy.onnx")


class LearnedMapper(Mapper):
    """A mapper whose views come from a policy that was trained on `SpatialScoutViews-v0`.

    Args:
        weights: The ONNX file that `examples/train_views.py` wrote, or its folder. The default is
            the policy that ships with the package.
        detector: The detector, as for `Mapper`.
        skip_unknown: As for `Mapper`.
        device: Where the detector runs, as for `Mapper`.

    Raises:
        InputError: If the file is no such policy.
    """

    _least_views_a_turn = 1  # The policy learnt to see each frame before it chooses the next.
    _captures_first_turn = False

    def __init__(
        self,
        weights: str | PathLike[str] | None = None,
        detector: Detector | str | PathLike[str] | None = None,
        skip_unknown: bool = False,
        device: str | None = None,
    ) -> None:
        path = Path(weights or SHIPPED).expanduser()
        path = path / SHIPPED.name if path.is_dir() else path
        if not path.is_file():
            raise MissingDataError(f"There is no policy at {path}. Train one with train_views.py.")
        self._policy, name = _load(path.resolve(), path.stat().st_mtime_ns)
        super().__init__(
            detector, planner=lambda: self._views, skip_unknown=skip_unknown, device=device
        )
        self.settings |= {"planner": "learned", "weights": name}

    def reset(self, obs: dict[str, Any], info: dict[str, Any]) -> None:
        """Starts an episode from what the env's `reset` returned."""
        self._focus, self._max_images = np.array(FIRST_FOCUS), 1 + int(obs["budget"][1])
        super().reset(obs, info)

    def _views(self, progress: Progress, count: int) -> list[View]:
        """Asks the policy for each view. `count` is 1 unless there are fewer turns than images."""
        views, keys = [], [each.name for each in self._policy.get_inputs()]
        for _ in range(count):
            seen = features(progress, self._focus, self._max_images, len(self._ids), keys)
            (actions,) = self._policy.run(["action"], {key: seen[key][None] for key in keys})
            now = self._focus[None], latest_yaw_deg(progress)[None], np.array([progress.radius_m])
            focus, positions, yaws_deg, pitches_deg = fly(actions.astype(float), *now)
            if progress.space:
                positions = progress.space.vantage(positions, focus)
                yaws_deg, pitches_deg = heading_deg(focus - positions)
            views.append(View(positions[0], float(yaws_deg[0]), float(pitches_deg[0])))
            self._focus = focus[0]
            # Until its frame comes, a view counts as one that missed the targets before it. That
            # sends the turn's next view to another side.
            poses = np.concatenate([progress.poses, camera_pose(positions, yaws_deg, pitches_deg)])
            progress = progress._replace(poses=poses)
        return views


@lru_cache(maxsize=2)
def _load(path: Path, changed_ns: int) -> tuple[Any, str]:
    """Returns a policy's session, and a name that changes with its weights."""
    refusal = (
        f"{path} is no policy. One takes any of summary, targets and plan, in the shapes that "
        f"SpatialScoutViews-v0 gives, and returns an action of {ACTION_SIZE} values."
    )
    session = open_session(path, refusal, threads=1)
    spaces = feature_spaces(1)
    for each in session.get_inputs():
        fixed_widths = [size for size in each.shape[-1:] if isinstance(size, int)]
        if each.name not in spaces or fixed_widths not in ([], [spaces[each.name].shape[-1]]):
            raise InputError(refusal)
    if "action" not in [each.name for each in session.get_outputs()]:
        raise InputError(refusal)
    return session, checksum_name(path)
