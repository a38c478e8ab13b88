"""The report, in a real browser."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support.command import scout
from support.runs import FINISH, TURN, target, triangulation, write_episode, write_scored
from support.toys import call, pixel_of

import scout_env
from scout_env.report.pages import write_report
from scout_env.task.messages import CAUTION_BLOCKED
from scout_env.wrappers import TransformFrames

HOSTILE = '</script><img src=x onerror="alert(1)">{{ 7 * 7 }}'
SMALL = {"image_size": 96, "target_count": 5}


class Scripted:
    """Looks twice, marks the first target's true centre, submits it twice, and finishes."""

    def use_privileged(self, privileged):
        self.privileged = privileged

    def reset(self, obs, info):
        self.turns = self.script(self.privileged.ground_truth()["objects"][0])
        next(self.turns)

    def act(self, obs, info):
        return self.turns.send(info.get("results"))

    def script(self, aim):
        yield
        seen, (x, y, z) = [], aim["xyz_m"]
        for side in (-0.2, 0.3):
            jump = call("set_camera_position", x=x - 1.5, y=y + side, z=z + 0.1)
            _, shot = yield [jump, call("capture_image")]
            pixel = pixel_of(aim["xyz_m"], shot["pose"], shot["width"])
            seen.append({"frame": shot["frame"], "pixel_xy": pixel})
        guess = {"id": aim["id"], "xyz_m": [0, 0, 0]}
        marking = call("triangulate_observations", id=aim["id"], observations=seen)
        met, _ = yield [marking, call("submit_positions", predictions=[guess])]
        better = call("submit_positions", predictions=[guess | {"xyz_m": met["xyz_m"]}])
        yield [better, call(HOSTILE, text=HOSTILE), call("finish_mapping")]

    def memo(self):
        usage = {"input_tokens": 10, "output_tokens": 5, "cost_usd": 0.5}
        return {"text": HOSTILE + "\ud800", "thinking": "Left a bit.", "usage": usage}

    def recall(self, obs, info, memo):
        self.act(obs, info)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "a run #1 é%20"
    scout_env.evaluate(Scripted, out=folder, limit=2, name=HOSTILE, **SMALL)
    done = scout("report", folder)
    assert (done.stdout, done.stderr) == (f"{folder / 'report.html'}\n", "")
    return folder


def open_episode(page, report, name):
    page.goto(report.as_uri())
    page.locator("table.episodes").get_by_role("link", name=name).click()
    page.wait_for_selector("#where:has-text('Start')")


def test_the_overview_has_the_table_and_both_charts(run, page):
    page.goto((run / "report.html").as_uri())
    row = page.locator("#summary tr").nth(1).inner_text()
    score = scout_env.score_run(run).finished.macro["all_mean_iou"]
    for text in ("rooms, standard", "privileged", "2 of 2", f"{100 * score:.2f}", "2.00", HOSTILE):
        assert text in row
    assert "target_count=5" in row
    for chart in ("#by-cost", "#by-turns"):
        assert page.locator(f"{chart} circle.episode").count() == 2
    assert len(page.loaded) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_the_keyboard_steps_through_an_episode(run, page):
    open_episode(page, run / "report.html", "rooms_000")
    step, boxes = page.locator(".step:visible"), "#plan path.predicted:not(.to-come, .gone)"
    page.keyboard.press("ArrowLeft")
    assert "frame_0000.png" in step.inner_text()
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#where") == "Turn 1 of 4"
    assert all(text in step.inner_text() for text in ("frame_0001.png", "capture_image", HOSTILE))
    assert step.locator("img").evaluate("async i => (await i.decode(), i.naturalWidth)") == 96
    assert (page.locator(boxes).count(), page.locator("#plan .camera:not(.gone)").count()) == (0, 1)

    page.keyboard.press("End")
    assert "finish_mapping" in step.inner_text()
    true_box = page.locator("#plan path.true").first.bounding_box()
    assert page.locator(boxes).bounding_box() == pytest.approx(true_box, abs=2)
    page.keyboard.press("ArrowLeft")
    assert step.locator(".mark").count() == 2
    assert page.locator(boxes).bounding_box() != pytest.approx(true_box, abs=2)
    page.reload()
    assert page.inner_text("#where") == "Turn 3 of 4"
    page.keyboard.press("n")
    page.wait_for_selector("h1:has-text('rooms_001')")
    assert page.locator("img[src=x]").count() == 0


def twice_as_wide(env):
    return TransformFrames(env, lambda image, view: np.hstack([image, image]), size=(96, 192))


@pytest.mark.parametrize(
    ("task", "aspect"),
    [({}, 1), ({"protocol": "reference"}, 1), ({"wrappers": [twice_as_wide]}, 2)],
)
def test_a_mark_is_drawn_where_it_was_made(tmp_path, page, task, aspect):
    scout_env.evaluate(Scripted, out=tmp_path, limit=1, **task, **SMALL)
    open_episode(page, write_report([tmp_path], tmp_path).path, "rooms_000")
    page.keyboard.press("ArrowRight")
    page.locator(".step:visible img").evaluate("image => image.decode()")
    image, *dots = (
        page.locator(f".step:visible {part}").bounding_box() for part in ("img", ".at", ".true")
    )
    expected = pixel_of([1.5, 0.2, -0.1], {"camera_to_task_rotation": np.eye(3), "xyz_m": 0}, 1)
    assert image["width"] / image["height"] == pytest.approx(aspect, abs=0.01)
    for dot in dots:
        at = [
            (dot[a] + dot[b] / 2 - image[a]) / image["height"]
            for a, b in (("x", "width"), ("y", "height"))
        ]
        assert at == pytest.approx(expected, abs=0.005)


class Blocked(Scripted):
    def script(self, aim):
        yield
        yield [call("move_camera", forward=0, right=0, up=1), call("capture_image")]
        yield [call("finish_mapping")]


def test_a_blocked_move_from_a_random_start_is_shown_and_is_no_failure(tmp_path, page):
    task = {"camera": "solid", "random_start": True, "scenes": "train_1", **SMALL}
    (found,) = scout_env.evaluate(Blocked, out=tmp_path, **task).diagnoses.values()
    assert (found.calls, found.failed_calls, found.cautions, found.images) == (3, 0, 0, 2)
    open_episode(page, write_report([tmp_path], tmp_path).path, "train_1")
    page.keyboard.press("ArrowRight")
    assert page.locator(".step:visible .bad").inner_text() == CAUTION_BLOCKED
    assert "camera=solid; random_start=True" in page.inner_text("body")
    assert "drawn as their boxes" not in page.inner_text("body")
    x, y, _ = json.loads((tmp_path / "train_1/reset.json").read_text())["start"]
    place = page.locator("#plan .camera:not(.gone)").get_attribute("transform")
    assert place.startswith(f"translate({100 * x:.1f} {-100 * y:.1f})")


def test_the_mapped_scene_shows_each_object_where_it_was_submitted(tmp_path):
    targets = [target("a-0", (2, -2, 0), 1), target("b-0", (2, 2, 0), 1)]
    right = {"a-0": (2, -2, 0), "b-0": (2, 2, 0)}
    for name, predictions in enumerate([right, right | {"b-0": (3.5, 2, 0)}, {}]):
        write_episode(tmp_path / str(name), targets, predictions)
    write_report([tmp_path], tmp_path)

    def drawn(name):
        return (
            np.asarray(
                Image.open(
                    tmp_path / "report.files" / f"{tmp_path.name}.{name.replace('-', '.')}.jpg"
                ).convert("L")
            )
            > 30
        )

    assert (drawn("0-true") == drawn("0-mapped")).all()
    rows, columns = np.nonzero(drawn("1-mapped") & ~drawn("1-true"))
    assert rows.mean() < 300 < 420 < columns.mean()  # The far one has gone right, as on the plan.
    assert not drawn("2-mapped").any()


def test_names_in_files_stay_text(tmp_path, page):
    trace = [*triangulation(HOSTILE, [2, 0, 0], caution=HOSTILE, pixels=[(1e9, 5), (5, 5)]), FINISH]
    folder = tmp_path / "<b>run" / "<i>scene"
    write_episode(folder, [target(HOSTILE, (2, 0, 0), group=HOSTILE)], {HOSTILE: (2, 0, 0)}, trace)
    (folder / "run_info.json").write_text(json.dumps({"note": HOSTILE}))
    report = write_report([folder.parent], tmp_path / "out").path
    page.goto(report.as_uri())
    assert HOSTILE in page.text_content("body")
    open_episode(page, report, "<i>scene")
    page.keyboard.press("End")
    assert HOSTILE in page.inner_text("#targets")
    assert page.locator(".step:visible .mark.outside").count() == 1
    assert page.locator("img[src=x], h1 i").count() == 0


@pytest.mark.parametrize(
    ("suite", "protocol", "shown"),
    [
        ("official", "reference", True),
        ("official", "standard", False),
        ("rooms", "reference", False),
    ],
)
def test_published_rows_show_only_beside_a_like_run(tmp_path, page, suite, protocol, shown):
    scout_env.evaluate(Scripted, out=tmp_path, limit=1, protocol=protocol, **SMALL)
    settings = json.loads((tmp_path / "run.json").read_text()) | {"suite": suite}
    settings |= {"agent_settings": {"prompt_sha256": "abc"}, "notes": {"prompt_file": "mine.txt"}}
    (tmp_path / "run.json").write_text(json.dumps(settings))
    page.goto(write_report([tmp_path], tmp_path, most_pages=0).path.as_uri())
    text = page.inner_text("body")
    assert ("41.71" in text, "Opus" in text) == (shown, shown)
    assert ("prompt is mine.txt (SHA-256 abc), and its renderer is raster" in text) == shown


def test_damaged_episodes_are_named_and_the_rest_are_reported(run, tmp_path, page):
    folder = shutil.copytree(run, tmp_path / "run")
    for name in ("no_truth", "torn_turns", "no_frame"):
        shutil.copytree(folder / "rooms_000", folder / name)
    (folder / "no_truth" / "ground_truth.json").write_text("{")
    (folder / "torn_turns" / "turns.jsonl").write_text("{\n{\n")
    (folder / "no_frame" / "frame_0001.png").unlink()

    done = scout("report", folder)

    assert done.returncode == 0
    page.goto((folder / "report.html").as_uri())
    assert "4 of 5" in page.inner_text("#summary")
    for text in ("no_truth", "torn_turns", "no_frame"):
        assert text in page.inner_text(".damaged")
        assert text in done.stderr
    assert "3 damaged" in page.inner_text(".damaged")
    for name in ("torn_turns", "no_frame"):
        open_episode(page, folder / "report.html", name)
        page.keyboard.press("ArrowRight")
        assert "capture_image" in page.locator(".step:visible").inner_text()


def test_the_official_sample_gets_all_that_its_files_allow(shared, data_dir, run, tmp_path, page):
    sample = shared / "official" / "sample_run"
    written = write_report([sample, run], tmp_path, data_dir)
    assert written.problems == []
    page.goto(written.path.as_uri())
    assert "25.41" in page.inner_text("#summary")
    for name, as_boxes in (("replicacad_apt_0", False), ("flat_target", True)):
        open_episode(page, written.path, name)
        page.keyboard.press("End")
        assert "The trace lacks the arguments" in page.locator(".step:visible").text_content()
        assert ("drawn as their boxes" in page.inner_text("body")) == as_boxes
        predictions = json.loads((sample / name / "predictions.json").read_text())["predictions"]
        assert page.locator("#plan path.predicted:not(.to-come)").count() == len(predictions)


def test_a_long_episode_loads_only_the_frames_that_are_shown(tmp_path, page):
    capture = {"tool": "capture_image", "result": {}}
    write_scored(tmp_path / "long", 0.5, trace=[TURN, capture] * 99)
    for number in range(100):
        Image.new("RGB", (8, 8)).save(tmp_path / "long" / f"frame_{number:04d}.png")
    open_episode(page, write_report([tmp_path], tmp_path).path, "long")
    page.keyboard.press("End")
    page.locator(".step:visible img").evaluate("image => image.decode()")
    frames = {url[-8:-4] for url in page.loaded if url.endswith(".png")}
    assert "0099" in frames
    assert frames <= {"0000", "0099"}


def test_a_folder_that_is_no_run_leaves_nothing(tmp_path):
    done = scout("report", tmp_path)
    assert (done.returncode, "Is it a run?" in done.stderr) == (1, True)
    assert not list(tmp_path.iterdir())
