"""One target, from first frame to score, with nothing but the tools.

python examples/quick_start.py
"""

import gymnasium as gym
import numpy as np

import scout_env  # noqa: F401  Registers the env.

env = gym.make("SpatialScout-v0", scenes="rooms_009")
obs, info = env.reset(seed=0)
inventory = info["inventory"]
print(f"{info['scene']}: find {len(inventory)} objects within {obs['radius'][0]:.1f} m")

# Depth needs a second view from another place. A step is one turn: any number of calls.
obs, *_, info = env.step(
    [
        {"name": "move_camera", "arguments": {"forward": 0, "right": 0.8, "up": 0.3}},
        {"name": "rotate_camera", "arguments": {"yaw_deg": 15, "pitch_deg": -5}},
        {"name": "capture_image"},
    ]
)
frames = ["frame_0000.png", info["frames"][0]["name"]]

# Here your model would look at the frames and point. This stand-in peeks at the true masks, and
# picks the target that shows best in both without touching an edge.
masks = np.array([env.unwrapped.privileged.instance_ids(frame) for frame in frames])
at_edge = {*masks[:, [0, -1]].ravel(), *masks[:, :, [0, -1]].ravel()}
whole = [index for index in range(len(inventory)) if index not in at_edge]
target = max(whole, key=lambda index: (masks == index).sum(axis=(1, 2)).min())
pixels = [np.argwhere(mask == target).mean(axis=0)[::-1] + 0.5 for mask in masks]

target_id = inventory[target]["id"]
marks = [{"frame": frame, "pixel_xy": xy} for frame, xy in zip(frames, pixels, strict=True)]
*_, info = env.step(
    {"name": "triangulate_observations", "arguments": {"id": target_id, "observations": marks}}
)
point = info["results"][0]["xyz_m"]
print(f"{target_id} is at {point}")

predictions = [{"id": target_id, "xyz_m": point}]
obs, reward, terminated, truncated, info = env.step(
    [
        {"name": "submit_positions", "arguments": {"predictions": predictions}},
        {"name": "finish_mapping"},
    ]
)
print(f"Its IoU: {info['metrics']['submitted_mean_iou']:.2f}. Reward, over all: {reward:.3f}")
env.close()
