import itertools

import numpy as np
import pytest
from support.toys import CENTRES, call, to_task, toy_scene

from scout_env import wrappers


def submit(points):
    predictions = [{"id": name, "xyz_m": list(map(float, xyz))} for name, xyz in points.items()]
    return call("submit_positions", predictions=predictions)


def closeness_by_brute_force(privileged):
    targets = privileged.ground_truth()["objects"]
    group_of = {target["id"]: target["group"] for target in targets}
    predictions = privileged.predictions()["predictions"]
    matchings = (
        [np.linalg.norm(np.subtract(p["xyz_m"], t["xyz_m"])) for p, t in pairs]
        for chosen in itertools.permutations(targets, len(predictions))
        for pairs in [list(zip(predictions, chosen, strict=True))]
        if all(group_of[p["id"]] == t["group"] for p, t in pairs)
    )
    return sum(0.5 ** (error / 0.2) for error in min(matchings, key=sum)) / len(targets)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("measure", ["iou", "distance"])
def test_the_rewards_so_far_sum_to_the_maps_value(make, measure, dense, seed):
    env = wrappers.TrainingReward(make(action_mode="calls"), measure=measure, dense=dense)
    env.reset(seed=seed)
    privileged, rng, total = env.unwrapped.privileged, np.random.default_rng(seed), 0
    targets = privileged.ground_truth()["objects"]
    for _ in range(5):
        ids = rng.choice(targets, 3)
        places = [rng.choice([b for b in targets if b["group"] == a["group"]]) for a in ids]
        places[0] = rng.choice(targets)  # Perhaps of another group.
        points = {a["id"]: rng.normal(b["xyz_m"], 0.1) for a, b in zip(ids, places, strict=True)}
        _, reward, ended, _, info = env.step(submit(points))
        total += reward
        iou = privileged.metrics()["all_mean_iou"]
        value = iou if measure == "iou" else closeness_by_brute_force(privileged)
        assert total == pytest.approx(value if dense or ended else 0, abs=1e-5)
    assert total > 0
    assert info["metrics"] == privileged.metrics()


@pytest.mark.parametrize(
    ("dense", "last_turn", "expected"),
    [
        (False, [call("finish_mapping")], [0, 1 / 3]),
        (False, [], [0, 0]),
        (True, [call("finish_mapping")], [1 / 3, 0]),
        (True, [], [1 / 3, -1 / 3]),
    ],
)
def test_an_unfinished_episode_is_worth_nothing(make, dense, last_turn, expected):
    env = make(toy_scene(), action_mode="calls")
    env = wrappers.TrainingReward(env, dense=dense, require_finish=True)
    env.reset(seed=0)
    env.step(submit({"sofa-0": to_task(CENTRES["sofa-0"])}))
    env.reset()  # What an abandoned episode was paid is forgotten.
    steps = [env.step(submit({"mug-0": to_task(CENTRES["mug-1"])})), env.step(last_turn)]
    assert [step[1] for step in steps] == pytest.approx(expected, abs=1e-5)
    assert steps[-1][4]["metrics"]["all_mean_iou"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("measure", ["iou", "distance"])
def test_an_empty_map_is_worth_nothing(make, measure):
    env = wrappers.TrainingReward(make(action_mode="calls"), measure=measure, dense=True)
    env.reset(seed=0)
    assert [env.step(turn)[1] for turn in ([call("get_camera_pose")], [])] == [0, 0]
