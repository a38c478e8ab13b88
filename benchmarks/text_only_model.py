"""Scores a scripted model that reads only text, through the real model client, for docs/tools.md.

python benchmarks/text_only_model.py OUT [--scenes validation] [--limit 40]

The model is a Chat Completions server on loopback. It flies over the home and calls
`detect_objects`, triangulates the detections whose rays meet, and submits the points.
"""

import argparse
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations

import numpy as np

import scout_env
from scout_env.extra_tools import detect_objects, draw_map, match_pixel
from scout_env.task.camera import camera_pose, intrinsic_matrix, invert, project, transform

VIEWS, TURN_DEG, PITCH_DEG, NEAR_PX = 36, 97, -45, 5
INTRINSICS = intrinsic_matrix(384)


def views(briefing):
    """Returns the start's pitch, and the task-frame pose of each view."""
    radius_m = float(re.search(r"within ([\d.]+) m", briefing)[1])
    start_deg = float(re.search(r"pitch is (\S+) degrees", briefing)[1])
    poses = camera_pose(np.zeros(3), TURN_DEG * np.arange(1, VIEWS + 1), PITCH_DEG)
    # The points that it looks at lie on a sunflower's spiral, which fills a disc evenly.
    spiral = 0.7 * radius_m * np.sqrt(np.arange(VIEWS) / VIEWS) * np.exp(2.4j * np.arange(VIEWS))
    aims = np.stack([spiral.real + 0.15 * radius_m, spiral.imag, np.full(VIEWS, -0.9)], axis=1)
    poses[:, :3, 3] = aims - min(1.2 * radius_m, 5) * poses[:, :3, 0]
    return start_deg, invert(camera_pose(np.zeros(3), 0, start_deg)) @ poses


def look(briefing):
    start_deg, poses = views(briefing)
    yield "rotate_camera", {"yaw_deg": 0, "pitch_deg": PITCH_DEG - start_deg}
    for pose in poses:
        yield "rotate_camera", {"yaw_deg": TURN_DEG, "pitch_deg": 0}
        yield "set_camera_position", dict(zip("xyz", pose[:3, 3], strict=True))
        yield from (("capture_image", {}), ("detect_objects", {}))


def largest_meeting(marks, poses):
    """Returns the most marks that agree on one point, by trying the point of each pair."""
    cameras = poses[[int(mark["frame"][1:]) - 1 for mark in marks]]
    pixels = np.array([mark["pixel_xy"] for mark in marks])
    ahead = np.insert((INTRINSICS[:2, 2] - pixels) / INTRINSICS[0, 0], 0, 1, axis=1)
    origins, best = cameras[:, :3, 3], []
    rays = transform(cameras, ahead) - origins
    for a, b in combinations(range(len(marks)), 2):
        if marks[a]["frame"] != marks[b]["frame"]:
            along = np.linalg.lstsq(np.stack([rays[a], -rays[b]], 1), origins[b] - origins[a])[0]
            point = (origins[[a, b]] + along[:, None] * rays[[a, b]]).mean(axis=0)
            seen, depths = project(cameras, INTRINSICS, point)
            near = (np.linalg.norm(seen - pixels, axis=1) < NEAR_PX) & (depths > 0)
            best = max(best, [marks[at] for at in near.nonzero()[0]], key=len)
    return best


def pair(briefing, results):
    marks = defaultdict(list)
    for found in (json.loads(text) for text in results if '"objects"' in text):
        for each in found["objects"]:
            marks[each["category"]].append({"frame": found["frame"], "pixel_xy": each["pixel_xy"]})
    poses = views(briefing)[1]
    for name, category in re.findall(r"((\w+)-\d+)", briefing):
        left = marks[category]
        if len(left) > 1 and len(meeting := largest_meeting(left, poses)) > 1:
            marks[category] = [mark for mark in left if mark not in meeting]
            yield "triangulate_observations", {"id": name, "observations": meeting}


def submit(calls, results):
    ids = [json.loads(call["function"]["arguments"])["id"] for call in calls]
    points = [
        {"id": name, "xyz_m": json.loads(text.split()[0])}
        for name, text in zip(ids, results, strict=True)
        if text.startswith("[")
    ]
    return [("submit_positions", {"predictions": points}), ("finish_mapping", {})]


def reply_to(messages):
    briefing = " ".join(part.get("text", "") for part in messages[1]["content"])
    replies = [at for at, message in enumerate(messages) if message["role"] == "assistant"]
    if not replies:
        return list(look(briefing))
    results = [each["content"] for each in messages[replies[-1] :] if each["role"] == "tool"]
    if len(replies) == 1:
        return list(pair(briefing, results)) or [("finish_mapping", {})]
    return submit(messages[replies[-1]]["tool_calls"], results)


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        messages = json.loads(request)["messages"]
        calls = [
            {"id": f"call_{len(messages)}_{at}", "type": "function"}
            | {"function": {"name": name, "arguments": json.dumps(arguments)}}
            for at, (name, arguments) in enumerate(reply_to(messages))
        ]
        message = {"role": "assistant", "content": None, "tool_calls": calls}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
        labels = {"id": "0", "object": "chat.completion", "created": 1, "model": "script"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(labels | {"choices": [choice]}).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("--scenes", default="validation")
    parser.add_argument("--limit", type=int, default=40)
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        scores = scout_env.evaluate(
            scout_env.VLM("openai-chat:script", base_url=address, compact=True, keep_images=1),
            extra_tools=[detect_objects, match_pixel, draw_map],
            **vars(parser.parse_args()),
        )
    print(f"{scores.all_episodes.macro['all_mean_iou']:.1%} in {len(scores.episodes)} homes")
