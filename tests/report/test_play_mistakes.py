"""The play page in a real browser, under a hurried hand and an unsteady server."""

import json
from urllib.parse import urlsplit

import pytest
from support.playing_page import ask, call, serving, settle


def state_of(url):
    return json.loads(ask(url, "state")[1])


def place(tab, selector, across, down):
    box = tab.locator(selector).bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
    settle(tab)


def pick(tab, name="far"):
    tab.get_by_role("button", name=name).click()


def click_frame(tab, across):
    tab.mouse.click(*place(tab, "#viewer", across, 0.5))


@pytest.fixture
def url(tmp_path):
    with serving(tmp_path, image_size=96, max_images=4) as url:
        yield url


@pytest.fixture
def marked(url, new_tab):
    """A tab in which the target `far` has a point, from a mark in each of two frames."""
    tab = new_tab(url)
    pick(tab)
    click_frame(tab, 0.5)
    press(tab, "d", "d", " ")
    click_frame(tab, 0.3)
    settle(tab)
    return tab


def test_a_solid_camera_at_its_limit_flies_level_and_is_told_of_a_wall(tmp_path, new_tab):
    with serving(tmp_path, scenes="rooms_000", camera="solid", image_size=48) as url:
        call(url, "move_camera", forward=0, right=0, up=1)
        tab = new_tab(url)
        for step in range(8):
            tab.mouse.click(*place(tab, "#map", 0.5, 0.5 - 0.003 * step))
            settle(tab)
            assert tab.is_hidden("#alert")
        tab.mouse.move(*place(tab, "#map", 0.2, 0.8))
        tab.mouse.down()
        tab.mouse.move(*place(tab, "#map", 0.4, 0.8))
        tab.mouse.up()
        settle(tab)
        assert "90\u00b0 right" in tab.inner_text("#pose")
        assert "stopped short" in tab.inner_text("#alert")
        assert "xyz_m" not in tab.inner_text("#alert")
        press(tab, "ArrowLeft")
        assert tab.is_hidden("#alert")


def test_enter_waits_for_a_corrected_mark(url, marked):
    old, held = state_of(url)["triangulated"]["far"]["xyz_m"], []
    marked.route("**/action", lambda route: held.append(route), times=1)
    click_frame(marked, 0.2)
    marked.keyboard.press("Enter")
    while not held:
        marked.wait_for_timeout(10)
    held[0].continue_()
    settle(marked)
    state = state_of(url)
    assert state["submitted"]["far"] == state["triangulated"]["far"]["xyz_m"] != old


def test_a_stray_click_moves_no_finished_mark_and_a_move_can_be_undone(url, marked):
    press(marked, "Enter")
    finished = state_of(url)["marks"]
    click_frame(marked, 0.2)
    settle(marked)
    assert state_of(url)["marks"] == finished
    pick(marked)
    click_frame(marked, 0.2)
    settle(marked)
    assert state_of(url)["marks"] != finished
    marked.click("#finish")
    assert (
        marked.inner_text("#finish")
        == "1 not submitted, and 1 changed since you submitted. Finish?"
    )
    press(marked, "Control+z")
    assert state_of(url)["marks"] == finished
    marked.click("#finish")
    assert marked.inner_text("#finish") == "1 not submitted. Finish?"


def test_a_double_click_takes_one_frame_and_a_right_click_flies_nowhere(url, new_tab):
    tab = new_tab(url)
    tab.dblclick("#capture")
    tab.mouse.click(*place(tab, "#map", 0.3, 0.3), button="right")
    settle(tab)
    state = state_of(url)
    assert (len(state["frames"]), state["path"]) == (2, [[0, 0, 0]])


def test_the_keys_work_after_a_submission_with_no_point(url, new_tab):
    tab = new_tab(url)
    pick(tab)
    for too_early in (lambda: press(tab, "Enter")), (lambda: tab.click("#submit")):
        too_early()
        assert "no point yet" in tab.inner_text("#alert")
        press(tab, "w")
    assert len(state_of(url)["path"]) == 3


def test_the_guide_follows_the_state(url, new_tab):
    def guide():
        settle(tab)
        return tab.inner_text("#guide")

    tab = new_tab(url)
    pick(tab)
    click_frame(tab, 0.5)
    assert "Press Left" in guide()
    press(tab, "d")
    assert "3. Turn towards the target" in guide()
    press(tab, " ")
    assert guide().startswith("4.")
    click_frame(tab, 0.9)  # The rays part.
    assert "give no point" in guide()
    click_frame(tab, 0.48)
    assert "outside the dashed circle" in guide()
    click_frame(tab, 0.3)
    assert guide().startswith("5.")
    press(tab, "Enter", " ", " ")
    assert guide() == "1. Pick a target that you can see, from the list."  # No frames are left.
    pick(tab)
    assert "This one is located" in guide()


def test_an_alert_goes_with_its_cause(url, new_tab):
    tab = new_tab(url)
    click_frame(tab, 0.5)
    assert "Pick a target" in tab.inner_text("#alert")
    pick(tab)
    assert tab.is_hidden("#alert")
    tab.route("**/state", lambda route: route.abort(), times=1)
    tab.wait_for_selector("#alert:has-text('The server has stopped')")
    tab.wait_for_selector("#alert", state="hidden")


def test_after_a_restart_the_old_address_explains_itself(tmp_path, browser):
    with browser.new_page() as tab:
        with serving(tmp_path) as old:
            tab.goto(old)
        with serving(tmp_path, port=urlsplit(old).port):
            tab.wait_for_selector("#alert:has-text('out of date')")
            tab.reload()
            assert tab.inner_text("body").startswith("This address is out of date")
