"""`Homes`: it gives what was ordered, refuses the rest, and goes wherever a suite does."""

import json
import pickle
import re
from collections import Counter
from dataclasses import replace
from random import Random

import gymnasium as gym
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rooms.probing import corners_of, reachable_floor
from support.command import scout
from support.toys import call, play, to_task

import scout_env
from scout_env import ScoutError
from scout_env.agents.random_agent import RandomAgent
from scout_env.records.replay import replay_run
from scout_env.report.pages.site import write_report
from scout_env.scenes import Homes
from scout_env.scenes.homes.catalog import categories, shape_count, shapes_in
from scout_env.scenes.homes.order import read_name
from scout_env.scenes.homes.suites import build_home, fixed_layout, ordered_layout
from scout_env.scenes.sources import find_scene

ID = "SpatialScout-v0"
KINDS = ["living_room", "kitchen", "bedroom", "office", "bathroom"]
ORDER = Homes(["bedroom", "kitchen", "bedroom"], targets=55, shapes="seen")


def most_targets(rooms):
    """As the refusal tells a user."""
    with pytest.raises(ScoutError) as refusal:
        Homes(rooms, targets=5000)
    return int(re.search(r"Lower targets to (\d+)", str(refusal.value))[1])


def shapes_of(layouts):
    return {(each.category, each.shape) for layout in layouts for each in layout.placements}


@pytest.fixture(scope="module")
def ordered():
    """The fullest homes of each kind of room, and random orders."""
    rng = Random(0)
    orders = [
        Homes([kind] * count, most_targets([kind] * count), shapes)
        for kind in KINDS
        for count, shapes in ((1, "seen"), (1, "unseen"), (8, rng.choice(["seen", "unseen"])))
    ]
    for number in range(48):
        count = number % 8 + 1
        rooms = rng.choice([None, count, count, rng.choices(KINDS, k=count), [KINDS[-1]] * count])
        most = most_targets(rooms)
        targets = rng.choice([None, 1, rng.randint(2, 30), rng.randint(1, most), most])
        orders.append(Homes(rooms, targets, rng.choice(["all", "seen", "unseen"])))
    seeded = [(order, rng.randrange(2**63)) for order in orders]
    return [(order, seed, ordered_layout(order, seed)) for order, seed in seeded]


def test_an_accepted_order_gives_what_it_asked_for(ordered):
    for order, seed, layout in ordered:
        kinds, count = [room.kind for room in layout.rooms], len(layout.placements)
        if isinstance(order.rooms, tuple):
            assert Counter(kinds) == Counter(order.rooms)
        else:
            assert len(kinds) in ([order.rooms] if order.rooms else [1, 2, 3, 4])
        usual = [35, 40] if len(kinds) == 1 else [max(40, 10 * len(kinds))]
        assert count in ([order.targets] if order.targets else usual)
        assert all(shape in shapes_in(name, order.shapes) for name, shape in shapes_of([layout]))
        assert read_name(order.home_name(seed)) == (order, seed)
        assert read_name(replace(order, count=7).name) == (replace(order, count=7), None)


def test_homes_are_closed_and_a_ball_gets_into_every_room(ordered):
    fixed = [fixed_layout(n, suite) for suite in ("validation", "unseen") for n in range(0, 80, 8)]
    for layout in [*(layout for *_, layout in ordered), *fixed]:
        scene = build_home("home", layout._replace(placements=()))
        reached = reachable_floor(corners_of(scene.stage), scene.start.position, radius_m=0.05)
        edges = np.array([room[1:5] for room in layout.rooms])[:, None]
        # A doorway reaches halfway through the wall.
        inside = ((edges[..., :2] - 0.07 < reached) & (reached < edges[..., 2:] + 0.07)).all(-1)
        assert inside.any(axis=0).all(), "it got out"
        areas = np.array([np.prod(room.size) for room in layout.rooms])
        assert (inside.sum(axis=1) * 0.04**2 > 0.75 * areas).all(), "a room is cut off"
        assert np.abs(reached).max() < scene.camera_bounds[1][0]


def test_the_probe_notices_a_missing_wall_and_a_narrow_doorway():
    scene = find_scene("homes_0-kitchen-office").load()
    corners, start = corners_of(scene.stage), scene.start.position
    whole = len(reachable_floor(corners, start, 0.05))
    holed = corners[corners[..., 0].min(axis=1) < corners[..., 0].max() - 0.2]
    assert len(reachable_floor(holed, start, 0.05)) > 1.1 * whole
    assert len(reachable_floor(corners, start, 0.44)) < 0.5 * whole


def test_a_solid_camera_walks_through_every_doorway_of_eight_rooms():
    name, rooms = Homes(8).home_name(3), ordered_layout(Homes(8), 3).rooms
    start = find_scene(name).load().start
    doorways = [
        (room, room.walls[each.wall].middle.shifted(each.offset))
        for room in rooms
        for each in room.openings
        if each.kind == "doorway"
    ]
    assert len(doorways) == 2 * 7
    with gym.make(ID, scenes=name, camera="solid", random_start=True, image_size=16) as env:
        for room, doorway in doorways:
            x, y, _ = room.middle
            env.reset(options={"start": (x, y, 0)})
            here = replace(start, position=(x, y, 1.45), yaw_deg=0)
            for back in (-0.4, 0.5):
                goal = to_task((*doorway.shifted(back=back)[:2], 1.45), here)
                result = play(env, "set_camera_position", **dict(zip("xyz", goal, strict=True)))
                assert result["blocked"] is False


def test_unseen_has_no_shape_and_every_category_of_the_seen_homes():
    seen = shapes_of(ordered_layout(Homes(shapes="seen"), seed) for seed in range(150))
    unseen = shapes_of(fixed_layout(index, "unseen") for index in range(80))
    assert not seen & unseen
    assert {name for name, _ in unseen} <= {name for name, _ in seen}
    assert len(unseen) > 95
    for name in categories():
        splits = shapes_in(name, "seen"), shapes_in(name, "unseen")
        assert all(splits)
        assert sorted(sum(splits, ())) == list(range(shape_count(name)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"rooms": "bathroom", "targets": 500}, "1 bathroom. Lower targets to 35 or fewer, or"),
        ({"rooms": ["bathroom"], "targets": 36}, "Lower targets to 35"),
        ({"rooms": 8, "targets": 10**400}, r"8 rooms. Lower targets to \d+ or fewer\.$"),
        ({"targets": 200}, "up to 4 rooms. Lower targets"),
        ({"rooms": 9}, "rooms is 9. Lower it to 8"),
        ({"rooms": ["office"] * 9}, "rooms is 9. Lower it to 8"),
        ({"rooms": []}, "at least 1"),
        ({"rooms": True}, "whole number"),
        ({"rooms": ["garage"]}, "garage.*living_room, kitchen"),
        ({"rooms": [["kitchen"]]}, "no kind of room"),
        ({"targets": 0}, "at least 1"),
        ({"targets": 2.5}, "whole number"),
        ({"shapes": "new"}, '"seen" or "unseen"'),
        ({"count": 10**9}, "Lower it to 100,000"),
    ],
)
def test_a_wrong_order_is_refused_at_once(arguments, words):
    with pytest.raises(ScoutError, match=words):
        Homes(**arguments)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("homes-bathroom-500targets", "Lower targets to 35"),
        ("homes-garage", "garage.* is no part"),
        ("homes-", "is no part"),
        ("homes-seen-unseen", "gives shapes twice"),
        ("homes-3rooms-kitchen", "number of rooms or each one's kind"),
        ("homes_4-first3", "leave out first3"),
        ("homes-plan.json", "homes-plan.json"),
    ],
)
def test_a_wrong_name_is_refused_when_the_env_is_made(name, words):
    with pytest.raises(ScoutError, match=words):
        gym.make(ID, scenes=name)


def test_an_order_has_one_name_and_a_count_makes_it_a_suite():
    assert ORDER.name == "homes-kitchen-2bedrooms-55targets-seen"
    assert read_name("homes-seen-bedroom-55targets-kitchen-bedroom")[0] == ORDER
    assert Homes(np.int64(3), count=np.int8(2)).name == "homes-3rooms-first2"
    assert scout_env.scene_names(Homes(3, count=2)) == ["homes_0-3rooms", "homes_1-3rooms"]
    with pytest.raises(ScoutError, match="with a count"):
        scout_env.scene_names(ORDER)


def test_a_home_comes_back_by_name_state_and_pickle():
    look = [call("set_camera_position", x=0.3, y=0.1, z=0), call("capture_image")]
    with (
        gym.make(ID, scenes=ORDER, image_size=32) as env,
        gym.make(ID, image_size=32, max_targets=55) as stranger,
    ):
        names = [env.reset(seed=seed)[1]["scene"] for seed in (1, None, 2, 1)]
        assert len(set(names)) == 3
        assert len(env.unwrapped.privileged.ground_truth()["objects"]) == 55
        frame, state = env.step(look)[0]["rgb"], env.unwrapped.get_state()
        assert_array_equal(stranger.unwrapped.set_state(state)[0]["rgb"], frame)
        stranger.reset(options={"scene": names[0]})
        assert_array_equal(stranger.step(look)[0]["rgb"], frame)
        with pickle.loads(pickle.dumps(env)) as copy:
            assert copy.reset()[1]["scene"] == env.reset()[1]["scene"] == names[1]
        with pytest.raises(ScoutError, match="One scene is needed here, such as homes_0-kitchen"):
            env.reset(options={"scene": ORDER})


def test_vector_envs_draw_from_lists_here_and_in_other_processes():
    arguments = {"scenes": [Homes(6), Homes("office", 5, count=1)], "image_size": 16}
    played = []
    for mode, more in (("vector_entry_point", {}), ("async", {"context": "spawn"})):
        envs = gym.make_vec(f"scout_env:{ID}", 2, mode, more, **arguments)
        played.append([envs.reset(seed=seed) for seed in (0, 2)])
        envs.close()
    for (obs, info), (other_obs, other_info) in zip(*played, strict=True):
        assert list(info["scene"]) == list(other_info["scene"])
        assert_array_equal(obs["rgb"], other_obs["rgb"])
    orders = {name.partition("-")[2] for _, info in played[0] for name in info["scene"]}
    assert orders == {"6rooms", "office-5targets"}


def test_a_run_is_resumed_replayed_and_reported(tmp_path):
    out = tmp_path / "run"
    options = {"image_size": 16, "max_turns": 3, "out": out}
    with pytest.raises(ScoutError, match="limit, or give Homes a count"):
        scout_env.evaluate(RandomAgent, scenes=ORDER, **options)
    scout_env.evaluate(RandomAgent, scenes=[ORDER, Homes(5)], limit=1, **options)
    scores = scout_env.evaluate(RandomAgent, scenes=[ORDER, Homes(5)], limit=3, **options)
    assert list(scores.episodes) == [ORDER.home_name(0), "homes_0-5rooms", ORDER.home_name(1)]
    assert [why for _, why in replay_run(out, None)] == [None] * 3
    assert not write_report([out], tmp_path / "report", most_pages=1).problems
    assert "made in Python" not in next(tmp_path.glob("report/*/*.html")).read_text("utf-8")
    with pytest.raises(ScoutError, match="holds another run"):
        scout_env.evaluate(RandomAgent, scenes=replace(ORDER, count=1), **options)


def test_the_commands_take_an_order(tmp_path):
    order = "homes-kitchen-office-12targets-first2"
    names = ["homes_0-kitchen-office-12targets", "homes_1-kitchen-office-12targets"]
    listed = [line.split()[:4] for line in scout("scenes", "list", order).stdout.splitlines()]
    assert listed[1:] == [[name, "12", "kitchen,", "office"] for name in names]
    assert scout("scenes", "show", order, cwd=tmp_path).stdout.split() == [
        "Wrote",
        f"{names[0]}-preview.png",
    ]
    small = "--image-size", 16, "--max-turns", 2, "--out", tmp_path / "run"
    assert scout("run", "--agent", "random", "--scenes", order, *small).returncode == 0
    assert list(json.loads((tmp_path / "run/run.json").read_text())["episodes"]) == names
