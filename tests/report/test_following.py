"""From a row of the report to its marks, at any width, wherever the report is."""

import shutil
from pathlib import Path

import pytest
from support.command import scout
from support.runs import (
    FINISH,
    TURN,
    exchange,
    submission,
    target,
    triangulation,
    write_episode,
    write_scored,
)

import scout_env
from scout_env.report.pages import site, write_report

SWAPPED = [target("mug-0", (2, 0.5, 0)), target("mug-1", (2, -0.5, 0)), target("pan-0", (3, 0, 0))]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "my runs" / "teacher"
    task = {"scenes": "rooms", "target_count": 6, "max_images": 12, "image_size": 96}
    scout_env.evaluate("teacher", out=folder, limit=2, **task)
    return folder


def test_a_row_leads_to_the_marks_of_its_look_alike(tmp_path, page):
    trace = [
        *triangulation("mug-1", [2, 0.5, 0], caution="Unsure.", pixels=[(130, 250)] * 2),
        *triangulation("mug-0", [2, -0.5, 0], pixels=[(380, 260)] * 2),
        *exchange("rotate_camera", {"yaw_deg": 37.5, "pitch_deg": 0}, {}),
        *submission("mug-1", [2, 0.51, 0]),
        FINISH,
    ]
    write_episode(tmp_path / "a", SWAPPED, {"mug-1": (2, 0.51, 0), "mug-0": (2, -0.5, 0)}, trace)
    write_report([tmp_path], tmp_path)
    page.goto((tmp_path / f"report.files/{tmp_path.name}.a.html").as_uri())
    rows = [row.split("\t")[:2] for row in page.locator("#targets tbody tr").all_inner_texts()]
    assert rows == [["pan-0", "nothing"], ["mug-0", "mug-1"], ["mug-1", "mug-0"]]

    page.locator("#targets tbody tr").nth(1).locator("td").nth(3).click()
    shown = page.locator(".target:visible")
    assert "the agent called it mug-1" in shown.inner_text()
    crop = shown.locator(".crop").first
    assert crop.locator(".at").get_attribute("cx") == "130.0"
    assert float(crop.locator(".true").get_attribute("cx")) == pytest.approx(
        256 - 468.6 / 4, abs=0.1
    )
    frame, ring = crop.bounding_box(), crop.locator(".at").bounding_box()
    assert 0 < ring["x"] - frame["x"] < frame["width"]
    assert page.locator("#plan path.true.picked title").text_content() == "mug-0"

    shown.get_by_role("link", name="1", exact=True).click()
    assert "mug-1 (truly mug-0)" in (said := page.locator(".step:visible .said").inner_text())
    assert "Unsure." in said
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert "yaw_deg 37.5" in page.locator(".step:visible").inner_text()


def test_a_rows_error_and_iou_are_of_one_prediction(tmp_path, page):
    """By least distance, the stray one would push the exact one along to the next mug."""
    mugs = [target("mug-0", (2, 0, 0)), target("mug-1", (2, 0.7, 0))]
    write_episode(tmp_path / "a", mugs, {"mug-0": (2, 0.001, 0), "mug-1": (2.1, -3, 0)})
    write_report([tmp_path], tmp_path)
    page.goto(next(tmp_path.glob("report.files/*.html")).as_uri())
    assert page.locator("#targets tbody tr").last.inner_text().split("\t")[3:5] == ["0.1", "98.02"]


def test_a_camera_off_the_plan_is_drawn_at_its_edge(tmp_path, page):
    pose = {"xyz_m": [14, -12, 0], "camera_to_task_rotation": [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}
    write_episode(tmp_path / "a", SWAPPED, {}, [*exchange("set_camera_position", {}, pose), FINISH])
    write_report([tmp_path], tmp_path)
    page.goto(next(tmp_path.glob("report.files/*.html")).as_uri() + "#1")
    camera, plan = (page.locator(f"#plan {part}").bounding_box() for part in (".outside", "svg"))
    assert 0 < camera["x"] - plan["x"] < plan["width"]
    assert 0 < camera["y"] - plan["y"] < plan["height"]


def test_the_overview_sorts_compares_any_two_and_flags_a_part(tmp_path, page):
    for run, ious in {"a": (0.5, 0.1, 0.3), "b": (0.6, 0.2, 0.4), "c": (0.9, 0.9, 0.9)}.items():
        for number, iou in enumerate(ious):
            trace = (TURN,) if run == "c" and number else (TURN, FINISH)
            write_scored(tmp_path / run / f"home_{number}", iou, trace=trace)
    page.goto(write_report([tmp_path / run for run in "abc"], tmp_path).path.as_uri())
    names = page.locator("#run-a .episodes td:first-child")
    assert names.all_inner_texts() == ["home_1", "home_2", "home_0"]
    for expected in ["home_0", "home_1", "home_2"], ["home_2", "home_1", "home_0"]:
        page.locator("#run-a .episodes").get_by_role("button", name="episode").click()
        assert names.all_inner_texts() == expected
    page.select_option("#baseline", "b")
    assert "-10.00" in page.locator(".against:visible tbody tr").first.inner_text()
    weights = page.locator(".headline").evaluate_all(
        "all => all.map(c => getComputedStyle(c).fontWeight)"
    )
    assert weights == ["700", "700", "400"]
    assert "incomplete" in page.locator("#summary tr").last.inner_text()
    page.locator("#by-turns circle.episode").last.click()  # It lies on its run's mean.
    page.wait_for_selector("h1:has-text('home_2')")


@pytest.mark.parametrize("width", [390, 1000])
def test_nothing_is_wider_than_the_window(real, tmp_path, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    write_scored(tmp_path / ("a_long_name_" * 5) / "home", 0.5)
    report = write_report([real, tmp_path / ("a_long_name_" * 5)], tmp_path).path
    episode = (tmp_path / "report.files/teacher.rooms_000.html").as_uri()
    for url in report.as_uri(), f"{episode}#4", f"{episode}#target-1":
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        widths = page.locator("html, section").evaluate_all(
            "all => all.map(e => e.scrollWidth - e.clientWidth)"
        )
        assert max(widths) <= 1, url


def test_a_portable_report_needs_no_run_and_names_no_folder(real, tmp_path, page):
    run = shutil.copytree(real, tmp_path / "my runs" / "teacher")
    info = run / "rooms_000/run_info.json"
    info.write_text(info.read_text().replace('"rooms_000"', f'"{tmp_path}/my scenes/a.json"'))
    (run / "rooms_001/ground_truth.json").write_text("{")
    assert scout("report", run, "--portable", "--out", tmp_path / "out").returncode == 0
    shutil.rmtree(run)
    moved = Path(shutil.move(tmp_path / "out", tmp_path / "elsewhere"))
    text = "".join(path.read_text("utf-8") for path in moved.rglob("*.html"))
    assert "a.json" in text
    assert not [word for word in (tmp_path.name, "pytest", "my runs", "my scenes") if word in text]
    page.goto((moved / "report.files/teacher.rooms_000.html").as_uri())
    assert (
        page.locator(".step:visible img").evaluate("async i => (await i.decode(), i.naturalWidth)")
        == 96
    )


def test_a_report_that_has_lost_its_run_says_which_folder_it_needs(real, tmp_path, browser):
    write_report([run := shutil.copytree(real, tmp_path / "run")], tmp_path / "out")
    shutil.rmtree(run)
    with browser.new_page(offline=True) as page:
        page.goto((tmp_path / "out/report.files/run.rooms_000.html").as_uri())
        assert "../../run/rooms_000" in page.wait_for_selector("#needs-folder").inner_text()


def test_links_survive_a_rebuild_and_so_does_the_report_if_that_breaks_off(
    real, tmp_path, monkeypatch
):
    def files():
        return {path: path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()}

    write_report([real], tmp_path / "out")
    before = files()
    write_scored(tmp_path / "other/home", 0.5)
    with monkeypatch.context() as patch:
        patch.setattr(site, "overview_page", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            write_report([tmp_path / "other", real], tmp_path / "out")
    assert files() == before
    write_report([tmp_path / "other", real], tmp_path / "out")
    assert files().keys() > before.keys()


def episode_page(run):
    write_report([run], run)
    return next(run.glob("report.files/*.html")).as_uri()


FORMULAS = [
    "(f*b)/(u1-u2)/2 and z = f*b /d/2, in m /s/s",
    r"\frac{a}{b}\left(x\right), ~/2/3, 1/2/3, left/right/up, (w/2)/tmp/2",
    r"Option A:\nmove left, Z:\frac{fb}{d}, f*b /dx/np.tan(a) and cov /var/2",
    "See https://example.test/a/b.png, or x: /2/fx.",
]


def test_a_portable_report_keeps_a_models_words_and_is_small(real, tmp_path, page):
    paths = r"/home/ann/runs/a.png, C:\Users\ann\b.png, /lab/ann/c.pt and **~/ann/d**"
    reply = TURN | {"content": "\n".join([*FORMULAS, paths])}
    write_episode(tmp_path / "run/a", SWAPPED, {}, [reply, FINISH])
    write_report([tmp_path / "run"], tmp_path / "out", portable=True)
    page.goto((tmp_path / "out/report.files/run.a.html").as_uri() + "#1")
    said = page.locator(".step:visible .text").inner_text().splitlines()
    assert said == [*FORMULAS, "a.png, b.png, c.pt and **d**"]

    write_report([real], tmp_path / "small", portable=True)
    copies, frames = (list(each) for each in (tmp_path.rglob("*.webp"), real.glob("*/*.png")))
    assert len(copies) == len(frames)
    assert sum(each.stat().st_size for each in copies) < sum(f.stat().st_size for f in frames) / 4


def test_the_turn_outlasts_the_targets_link_a_reload_and_an_opened_object(real, tmp_path, page):
    def shown():
        faint = page.locator("#plan .to-come, #plan .gone").count()
        return page.locator("#where").inner_text(), faint, page.locator(".step:visible").count()

    write_report([real], tmp_path)
    page.goto((tmp_path / "report.files/teacher.rooms_000.html").as_uri() + "#2")
    before = shown()
    assert before[0].startswith("Turn 2 of")
    page.get_by_role("link", name="Targets", exact=True).click()
    page.wait_for_function("history.state?.shown === 2")
    page.reload()
    assert shown() == before
    for way_back in "Back to the turns", "All targets":
        page.locator("#targets tbody tr").first.click()
        page.wait_for_selector(".target:visible")
        page.reload()
        page.locator(".target:visible").get_by_role("link", name=way_back).click()
        page.wait_for_selector(".step:visible")
        assert shown() == before


def test_unknown_marks_and_failed_triangulations_are_told_as_such(tmp_path, page):
    seen = [{"frame": "frame_0000.png", "pixel_xy": [5, 5]}] * 2
    asked = {"id": "pan-0", "observations": seen}
    failed = exchange("triangulate_observations", asked, {"error": "The rays are parallel."})
    write_episode(tmp_path / "known/a", SWAPPED, {}, [*failed, FINISH])
    write_episode(tmp_path / "unknown/a", SWAPPED, {}, [TURN, failed[1], FINISH])
    known, unknown = (episode_page(tmp_path / name) for name in ("known", "unknown"))
    page.goto(f"{known}#target-2")
    assert "failed to triangulate: The rays are parallel." in page.inner_text(".target:visible")
    assert "No call marked it" in page.text_content("#target-0")
    page.goto(f"{unknown}#target-0")
    assert "marks are unknown" in page.inner_text(".target:visible")
    assert "No call marked it" not in page.content()


@pytest.mark.parametrize("name", ["agent_trace.jsonl", "turns.jsonl"])
@pytest.mark.parametrize("inside_a_line", [True, False])
def test_a_record_that_is_cut_off_is_damaged_and_keeps_its_score(
    real, tmp_path, name, inside_a_line
):
    run = shutil.copytree(real, tmp_path / "run")
    *lines, last = (run / "rooms_000" / name).read_text().splitlines(keepends=True)
    (run / "rooms_000" / name).write_text("".join(lines) + last[: 20 * inside_a_line])
    scores = scout_env.score_run(run)
    assert "cut off" in scores.damaged["rooms_000"]
    assert scores.finished == scout_env.score_run(real).finished


def test_an_official_trace_that_is_cut_off_is_damaged(tmp_path, page):
    write_scored(tmp_path / "a", 0.5)
    trace = tmp_path / "a/agent_trace.jsonl"
    trace.write_bytes(trace.read_bytes()[:-9])
    page.goto(episode_page(tmp_path))
    assert "is cut off" in page.inner_text(".damaged")


def test_a_comparison_has_signs_verdicts_privilege_and_reasons(real, tmp_path, page):
    runs = {"a": (0.5, 0.1, 0.3), "b": (0.6, 0.2, 0.4), "c": (0.1, 0.5, 0.3)}
    for run, ious in runs.items():
        for number, iou in enumerate(ious):
            write_scored(tmp_path / run / f"home_{number}", iou)
    page.goto(
        write_report([*(tmp_path / run for run in runs), real], tmp_path, None, 0).path.as_uri()
    )
    b, c, teacher = page.locator(".against:visible tbody tr").all_inner_texts()
    assert ("+10.00" in b, b.endswith("better"), c.endswith("no clear difference")) == (True,) * 3
    assert "privileged" in teacher
    assert "such as home_0, and the second for scenes such as rooms_000" in teacher
    page.select_option("#baseline", index=1)
    assert page.locator(".against:visible tbody tr").first.inner_text().endswith("worse")
    page.select_option("#baseline", index=3)
    assert "privileged" in page.inner_text(".against:visible caption")


def test_a_limit_on_pages_keeps_the_worst_episodes(tmp_path):
    for number, iou in enumerate([0.9, 0.2, 0.8, 0.1]):
        write_scored(tmp_path / "run" / f"home_{number}", iou)
    write_report([tmp_path / "run"], tmp_path, most_pages=2)
    first, second = sorted(tmp_path.glob("report.files/*.html"))
    assert (first.name, second.name) == ("run.home_1.html", "run.home_3.html")
    assert f'rel="next" href="{second.name}"' in first.read_text()


def test_an_iou_that_a_look_alikes_box_has_lowered_is_explained(tmp_path, page):
    mugs = [target("mug-0", (2, 1, 0), 0.1), target("mug-1", (2, -1, 0), 0.2)]
    write_episode(tmp_path / "a", [*mugs, SWAPPED[2]], {"mug-1": (2, 1, 0), "pan-0": (3, 0.05, 0)})
    page.goto(episode_page(tmp_path) + "#target-0")
    said = page.inner_text(".target:visible")
    assert "IoU 12.50%" in said
    assert "With its own id, the same point would score 100.00%" in said
    assert page.inner_text("#targets tbody").count("a look-alike's box") == 1


@pytest.mark.parametrize("width", [390, 1280])
def test_the_summary_shows_the_settings_once_at_any_width(real, tmp_path, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(write_report([real], tmp_path, most_pages=0).path.as_uri())
    row = page.inner_text("#summary tbody tr")
    assert (row.count("rooms, standard"), row.count("max_images=12")) == (1, 1)
