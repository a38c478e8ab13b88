"""An episode's `ground_truth.json` and `predictions.json`, with the official keys."""

from typing import Any

import numpy as np

from scout_env.arrays import Bools, Floats
from scout_env.scenes.scene import Scene
from scout_env.task.camera import invert, transform


def ground_truth_document(scene: Scene) -> dict[str, Any]:
    """Returns the content of a scene's `ground_truth.json`, with lengths in metres."""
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


def predictions_document(scene: Scene, points: Floats, submitted: Bools) -> dict[str, Any]:
    """Returns the content of an episode's `predictions.json`.

    Args:
        scene: The scene that was played.
        points: A task-frame point for each target, in metres, (T, 3).
        submitted: Which targets have a prediction, (T,).
    """
    truth = scene.truth
    predictions = [
        {"id": truth.ids[at], "category": truth.categories[at], "xyz_m": points[at].tolist()}
        for at in np.flatnonzero(submitted)
    ]
    return {"scene": scene.config_file or scene.name, "predictions": predictions}
