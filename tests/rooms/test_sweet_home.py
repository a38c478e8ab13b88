"""Homes with Sweet Home 3D's real furniture. `test_homes.py` checks their geometry too."""

import csv
from importlib.resources import files

import numpy as np
import pytest
from support.vulkan import require_maniskill

import scout_env
from scout_env.render.factory import make_renderer
from scout_env.scenes.homes.library.cache import open_library
from scout_env.scenes.sources import find_scene
from scout_env.task.camera import camera_pose, heading_deg

# The object types of AI2-THOR in ProcTHOR's `placement-annotations.json`, less doors and windows.
# A type is spelt as our category is, unless that follows a colon.
THOR_TYPES = """
alarm_clock aluminum_foil apple arm_chair:armchair baseball_bat basket_ball:ball bed blinds book
boots bottle bowl box:cardboard_box bread butter_knife cd candle cart cell_phone chair cloth
clothes_dryer coffee_machine coffee_table counter_top:kitchen_counter credit_card cup desk desk_lamp
desktop dining_table dish_sponge dog_bed dresser:chest_of_drawers dumbbell egg
faucet floor_lamp footstool fork fridge garbage_bag garbage_can:trash_can hand_towel
hand_towel_holder house_plant kettle key_chain knife ladle laptop laundry_hamper:laundry_basket
lettuce light_switch microwave mug newspaper ottoman painting:picture pan:frying_pan
paper_towel_roll pen pencil pepper_shaker pillow:cushion plate plunger pot potato remote_control
room_decor safe salt_shaker scrub_brush shelving_unit:bookshelf shower_curtain shower_head
side_table sink:bathroom_sink soap_bar soap_bottle:soap_dispenser sofa spatula spoon spray_bottle
statue stool tv_stand table_top_decor teddy_bear television tennis_racket tissue_box toaster toilet
toilet_paper toilet_paper_hanger tomato towel towel_holder:towel_rack vacuum_cleaner vase
washing_machine watch watering_can wine_bottle
"""


@pytest.fixture(scope="module")
def library(sweet_home):
    return open_library(sweet_home)


@pytest.fixture(scope="module")
def homes(library):
    return [find_scene(f"train_{seed}", furniture=library).load() for seed in range(300)]


def test_every_model_of_the_table_is_in_the_libraries(library):
    table = files("scout_env.scenes.homes.library").joinpath("sweet_home.csv").read_text("utf-8")
    listed = {(row["id"], row["category"]) for row in csv.DictReader(table.splitlines())}
    assert {(entry.id, entry.category) for entry in library.entries} == listed


def test_training_homes_cover_seventy_of_thors_types_with_words_that_the_env_knows(homes):
    placed = {category for home in homes for category in home.truth.categories}
    types = [each.rpartition(":")[2] for each in THOR_TYPES.split()]
    assert len(types) == 106
    assert len(placed.intersection(types)) >= 70
    assert placed <= set(scout_env.CATEGORIES)
    assert [home.name for home in homes if home.doubts] == []


def views_of(box, rng, count):
    """Poses that look at a box from near it, from the side and from above."""
    centre, size_m = box.mean(axis=0), np.ptp(box, axis=0).max()
    sides = rng.normal(size=(count, 3)) * (1, 1, 0.3) + (0, 0, 0.5)
    sides *= (0.4 + size_m) / np.linalg.norm(sides, axis=1, keepdims=True)
    return np.array([camera_pose(centre + side, *heading_deg(-side)) for side in sides])


def test_every_target_can_be_seen(homes):
    renderer, rng, hidden = (
        make_renderer("raster", "cpu", 1, 96, 96, 1),
        np.random.default_rng(0),
        [],
    )
    for home in homes[:24]:
        renderer.load(0, home)
        for number, obj in enumerate(home.objects):
            shows = (
                (renderer.labels(np.zeros(1, int), pose[None]).instance_ids == number).sum() >= 5
                for pose in views_of(obj.box, rng, 30)
            )
            if not any(shows):
                hidden.append((home.name, obj.id))
    renderer.close()
    assert hidden == []


def test_the_sweep_scores(sweet_home, tmp_path):
    scores = scout_env.evaluate(
        "sweep", out=tmp_path, scenes="train", limit=3, furniture=sweet_home
    )
    assert scores.finished.macro["all_mean_iou"] > 0.55


def test_maniskill_draws_the_same_frame(homes):
    require_maniskill()
    frames = []
    for name in ("raster", "maniskill"):
        renderer = make_renderer(name, "cpu", 1, 192, 256, 1)
        renderer.load(0, homes[0])
        frames.append(renderer.draw(np.zeros(1, int), homes[0].start.task_to_world[None])[0] / 255)
        renderer.close()
    assert -10 * np.log10(np.mean((frames[0] - frames[1]) ** 2)) > 38
