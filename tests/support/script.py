"""One scripted play of the first `rooms` scenes, for every way of reaching the env."""

import json
from functools import cache

import gymnasium as gym

from support.providers import Reply
from support.toys import call, pixel_of

SMALL = {"target_count": 3, "image_size": 48}
SMALL_FLAGS = ["--target-count", 3, "--image-size", 48]
SCENES = [f"rooms_00{number}" for number in range(4)]
TURNS = 5


@cache
def _turns(scene):
    """All but the last turn, and the text by which a request is known to be of this scene."""
    with gym.make("scout_env:SpatialScout-v0", scenes=scene, **SMALL) as env:
        obs, _ = env.reset(seed=0)
        targets = env.unwrapped.privileged.ground_truth()["objects"]
        turns = [
            [call("list_entities"), call("set_camera_position", x=-6, y=0, z=1)],
            [call("capture_image"), call("move_camera", forward=0, right=0.9, up=0)],
            [call("capture_image"), call("fly_away"), call("capture_image")],
        ]
        shots = [r for turn in turns for r in env.step(turn)[4]["results"] if "frame" in r]
    marks = [
        [{"frame": s["frame"], "pixel_xy": pixel_of(target["xyz_m"], s["pose"], 48)} for s in shots]
        for target in targets
    ]
    marks[0][0]["pixel_xy"][1] += 0.5  # So that the score is no round number.
    turns.append(
        [
            call("triangulate_observations", id=target["id"], observations=seen)
            for target, seen in zip(targets, marks, strict=True)
        ]
    )
    return turns, f"within {obs['radius'][0]:.3f} m"


def scripted_turn(scene, number, results):
    """The last turn submits what the tools have answered in `results`, which are dicts."""
    if number < TURNS - 1:
        return _turns(scene)[0][number]
    points = [{key: r[key] for key in ("id", "xyz_m")} for r in results if "ray_rms_m" in r]
    return [call("submit_positions", predictions=points), call("finish_mapping")]


@cache
def true_metrics(scene=SCENES[0]):
    with gym.make("scout_env:SpatialScout-v0", scenes=scene, **SMALL) as env:
        env.reset(seed=0)
        results = []
        for number in range(TURNS):
            info = env.step(scripted_turn(scene, number, results))[4]
            results += info["results"]
    assert 0.2 < info["metrics"]["all_mean_iou"] < 0.999
    return info["metrics"]


def scene_of(request):
    known = [*SCENES, "validation_000"]  # The docs record a data set there.
    return next((s for s in known if _turns(s)[1] in request.texts[0]), SCENES[0])


def play(request):
    """For a mock `Provider`."""
    turn = scripted_turn(scene_of(request), request.turn, map(json.loads, request.results))
    return Reply([(each["name"], each["arguments"]) for each in turn], f"Turn {request.turn}.")


def warm_up():
    """Before a test with a clock or a signal in it."""
    return [true_metrics(scene) for scene in SCENES]
