"""The mapper in real episodes, with the shipped detector and with one that knows the truth."""

import pickle
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from support.command import scout
from support.extras import needs
from support.playing import play_out
from support.toys import toy_scene

import scout_env
from scout_env import ScoutError
from scout_env.agents.mapper import (
    Detections,
    Estimate,
    GainPlanner,
    Mapper,
    UnknownCategoriesError,
    View,
    join,
    load_detector,
)
from scout_env.errors import ScoutWarning
from scout_env.mapping.detectors.loading import SHIPPED
from scout_env.scenes import Homes
from scout_env.wrappers import TransformFrames

HOME = Homes(rooms=["office"], targets=12, count=1)
LOST = Estimate(np.array([0, np.nan, 0]), np.eye(3), np.ones(3), np.arange(0))


def true_centres(env):
    """A detector that finds the frame among the env's, and reads where each centre falls in it."""
    frames = iter(range(1000))

    def detect(image, categories):
        privileged, frame = env.unwrapped.privileged, next(frames)
        truth, ids = privileged.batched.targets(), privileged.instance_ids(frame)
        to_world = truth.task_to_world[0] @ env.unwrapped.episodes.frame_poses[0, frame]
        ahead, left, up = ((truth.centres[0] - to_world[:3, 3]) @ to_world[:3, :3]).T
        shown = [target for target in np.unique(ids[ids >= 0]) if ahead[target] > 0.1]
        px_per_m = len(image) / 2 / np.tan(0.5) / ahead[shown]
        pixels = len(image) / 2 - px_per_m[:, None] * np.column_stack([left, up])[shown]
        objects = privileged.ground_truth()["objects"]
        scores = [[objects[t]["category"] == word for word in categories] for t in shown]
        sides_m = np.sqrt((np.diff(truth.boxes[0, shown], axis=1) ** 2).mean(axis=(1, 2)))
        return Detections(pixels, scores, px_per_m * sides_m)

    return detect


def nothing(image, categories):
    return Detections([], [], [])


def nothing_but(_, image, categories):
    return nothing(image, categories)


def iou_of(mapper, env):
    info, results = play_out(mapper, env)
    assert info["finished"]
    assert not [result for result in results if "error" in result]
    return info["metrics"]["all_mean_iou"]


@pytest.mark.parametrize("camera", ["free", "solid"])
@pytest.mark.parametrize("protocol", ["standard", "reference"])
def test_true_marks_give_the_true_map(protocol, camera):
    arguments = {"protocol": protocol, "camera": camera, "max_images": 30, "random_start": True}
    with gym.make("SpatialScout-v0", scenes=HOME, **arguments) as env:
        assert iou_of(Mapper(true_centres(env)), env) > 0.8  # Look-alikes may swap their boxes.
        truth = env.unwrapped.privileged.ground_truth()["objects"]
        submitted = env.unwrapped.privileged.predictions()["predictions"]
    for target in truth:
        alike = [each for each in submitted if each["id"].startswith(f"{target['category']}-")]
        apart_m = np.linalg.norm([np.subtract(e["xyz_m"], target["xyz_m"]) for e in alike], axis=1)
        assert apart_m.min() < 0.001


class Anonymous(gym.Wrapper):
    """It tells no scene's name, and a radius that is in no table."""

    def reset(self, **arguments):
        obs, info = self.env.reset(**arguments)
        return obs | {"radius": obs["radius"] * 1.013}, {"inventory": info["inventory"]}

    def step(self, action):
        obs, *rest, info = self.env.step(action)
        kept = {key: info[key] for key in {"results", "frames", "metrics", "finished"} & set(info)}
        return obs | {"radius": obs["radius"] * 1.013}, *rest, kept


@pytest.mark.parametrize(
    "arguments",
    [{}, {"random_start": True, "camera": "solid", "protocol": "reference"}],
    ids=["default", "variant"],
)
def test_the_shipped_detector_maps_a_home_from_pixels_alone(arguments, monkeypatch):
    def forbidden(*_):
        raise AssertionError("the mapper asked for the truth")

    with gym.make("SpatialScout-v0", scenes=HOME, max_images=30, **arguments) as env:
        privileged = env.unwrapped.privileged.batched
        monkeypatch.setattr(type(env.unwrapped), "privileged", property(forbidden), raising=False)
        assert iou_of(Mapper(), Anonymous(env)) > 0.55
        assert not privileged.used.any()


def test_black_frames_score_nothing():
    with gym.make("SpatialScout-v0", scenes=HOME, max_images=20) as env:
        assert iou_of(Mapper(), TransformFrames(env, lambda image, _: 0 * image)) < 0.01


@pytest.mark.parametrize("camera", ["free", "solid"])
@pytest.mark.parametrize(("turns", "images"), [(1, 100), (2, 1), (3, 2), (5, 20), (100, 1)])
def test_it_finishes_within_any_budget(turns, images, camera):
    budget = {"max_turns": turns, "max_images": images, "camera": camera}
    with gym.make("SpatialScout-v0", scenes=HOME, image_size=48, **budget) as env:
        assert iou_of(Mapper(true_centres(env)), env) > 0
        assert iou_of(Mapper(nothing), env) == 0


@pytest.fixture
def workshop():
    scene = toy_scene({"lathe-0": (3.5, 1.4, 0.4), "mug-0": (2.5, 0.6, 0.9)})
    with gym.make("SpatialScout-v0", scenes=scene, image_size=96, max_images=9) as env:
        yield env


def wrapping_ours(image, categories):
    return Detections(*load_detector()(image, categories)[:3])


@pytest.mark.parametrize("detector", [None, wrapping_ours])
def test_an_unknown_category_is_refused_before_a_turn(workshop, detector):
    ways_out = "does not know lathe,.*open-mapper.*train-detector.*skip_unknown"
    with pytest.raises(ScoutError, match=ways_out) as refusal:
        Mapper(detector).reset(*workshop.reset(seed=0))
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_skipping_unknown_categories_maps_the_rest_and_leaves_a_doubt(workshop):
    def mugs_only():
        detect = true_centres(workshop)

        def detector(image, categories):
            if "lathe" in categories:
                raise UnknownCategoriesError(["lathe"])
            return detect(image, categories)._replace(usual_sizes_m=[0.3])

        return detector

    assert iou_of(Mapper(mugs_only(), skip_unknown=True), workshop) == pytest.approx(0.5, abs=0.01)
    mapper = Mapper(skip_unknown=True)
    mapper.reset(*workshop.reset(seed=0))
    (doubt,) = mapper.doubts
    assert "does not know lathe, so it could not find 1 of the 2 targets" in doubt
    with gym.make("SpatialScout-v0", scenes=toy_scene(), image_size=96) as known:
        mapper.reset(*known.reset(seed=0))
    assert mapper.doubts == []
    assert mapper.settings == Mapper().settings | {"skip_unknown": True}
    assert list(Mapper().settings) == ["detector", "joiner", "planner"]


def test_it_may_skip_every_category():
    scene = toy_scene({"lathe-0": (3.5, 1.4, 0.4)})
    with gym.make("SpatialScout-v0", scenes=scene, image_size=16, max_images=9) as env:
        assert iou_of(mapper := Mapper(skip_unknown=True), env) == 0
    assert len(mapper.doubts) == 1


@pytest.mark.parametrize(
    ("scales", "message"),
    [
        ({"pixels": 1, "sizes_px": 1, "boxes": 1}, "pixels seem to run from 0 to 1"),
        ({"pixels": 1}, "pixels seem to run from 0 to 1"),
        ({"sizes_px": 1}, "sizes_px seem to run from 0 to 1"),
        ({"boxes": 1}, "boxes seem to run from 0 to 1"),
        ({"pixels": 1000, "sizes_px": 1000, "boxes": 1000}, "pixels seem to be on a larger scale"),
        ({"boxes": 1000}, "boxes seem to be on a larger scale"),
        ({"pixels": 100, "sizes_px": 100, "boxes": 100}, "pixels seem to be on a smaller scale"),
    ],
)
def test_a_detector_that_does_not_give_the_images_pixels_is_refused(scales, message):
    with gym.make("SpatialScout-v0", scenes=HOME, max_images=20) as env:
        detect = true_centres(env)

        def rescaled(image, categories):
            found = detect(image, categories)
            halves = found.sizes_px[:, None] / 2
            found = found._replace(boxes=np.hstack([found.pixels - halves, found.pixels + halves]))
            return found._replace(
                **{name: getattr(found, name) * top / len(image) for name, top in scales.items()}
            )

        with pytest.raises(ScoutError, match=f"{message}.* 384 by 384"):
            play_out(Mapper(rescaled), env)


@pytest.mark.parametrize(
    ("pixels", "size_px"),
    [
        ([[0.5, 0.5]], 6),
        ([[0.2, 0.9], [1, 0.3], [0, 0], [30, 20], [12, 40]], 6),
        ([[-4, -3]], 10),
        ([[52, 50]], 2),
        ([[20, 90]], 100),
        ([[24, 24]], 0.6),
    ],
    ids=["corner", "some in a corner", "before", "past", "large and cut off", "tiny"],
)
def test_odd_detections_in_pixels_are_not_refused(toy, pixels, size_px):
    found = Detections(pixels, [[0.5, 0.4]] * len(pixels), [size_px] * len(pixels))
    assert play_out(Mapper(lambda *_: found), toy)[0]["finished"]


def test_a_users_joiner_and_planner_take_the_place_of_ours():
    views = [View(np.array([0.3, 0.2, 0.1]), 40.0, -20.0)]

    def at_the_start(*arguments):
        return [each and each._replace(point=np.zeros(3)) for each in join(*arguments)]

    def one_view(progress, count):
        return views if len(progress.poses) == 2 else []

    with gym.make("SpatialScout-v0", scenes=HOME, image_size=48) as env:
        _, results = play_out(Mapper(true_centres(env), at_the_start, lambda: one_view), env)
        submitted = env.unwrapped.privileged.predictions()["predictions"]
    *_, last = poses = [result["pose"] for result in results if "frame" in result]
    assert len(poses) == 2
    assert np.linalg.norm(last["xyz_m"]) == pytest.approx(np.linalg.norm(views[0].position), 1e-3)
    assert {tuple(each["xyz_m"]) for each in submitted} == {(0, 0, 0)}


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (None, "must return Detections, not NoneType"),
        (Detections([[1, 2]], [[0.5]], [3]), r"scores must be finite, of shape \(1, 2\)"),
        (Detections([[1, np.nan]], [[0.5, 0]], [3]), "pixels must be finite"),
        (Detections([[1, 2]], [[7, 0]], [3]), "from 0 to 1"),
        (Detections([[1, 2]], [[1, 0]], None), "sizes_px must be finite"),
        (Detections([[1, 2], [3]], [[1, 0]] * 2, [3, 3]), "pixels .* make no array"),
        (Detections([[1, 2]], [[1, 0]], [3], np.zeros((1, 2, 2))), "positive definite"),
        (Detections([[1, 2]], [[1, 0]], [3], usual_sizes_m=[1]), r"sizes_m .* \(2,\)"),
        (Detections([[1, 2]], [[1, 0]], [3], usual_sizes_m=[1, -2]), "must be positive"),
        (Detections([[9, 9]], [[1, 0]], [4], boxes=[[7, 7, 4, 4]]), "left, top, right"),
    ],
)
def test_a_wrong_detector_is_told_what_is_wrong(found, message):
    env = gym.make("SpatialScout-v0", scenes=toy_scene(), image_size=16)
    with env, pytest.raises(ScoutError, match=message):
        play_out(Mapper(lambda *_: found), env)


@pytest.fixture
def toy():
    with gym.make("SpatialScout-v0", scenes=toy_scene(), image_size=48, max_images=9) as env:
        yield env


@needs("torch")
def test_tensors_are_played_as_arrays_are(toy):
    def red_middle(image, categories):
        assert isinstance(image, np.ndarray)
        red = np.argwhere((image[..., 0] > 1.5 * image[..., 2]).T)
        return Detections([red.mean(axis=0)], [[0.5, 0.4]], [8]) if len(red) else nothing(image, [])

    arguments = {"scenes": toy_scene(), "image_size": 48, "max_images": 9}
    with gym.make("SpatialScout-v0", output="torch", **arguments) as env:
        assert play_out(Mapper(red_middle), env)[1] == play_out(Mapper(red_middle), toy)[1]


@pytest.mark.parametrize("axis", [0, 1])
def test_a_stretched_frame_is_made_square_for_the_detector(toy, axis):
    detect, shapes = true_centres(toy), set()

    def noting(image, categories):
        shapes.add(image.shape)
        return detect(image, categories)

    size = (48, 96) if axis else (96, 48)
    stretched = TransformFrames(toy, lambda image, _: image.repeat(2, axis), size=size)
    assert iou_of(Mapper(noting), stretched) > 0.99
    assert shapes == {(96, 96, 3)}


def test_a_detector_may_call_a_thing_flat(toy):
    detect = true_centres(toy)

    def flat(image, categories):
        found = detect(image, categories)
        return found._replace(extents_m=[[0.37, 0.37, 0]] * len(found.pixels))

    assert iou_of(Mapper(flat), toy) > 0.9


@pytest.mark.parametrize("estimates", [None, [None]])
def test_a_joiner_must_answer_for_every_target(toy, estimates):
    with pytest.raises(ScoutError, match="must return a list of 3"):
        play_out(Mapper(nothing, lambda *_: estimates), toy)


def test_a_planner_that_returns_nothing_ends_the_looking(toy):
    info, results = play_out(Mapper(nothing, planner=lambda: lambda *_: None), toy)
    assert info["finished"]
    assert sum("frame" in result for result in results) == 1


@pytest.mark.parametrize("images", [3, 9], ids=["the last view", "many views"])
def test_a_view_outside_the_scene_is_warned_of_and_leaves_one_doubt(images):
    far = [View(np.array([100.0, 0, 3]), 0, -30)]
    mapper = Mapper(nothing, planner=lambda: lambda *_: far)
    with (
        gym.make("SpatialScout-v0", scenes=toy_scene(), image_size=16, max_images=images) as env,
        pytest.warns(ScoutWarning, match="did not reach a view.*outside the scene") as warned,
    ):
        play_out(mapper, env)
    assert mapper.doubts == [str(warned[0].message)]


def test_a_file_that_is_no_detector_is_refused(tmp_path):
    with pytest.raises(ScoutError, match="There is no detector at"):
        load_detector(tmp_path)
    (tmp_path / "detector.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ScoutError, match="is not a detector from"):
        load_detector(tmp_path)


def test_its_settings_name_each_part():
    settings = Mapper(planner="scout_env.agents.mapper:GainPlanner").settings
    assert settings == Mapper(SHIPPED, join, GainPlanner).settings != Mapper(nothing).settings
    assert Mapper(partial(nothing_but, 1)).settings != Mapper(partial(nothing_but, 2)).settings


def test_the_shipped_weights_are_small():
    assert SHIPPED.stat().st_size <= 10_000_000


def test_the_command_plays_with_no_torch_and_no_download(tmp_path):
    (tmp_path / "torch.py").write_text("raise AssertionError('it imported torch')")
    flags = "--scenes", HOME.name, "--max-images", 20, "--out", (run := tmp_path / "run")
    variables = {"PYTHONPATH": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    done = scout("run", "--agent", "mapper", *flags, env=variables)
    assert done.returncode == 0, done.stderr
    scores = scout_env.score_run(run)
    assert not scores.privileged
    assert scores.finished.macro["all_mean_iou"] > 0.5
    assert "sha256:" in (run / "run.json").read_text()
    assert scout("report", run).returncode == 0
    assert f"detector {load_detector().name}," in (run / "report.html").read_text()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"planner": lambda progress, count: []}, r"cannot be called as planner\(\)"),
        ({"detector": GainPlanner}, r"cannot be called as detector\(image, categories\)"),
        ({"planner": lambda: lambda *_: View(np.zeros(3), 0, 0)}, "a list of View"),
        ({"joiner": lambda *_: np.zeros((3, 3)).tolist()}, "an Estimate or None"),
        ({"joiner": lambda *_: [None, None, LOST]}, "point must be 3 finite numbers"),
        ({"planner": lambda: lambda *_: [View(np.zeros(2), 0, 0)]}, "3 finite coordinates"),
        ({"planner": lambda: lambda *_: [View(np.zeros(3), np.nan, 0)]}, "3 finite coordinates"),
    ],
)
def test_a_part_of_the_wrong_kind_is_told_so(parts, message):
    env = gym.make("SpatialScout-v0", scenes=toy_scene(), image_size=16)
    with env, pytest.raises(ScoutError, match=message):
        play_out(Mapper(**{"detector": nothing} | parts), env)
