"""Run folders in the official format, written by hand. The task frame is the world's."""

import json

import numpy as np

FINISH = {"tool": "finish_mapping", "result": {"finished": True}}
TURN = {"turn": 0, "content": ""}


def target(name, centre, size=0.1, group=None):
    group = group or name.rsplit("-", 1)[0]
    return {
        "id": name,
        "category": group,
        "group": group,
        "center_world_m": list(centre),
        "bbox_world_min_m": np.subtract(centre, np.divide(size, 2)).tolist(),
        "bbox_world_max_m": np.add(centre, np.divide(size, 2)).tolist(),
    }


def write_episode(folder, targets, predictions, trace=(TURN, FINISH)):
    folder.mkdir(parents=True)
    frame = {"origin_world_m": [0, 0, 0], "camera_to_world_rotation": np.eye(3).tolist()}
    truth = {"target_radius_m": 20, **frame, "objects": targets}
    listed = [{"id": name, "xyz_m": list(point)} for name, point in predictions.items()]
    (folder / "ground_truth.json").write_text(json.dumps(truth))
    (folder / "predictions.json").write_text(json.dumps({"predictions": listed}))
    (folder / "agent_trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in trace))


def write_scored(folder, iou, **keywords):
    """An episode of one unit cube, with this IoU."""
    off = (1 - iou) / (1 + iou)
    write_episode(folder, [target("cube-0", (2, 0, 0), 1)], {"cube-0": (2 + off, 0, 0)}, **keywords)


def exchange(name, arguments, result):
    """One turn of one call, in the shape of Chat Completions."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [TURN | {"tool_calls": [{"function": function}]}, {"tool": name, "result": result}]


def triangulation(name, point, rms=0.01, caution=None, pixels=((5, 5), (6, 6))):
    seen = [{"frame": "frame_0000.png", "pixel_xy": pixel} for pixel in pixels]
    result = {"id": name, "xyz_m": point, "ray_rms_m": rms, "caution": caution}
    return exchange("triangulate_observations", {"id": name, "observations": seen}, result)


def submission(name, point):
    arguments = {"predictions": [{"id": name, "xyz_m": point}]}
    return exchange("submit_positions", arguments, {"accepted": 1})
