"""The one door to what an agent must not know. A result that used it is no benchmark score."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from scout_env.arrays import Floats, Ints
from scout_env.envs.batch import Batch
from scout_env.errors import InputError
from scout_env.render.protocol import Labels
from scout_env.scenes.scene import Scene
from scout_env.task.camera import invert, transform
from scout_env.task.parsing import quote
from scout_env.task.tools import frame_index


class Privileged:
    """`env.unwrapped.privileged`. A `frame` is a captured frame's name or number, or the latest."""

    def __init__(self, batch: Batch, row: int = 0) -> None:
        self._batch, self._row = batch, row

    def ground_truth(self) -> dict[str, Any]:
        """The content of the episode's `ground_truth.json`."""
        self._require_reset()
        return ground_truth_document(self._batch.scenes[self._row])

    def predictions(self) -> dict[str, Any]:
        """The content of the episode's `predictions.json`: the map as it stands."""
        self._require_reset()
        scene, episodes = self._batch.scenes[self._row], self._batch.episodes
        predictions = [
            {
                "id": scene.truth.ids[target],
                "category": scene.truth.categories[target],
                "xyz_m": episodes.submitted[self._row, target].tolist(),
            }
            for target in np.flatnonzero(episodes.submitted_mask[self._row])
        ]
        return {"scene": scene.config_file or scene.name, "predictions": predictions}

    def metrics(self) -> dict[str, float]:
        """The eight metrics of the map as it stands."""
        self._require_reset()
        return self._batch.metrics(self._row)

    def instance_ids(self, frame: str | int | None = None) -> Ints:
        """For each pixel of the frame, its target's index in the inventory, or -1."""
        return np.asarray(self._labels(frame).instance_ids[0])

    def depth(self, frame: str | int | None = None) -> Floats:
        """For each pixel of the frame, metres along the camera's forward axis; 0 for the void."""
        return np.asarray(self._labels(frame).depth_m[0])

    def _labels(self, frame: str | int | None) -> Labels:
        self._require_reset()
        latest = int(self._batch.episodes.frame_count[self._row]) - 1
        index = latest if frame is None else frame_index(frame) if isinstance(frame, str) else frame
        if index is None or index not in range(latest + 1):
            raise InputError(f"There is no frame {quote(frame)}. The latest is number {latest}.")
        rows = np.array([self._row])
        poses = self._batch.camera_to_world(rows, np.array([index], int))
        return self._batch.renderer.labels(rows, poses)

    def _require_reset(self) -> None:
        if self._row not in self._batch.scenes:
            raise ResetNeeded("There is no episode yet. Call reset first.")


def ground_truth_document(scene: Scene) -> dict[str, Any]:
    """`ground_truth.json`, with the official keys."""
    truth = scene.truth
    in_task = transform(invert(truth.task_to_world), truth.centres)
    return {
        "scene": scene.config_file or scene.name,
        "scene_builder": scene.source,
        "target_radius_m": truth.radius_m,
        "target_count": len(truth.ids),
        "loaded_object_count": len(truth.ids) + scene.removed_count,
        "origin_world_m": truth.task_to_world[:3, 3].tolist(),
        "initial_camera_yaw_pitch_deg": [scene.start.yaw_deg, scene.start.pitch_deg],
        "camera_to_world_rotation": truth.task_to_world[:3, :3].tolist(),
        "objects": [
            {
                "id": truth.ids[index],
                "category": truth.categories[index],
                "group": truth.groups[index],
                "xyz_m": in_task[index].tolist(),
                "center_world_m": truth.centres[index].tolist(),
                "bbox_world_min_m": truth.boxes[index, 0].tolist(),
                "bbox_world_max_m": truth.boxes[index, 1].tolist(),
            }
            for index in range(len(truth.ids))
        ],
    }
