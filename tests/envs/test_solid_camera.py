"""`camera="solid"`, held to brute force on the stage's triangles."""

import pickle
from contextlib import closing
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from gymnasium.utils.env_checker import data_equivalence
from support.toys import CENTRES, START, call, play, to_task, to_world, toy_scene

import scout_env
from scout_env import TOOLS, ScoutError
from scout_env.records.replay import replay_run
from scout_env.render.raster import RasterRenderer
from scout_env.scenes import Mesh
from scout_env.scenes.homes.suites import fixed_layout
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose, heading_deg
from scout_env.wrappers import Chat, FlatActions, Record

ID = "scout_env:SpatialScout-v0"
SOLID = {"camera": "solid", "image_size": 16}


def staged(*triangles, centres=CENTRES):
    corners = np.reshape(triangles, (-1, 3))
    stage = Mesh(corners, triangles=np.arange(len(corners)).reshape(-1, 3))
    return replace(toy_scene(centres), stage=(stage,))


def wall(a, b):
    """One-sided, with no thickness."""
    (x, y), (u, v) = a, b
    return [[(x, y, 0), (u, v, 0), (u, v, 2.5)], [(x, y, 0), (u, v, 2.5), (x, y, 2.5)]]


# No floor, no ceiling, a sharp corner, and walls that face either way.
WEDGE = wall((-2, -2), (9, 0)) + wall((-2, 2), (9, 0)) + wall((-2, 2), (-2, -2))


def triangles_of(scene):
    return np.concatenate([mesh.vertices[mesh.triangles] for mesh in scene.stage]).astype(float)


def distances(triangles, points):
    pairs = np.tile(triangles, (len(points), 1, 1)), np.repeat(points, len(triangles), axis=0)
    gaps = np.linalg.norm(trimesh.triangles.closest_point(*pairs) - pairs[1], axis=1)
    return gaps.reshape(len(points), -1).min(axis=1)


def crosses(triangles, start, end):
    a, b, c = triangles.swapaxes(0, 1)
    systems = np.stack([b - a, c - a, np.broadcast_to(start - end, a.shape)], axis=-1)
    sound = abs(np.linalg.det(systems)) > 1e-12
    u, v, t = np.linalg.solve(systems[sound], (start - a[sound])[..., None])[..., 0].T
    return ((np.min([u, v, 1 - u - v, t, 1 - t], axis=0)) > -1e-9).any()


def go(envs, world_points):
    """Jumps each camera towards its point. Gives where they end."""
    episodes = envs.unwrapped.episodes
    action = {key: np.zeros(box.shape, box.dtype) for key, box in envs.action_space.items()}
    action["tools"][:] = np.isin(TOOLS, "set_camera_position")
    to_task = np.linalg.inv(episodes.task_to_world)
    action["position"] = (
        np.einsum("nij,nj->ni", to_task[:, :3, :3], world_points) + to_task[:, :3, 3]
    )
    envs.step(action)
    return episodes.position.copy()


def cameras(scenes, count, **arguments):
    arguments |= {"action_mode": "arrays", "max_turns": 10_000, "scenes": scenes}
    return closing(gym.make_vec(ID, count, **SOLID | arguments))


def test_it_stops_where_brute_force_says_and_arrives_otherwise():
    rng = np.random.default_rng(0)
    soup = rng.uniform((-2, -3, 0), (3, 2, 2.5), (60, 1, 3)) + rng.normal(0, 0.35, (60, 3, 3))
    soup[:5, 2] = soup[:5, 1]  # Lines.
    soup = soup[[distances(each[None], np.array([START.position]))[0] > 0.1 for each in soup]]
    scene = staged(*soup.astype(np.float32))
    with cameras(scene, 8) as envs:
        envs.reset(seed=0)
        here, blocked_count = np.tile(START.position, (8, 1)), 0
        for _ in range(10):
            wanted = rng.uniform((-2, -3, 0.3), (3, 2, 2), (8, 3))
            there = go(envs, wanted)
            for start, end, goal, blocked in zip(
                here, there, wanted, envs.unwrapped.episodes.blocked, strict=True
            ):
                assert distances(soup, np.linspace(start, end, 100)).min() > 0.0449
                assert np.linalg.norm(np.cross(end - start, goal - start)) < 1e-9
                if blocked:
                    assert distances(soup, end[None])[0] < 0.0501
                    assert distances(soup, np.linspace(end, goal, 500)).min() < 0.046
                else:
                    np.testing.assert_allclose(end, goal, atol=1e-12)
                blocked_count += blocked
            here = there
    assert 20 < blocked_count < 70


@pytest.mark.parametrize("name", ["wedge", "rooms_003", "rooms_050", "rooms_079"])
def test_no_run_of_moves_and_jumps_gets_through_a_wall(name):
    scene = staged(*WEDGE) if name == "wedge" else find_scene(name).load()
    triangles, rng = triangles_of(scene), np.random.default_rng(1)
    corners = triangles.reshape(-1, 3)
    with cameras(scene if name == "wedge" else name, 6) as envs:
        envs.reset(seed=0)
        episodes = envs.unwrapped.episodes
        envs.action_space.seed(0)
        flown_m, stops_at_walls = 0, 0
        for step in range(60):
            here = episodes.position.copy()
            if step % 3:  # At corners and seams, where a leak would be.
                aim = rng.choice(corners, 6) * (1, 1, 0) + (0, 0, rng.uniform(0, 3)) - here
                go(envs, (here + aim * rng.choice([1e-3, 1, 1.5], (6, 1))).clip(-14, 14))
            else:
                action = envs.action_space.sample()
                action["tools"][:] = np.isin(TOOLS, ["move_camera", "rotate_camera"])
                envs.step(action | {"move": action["move"] / 2})
            for start, end in zip(here, episodes.position, strict=True):
                assert not crosses(triangles, start, end)
                assert -1.2002 < end[2] - scene.start.position[2] < 0.6002
            flown_m += np.linalg.norm(episodes.position - here, axis=1).sum()
            stops_at_walls += (distances(triangles, episodes.position) < 0.0501).sum()
    assert flown_m > 100  # A camera that stood still would cross nothing either.
    assert stops_at_walls > 20


def test_the_result_says_when_it_stops_and_it_can_then_slide_or_leave():
    with gym.make(ID, scenes=staged(*wall((2, -9), (2, 9))), **SOLID) as env:
        env.reset(seed=0)

        def jump(*world):
            result = play(
                env, "set_camera_position", **dict(zip("xyz", to_task(world), strict=True))
            )
            assert ("caution" in result) == result["blocked"]
            return result["blocked"], pytest.approx(to_world(result["xyz_m"]), abs=1e-4)

        assert jump(5, -0.3, 1.45) == (True, (1.95, -0.3, 1.45))
        assert jump(5, -0.3, 1.45) == (True, (1.95, -0.3, 1.45))
        assert jump(1.95, 8, 1.45) == (False, (1.95, 8, 1.45))
        assert jump(0, 8, 1.45) == (False, (0, 8, 1.45))
        assert jump(0, 6, 2.65) == (True, (0, 7, 2.05))
        assert jump(0, 0, 2.05) == (False, (0, 0, 2.05))
        assert play(env, "move_camera", forward=0, right=0, up=0.1)["blocked"]
        assert jump(0, 0, -5) == (True, (0, 0, 0.25))
        assert "outside the scene" in play(env, "set_camera_position", x=99, y=0, z=0)["error"]


def test_a_free_camera_is_told_nothing_of_it():
    with gym.make(ID, scenes=staged(*WEDGE), image_size=16) as env:
        env.reset(seed=0)
        result = play(env, "set_camera_position", x=0, y=9, z=5)
    assert result["xyz_m"] == [0, 9, 5]
    assert "blocked" not in result
    with pytest.raises(ScoutError, match="'free' or 'solid'"):
        gym.make(ID, camera="hard")


@pytest.mark.parametrize("scenery", [False, True])
def test_objects_stop_nothing_so_moving_them_changes_only_the_images(scenery):
    moved = CENTRES | {"mug-0": (1.8, 0.9, 1.1), "mug-1": (2.6, 0.2, 0.6)}
    histories = []
    for centres in CENTRES, moved:
        scene = staged(*WEDGE, centres=centres)
        scene = replace(scene, objects=scene.objects[1:], scenery=scene.objects[:1])
        with gym.make(ID, scenes=scene, scenery=scenery, **SOLID) as env:
            env.reset(seed=0)
            points = [*CENTRES.values(), *moved.values(), (9, 9, 1)]
            turn = [
                call("set_camera_position", **dict(zip("xyz", to_task(p), strict=True)))
                for p in points
            ]
            obs, *rest = env.step(turn)
            histories.append((obs | {"rgb": None}, rest))
    assert data_equivalence(*histories, exact=True)
    assert {result["blocked"] for result in rest[-1]["results"]} == {False, True}


def test_each_slot_meets_its_own_stage_as_scenes_come_and_go():
    walls_m = 1 + np.arange(12) / 2
    scenes = [
        replace(staged(*wall((x, -9), (x, 9)) * (1 + n)), name=f"wall {n}")
        for n, x in enumerate(walls_m)
    ]
    rng = np.random.default_rng(0)
    with cameras(scenes, 3) as envs:
        for _ in range(12):
            chosen = rng.integers(12, size=3)
            envs.reset(options={"scene": [scenes[n] for n in chosen]})
            for each in envs, pickle.loads(pickle.dumps(envs)):
                ends = go(each, np.tile((12, -0.3, 1.45), (3, 1)))
                np.testing.assert_allclose(ends[:, 0], walls_m[chosen] - 0.05, atol=1e-4)


def test_the_prompt_and_the_tools_say_so():
    texts = {}
    for camera in "free", "solid":
        with Chat(gym.make(ID, camera=camera, image_size=16)) as env:
            messages, _ = env.reset(seed=0)
            texts[camera] = str(messages) + str(env.tools)
    assert texts["free"].count("passes through walls") == 2
    assert "stops short" not in texts["free"]
    assert texts["solid"].count("stops short") == 3
    assert "passes through walls" not in texts["solid"]


def test_flat_actions_move_on_at_the_limit_of_height_and_their_record_replays(tmp_path):
    base = gym.make(ID, scenes="rooms_003", action_mode="arrays", max_turns=12, **SOLID)
    with FlatActions(Record(base, tmp_path)) as env:
        env.reset(seed=0)
        action, places = np.zeros(env.action_space.shape, np.float32), []
        action[[0, 2]] = 0.5, 0.8
        for _ in range(12):
            assert env.step(action)[0]["tool_status"].max() == 1
            places.append(env.unwrapped.episodes.position[0].copy())
    assert np.linalg.norm(places[2] - places[1]) > 0.4
    np.testing.assert_allclose(places[-1], places[-2])
    assert '"blocked": true' in next(tmp_path.glob("*/turns.jsonl")).read_text()
    assert list(dict(replay_run(tmp_path, None)).values()) == [None]
    assert scout_env.score_run(tmp_path).variants == ["camera=solid"]


def test_every_target_of_rooms_shows_from_a_place_that_it_can_reach():
    rng = np.random.default_rng(0)
    with cameras("rooms", 1) as envs, closing(RasterRenderer(48, 48, threads=1)) as renderer:
        for number, name in enumerate(scout_env.scene_names("rooms")):
            envs.reset(options={"scene": name})
            scene = find_scene(name).load()
            renderer.load(0, scene)
            unseen = set(range(len(scene.objects)))
            for room in _tour(envs, fixed_layout(number).rooms):
                unseen -= _shown_in(room, envs, renderer, scene, unseen, rng)
            assert not unseen, (name, [scene.objects[each].id for each in unseen])


def _tour(envs, rooms, came_from=None):
    """Goes into each room in turn, through the doorways."""

    def room_at(x, y):
        return next(r for r in rooms if r.west < x < r.east and r.south < y < r.north)

    def walk(*spots):
        for x, y, _ in spots:
            np.testing.assert_allclose(go(envs, [(x, y, 1.45)])[0], (x, y, 1.45), atol=1e-9)

    room = room_at(*envs.unwrapped.episodes.position[0, :2])
    yield room
    for door in (each for each in room.openings if each.kind == "doorway"):
        near, far = (room.walls[door.wall].middle.shifted(door.offset, d) for d in (-0.4, 0.5))
        if room_at(*far[:2]) != came_from:
            walk(room.middle, near, far)
            yield from _tour(envs, rooms, room)
            walk(room_at(*far[:2]).middle, far, near)


def _shown_in(room, envs, renderer, scene, unseen, rng):
    least, most = (
        (room.west + 0.15, room.south + 0.15, 0.3),
        (room.east - 0.15, room.north - 0.15, 2),
    )
    shown, centres = set(), scene.truth.centres
    for target in unseen:
        x, y, _ = centres[target]
        for _ in range(40 if room.west < x < room.east and room.south < y < room.north else 0):
            if target in shown:
                break
            (place,) = go(envs, [(centres[target] + rng.normal(0, 0.6, 3)).clip(least, most)])
            pose = camera_pose(place, *heading_deg(centres[target] - place))
            shown |= set(renderer.labels(np.array([0]), pose[None]).instance_ids.ravel().tolist())
    return shown
