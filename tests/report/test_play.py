"""`scout play`: in a real browser, and as strangers would ask it."""

import io
import json
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from support.playing_page import HOSTILE, ask, call, marker_scene, serving, settle

import scout_env
from scout_env.errors import InputError
from scout_env.records.replay import replay_run


def red_on_screen(tab):
    """Where a person would see the ball's middle."""
    box = tab.locator("#viewer").bounding_box()
    tab.locator("#overlay").evaluate("overlay => overlay.style.opacity = 0")
    shot = np.asarray(Image.open(io.BytesIO(tab.screenshot())).convert("RGB")).astype(int)
    density = shot.shape[1] / tab.viewport_size["width"]
    rows, columns = np.nonzero(shot[..., 0] - shot[..., 1:].max(axis=2) > 60)
    x, y = (columns + 0.5) / density, (rows + 0.5) / density
    inside = (x < box["x"] + box["width"]) & (y > box["y"]) & (y < box["y"] + box["height"])
    return x[inside].mean(), y[inside].mean()


@pytest.mark.parametrize(
    ("density", "wheel", "protocol"), [(1, 0, "standard"), (2, 4, "reference")]
)
def test_a_click_on_a_marker_triangulates_to_it(tmp_path, new_tab, density, wheel, protocol):
    with serving(tmp_path, protocol=protocol) as url:
        tab = new_tab(url, device_scale_factor=density)
        tab.get_by_role("button", name=HOSTILE).click()
        for keys in [], ["d", "d", "d", "ArrowLeft", " "]:
            for key in keys:
                tab.keyboard.press(key)
            settle(tab)
            tab.mouse.move(*red_on_screen(tab))
            for _ in range(wheel):
                tab.mouse.wheel(0, -100 * density)
            tab.wait_for_selector(f"#zoom:text-is('{2 ** (wheel // 2)}\u00d7')")
            tab.mouse.click(*red_on_screen(tab))
            settle(tab)
        assert "Residual 0." in tab.inner_text("#fit")
        tab.reload()
        tab.wait_for_selector("#marks button >> nth=1")
        tab.keyboard.press("Enter")
        new_tab(url).wait_for_selector("#inventory .done")
        tab.dblclick("#finish")
        settle(tab)
        assert tab.inner_text("#finish") == "1 not submitted. Finish?"
        tab.click("#finish")
        score = tab.wait_for_selector("#score:has-text('%')").inner_text()
        assert HOSTILE in tab.inner_text("#who")
        tab.click("#report")
        tab.locator("#targets tbody tr").last.click()
        image = tab.locator(".target:visible img").first
        assert image.evaluate("async i => (await i.decode(), i.naturalWidth)") == 384
    scores = scout_env.score_run(tmp_path)
    assert (scores.agent, scores.privileged) == (HOSTILE, False)
    assert scores.accuracy.mean_error_m < 0.015
    assert f"{100 * scores.finished.macro['all_mean_iou']:.2f}" in score


def test_the_mouse_flies_and_a_typed_point_is_what_is_submitted(tmp_path, new_tab):
    with serving(tmp_path) as url:
        tab = new_tab(url, viewport={"width": 390, "height": 800})
        tab.locator("#map").scroll_into_view_if_needed()
        box = tab.locator("#map").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 4
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.mouse.move(x - 50, y)
        tab.mouse.up()
        tab.get_by_role("button", name="far").click()
        for axis, value in zip("xyz", ("1", "-0.5", "0.25"), strict=True):
            tab.fill(f"[name={axis}]", value)
        tab.click("#submit")
        settle(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        state = json.loads(ask(url, "state")[1])
    pose = np.array(state["pose"])
    assert pose[:, 0] == pytest.approx([0, 0.978, -0.203], abs=0.05)
    assert np.linalg.norm(pose[:, 3]) == pytest.approx((state["radius_m"] + 1) / 2, abs=0.05)
    assert state["submitted"] == {"far": [1, -0.5, 0.25]}


def test_no_answer_before_the_end_depends_on_where_a_target_is(tmp_path):
    def answers(name, place):
        with serving(tmp_path / name, scenes=marker_scene(place)) as url:
            told = [call(url, "move_camera", forward=0, right=1, up=0), call(url, "capture_image")]
            for frame in 0, 1:
                mark = {"id": HOSTILE, "frame": frame, "pixel": [200 - 150 * frame, 190]}
                told.append(ask(url, "action", {"mark": mark}))
            told.append(
                call(url, "submit_positions", predictions=[{"id": HOSTILE, "xyz_m": [2, 0, 0]}])
            )
            hidden = [
                "view.jpg",
                "frames/1/2.png",
                "report.html",
                "run.json",
                "markers/ground_truth.json",
            ]
            assert [ask(url, path)[0] for path in hidden] == [404] * 5
            return [*told, ask(url, "state"), ask(url, "")], call(url, "finish_mapping")

    (one, one_end), (other, other_end) = answers("a", (2, 0, 1.03)), answers("b", (0, 3, 2))
    assert one == other
    assert one_end[1].partition(b'"report"')[0] != other_end[1].partition(b'"report"')[0]


def test_strangers_and_requests_past_the_limits_are_refused(tmp_path):
    with serving(tmp_path, max_images=1) as url:
        capture = {"call": {"name": "capture_image"}}
        root = url.rsplit("/", 2)[0] + "/"
        refusals = [
            ask(root, "state"),
            ask(root, "guess/action", capture),
            ask(url, "state", Host="example.test"),
            ask(url, "action", capture, Origin="http://example.test"),
            ask(url, "action", capture, **{"Content-Length": "99999999"}),
            ask(url, "action", capture | {"episode": 2}),
            ask(url, "action", {"mark": {"id": "far", "frame": 0, "pixel": [384, 0]}}),
            ask(url, "action", {"next": True}),
            ask(url, "report.files/../run.json"),
        ]
        assert [status for status, _ in refusals] == [403] * 4 + [413, 400, 400, 400, 404]
        assert not (tmp_path / "markers/turns.jsonl").read_bytes()
        assert b"images are spent" in call(url, "capture_image")[1]


def test_practice_has_a_free_view_and_says_so(tmp_path):
    with serving(tmp_path, practice=True) as url:
        before = ask(url, "view.jpg")
        call(url, "rotate_camera", yaw_deg=10, pitch_deg=0)
        assert before[0] == 200
        assert ask(url, "view.jpg") != before
        call(url, "finish_mapping")
    scores = scout_env.score_run(tmp_path)
    assert (scores.privileged, scores.variants) == (True, ["practice, with a free view"])
    with pytest.raises(InputError, match="another run"), serving(tmp_path):
        pass


def test_a_killed_server_loses_nothing(tmp_path):
    @contextmanager
    def started():
        flags = ["--no-browser", "--out", tmp_path, "--limit", "2", "--image-size", "48"]
        with subprocess.Popen(
            [sys.executable, "-m", "scout_env", "play", *flags], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                yield server.stdout.readline().split()[-1]
            finally:
                server.kill()

    def state_of(url):
        return json.loads(ask(url, "state")[1]) | {"version": 0}

    with started() as url:
        call(url, "move_camera", forward=0.5, right=0, up=0)
        call(url, "capture_image")
        ask(
            url,
            "action",
            {"mark": {"id": state_of(url)["inventory"][0]["id"], "frame": 1, "pixel": [5, 6]}},
        )
        before = state_of(url)
    with started() as url:
        assert state_of(url) == before
        assert len(before["frames"]) == 2 * len(before["marks"]) == 2
        call(url, "finish_mapping")
        assert json.loads(ask(url, "action", {"next": True})[1])["state"]["episode"] == 2
    assert dict(replay_run(tmp_path, None)) == {"rooms_000": None}
