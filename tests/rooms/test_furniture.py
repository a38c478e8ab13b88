"""Real furniture in the generated homes. The libraries here are made of boxes, by the tests."""

import pickle
import shutil
import zipfile
from contextlib import closing

import gymnasium as gym
import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support.command import scout
from support.toys import call

import scout_env
from scout_env.errors import InputError, MissingDataError, ScoutError
from scout_env.records.replay import replay_run
from scout_env.report.pages import write_report
from scout_env.scenes.homes.library import sweet_home
from scout_env.scenes.homes.library.cache import open_library
from scout_env.scenes.sources import find_scene

KITCHEN = "homes_3-kitchen"
HEADER = "mesh,category,width_m,depth_m,height_m,credit\n"
ROWS = (
    "chair.obj,chair,0.44,0.5,0.9,Zoë\n"
    "parts/table.glb,dining_table,1.4,0.8,0.75,\n"
    "chair.obj,safe,,,0.45,\n"
)


def boxes(*bounds):
    """A mesh of boxes, with y up and its front towards +z, as most files have it."""
    return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bounds])


def chair():
    """In arbitrary units, off the origin. Its back is a board at the least z."""
    return boxes([(10, 5, 10), (50, 45, 50)], [(10, 45, 10), (50, 95, 14)])


def table():
    return boxes([(0, 9, 0), (10, 10, 10)], [(4, 0, 4), (6, 9, 6)])


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine/parts").mkdir(parents=True)
    chair().export(tmp_path / "mine/chair.obj")
    table().export(tmp_path / "mine/parts/table.glb")
    (tmp_path / "mine/furniture.csv").write_text(HEADER + ROWS, "utf-8")
    return tmp_path / "mine"


def write_sh3f(path, *models, more=()):
    lines = ["license=CC BY 3.0 \\u00a9 Somebody"]
    for number, keys in enumerate(models, 1):
        usual = {"model": "/m/chair.obj", "width": 44, "depth": 50, "height": 90, "creator": "Zoë"}
        lines += [f"{key}#{number}={value}" for key, value in (usual | keys).items()]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("PluginFurnitureCatalog.properties", "\r\n".join(lines).encode("latin-1"))
        archive.writestr("m/chair.obj", chair().export(file_type="obj"))
        for name, data in more:
            archive.writestr(name, data)
    return path


def model_of(library, category):
    return library.model([entry.category for entry in library.entries].index(category))


def back_of(model):
    """The mean x and y of a chair's topmost vertices."""
    vertices = model.meshes[0].vertices
    return vertices[vertices[:, 2] > 0.99 * model.size[2], :2].mean(axis=0)


def test_a_home_has_the_meshes_at_their_sizes_and_our_shapes_for_the_rest(folder):
    library = open_library(folder)
    real, real_table = model_of(library, "chair"), model_of(library, "dining_table")
    assert_allclose(real.bounds, [[-0.22, -0.25, 0], [0.22, 0.25, 0.9]], atol=1e-6)
    assert_allclose(back_of(real), [0, 0.225], atol=1e-6)
    assert_allclose(model_of(library, "safe").size, [0.2, 0.2, 0.45], atol=1e-6)

    scene = find_scene(KITCHEN, furniture=library).load()
    chairs = [obj for obj in scene.objects if obj.category == "chair"]
    (placed_table,) = (obj for obj in scene.objects if obj.category == "dining_table")
    assert len(chairs) >= 2
    assert {obj.meshes for obj in chairs} == {real.meshes}
    assert placed_table.meshes is real_table.meshes
    for obj in chairs:  # Its front, which is -y, is turned towards the table.
        to_table = placed_table.box.mean(axis=0) - obj.box.mean(axis=0)
        assert -obj.model_to_world[:3, 1] @ to_table > 0.3
    assert any(abs(obj.box[0, 2] - 0.75) < 1e-4 for obj in scene.objects)
    assert "fridge" in scene.truth.categories
    assert (len(scene.objects), scene.doubts) == (40, ())


def test_supports_are_the_open_surfaces_and_none_behind_a_door(folder):
    carcass = [[(0, y, 0), (100, y + 2, 30)] for y in (0, 50, 98)]
    carcass += [[(x, 0, 0), (x + 2, 100, 30)] for x in (0, 98)] + [[(0, 0, 0), (100, 100, 1)]]
    boxes(*carcass).export(folder / "open.obj")
    boxes(*carcass, [(0, 0, 29), (100, 100, 30)]).export(folder / "shut.obj")
    rows = "open.obj,bookshelf,1,0.3,1\nshut.obj,chest_of_drawers,1,0.3,1\n"
    (folder / "furniture.csv").write_text(HEADER + rows)
    shelf, chest = open_library(folder).entries
    found = sorted((each.z, each.headroom) for each in shelf.supports)
    assert_allclose(found, [(0.02, 0.48), (0.52, 0.46), (1, np.inf)], atol=1e-4)
    assert all(0.85 < each.width <= 1 and 0.2 < each.depth <= 0.3 for each in shelf.supports)
    assert [each.z for each in chest.supports] == pytest.approx([1])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace("0.", "0,").replace("1.4", "1,4"),
        lambda text: "sep=,\n" + text + ",,,,,\n\n",
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , ").replace("mesh", "Mesh").replace("_table", " Table"),
        lambda text: text.replace("parts/", "parts\\").replace("\n", ",,\n"),
        lambda text: HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
        lambda text: text.replace("0.44", '"0,44"').replace("0.9", "9E-01"),
    ],
)
def test_the_table_reads_the_same_as_spreadsheets_save_it(folder, saved):
    clean = open_library(folder)
    (folder / "furniture.csv").write_text(saved(HEADER + ROWS), "utf-8", newline="")
    again = open_library(folder)
    assert (again.digest, again.entries) == (clean.digest, clean.entries)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gone.obj,chair,0.4,0.4,0.9", r"gone\.obj is missing"),
        ("chair.obj,chiar,0.4,0.4,0.9", "no category 'chiar'; the nearest are chair"),
        ("chair.obj,chair,44,50,90", "44 x 50 x 90 m.*in metres"),
        ("chair.obj,mug,1,1,1.2", "a mug is"),
        ("chair.obj,chair,0.4,0.4,0.009", "would stretch chair.obj 100 times"),
        ("chair.obj,chair,0.4,-0.4,0.9", "above 0"),
        ("chair.obj,chair,0.4,40 cm,0.9", "depth_m must be a number, not '40 cm'"),
        ("chair.obj,chair,0,4,0,4,0,9", "more cells than the header"),
        ("chair.obj,chair,0.44,0.5,0.9", "it repeats .*row 2"),
    ],
)
def test_a_wrong_row_is_refused_with_its_number(folder, row, cause):
    (folder / "furniture.csv").write_text(f"{HEADER}{ROWS}\n{row}\n", "utf-8")
    with pytest.raises(ScoutError, match=rf"furniture\.csv, row 6: .*{cause}"):
        open_library(folder)


def test_only_an_edit_to_a_file_that_a_model_uses_prepares_it_again(folder, caplog):
    def save_chair(mesh):
        for name, data in trimesh.exchange.gltf.export_gltf(mesh.scene()).items():
            if name.endswith(".bin") or not (folder / name).exists():
                (folder / name).write_bytes(data)

    save_chair(chair())
    (folder / "furniture.csv").write_text(HEADER + "model.gltf,chair,0.44,0.5,0.9\n")
    before = open_library(folder)
    (folder / "preview.png").touch()
    assert open_library(folder) is before
    assert caplog.text.count("Preparing") == 1

    save_chair(boxes([(10, 5, 10), (50, 30, 50)], [(10, 30, 10), (50, 95, 14)]))
    after = open_library(folder)
    assert after.digest != before.digest
    assert_allclose(np.unique(after.model(0).meshes[0].vertices[:, 2]), [0, 0.25, 0.9], atol=1e-6)


def test_the_command_lists_the_categories():
    assert {"sofa", "fork"} <= set(scout("scenes", "furniture").stdout.strip().split(", "))


def test_a_column_in_other_units_is_refused(folder):
    (folder / "furniture.csv").write_text(HEADER.replace("height_m", "height_cm") + ROWS, "utf-8")
    with pytest.raises(InputError, match="height_cm, which would not be read"):
        open_library(folder)


def test_an_sh3f_is_read_by_our_table_with_its_rotation_and_credits(tmp_path):
    half_turn = {"modelRotation": "-1 0 0 0 1 0 0 0 -1"}
    listed = {"id": "Kator Legaz#dining-chair", "name": "Chair"} | half_turn
    path = write_sh3f(tmp_path / "a.sh3f", listed, {"id": "Kator Legaz#other", "name": "Stool"})
    (entry,) = (library := open_library(path)).entries
    assert (entry.category, entry.doubts) == ("chair", ())
    assert_allclose(entry.size, [0.44, 0.5, 0.9], atol=1e-6)
    assert_allclose(back_of(library.model(0)), [0, -0.225], atol=1e-6)
    printed = scout("scenes", "furniture", tmp_path, "--credits", encoding="utf-8").stdout
    assert printed == "Zoë. CC BY 3.0 © Somebody: Kator Legaz#dining-chair\n"


def test_another_sh3f_is_read_by_its_names_with_a_doubt(tmp_path):
    unusable = {"name": "Spaceship"}, {"id": "x#2", "name": "Mug", "height": 200}
    path = write_sh3f(tmp_path / "a.sh3f", {"id": "x#1", "name": "Chair"}, *unusable)
    (doubt,) = find_scene(KITCHEN, furniture=open_library(path)).load().doubts
    assert "from its name alone" in doubt


def test_an_sh3f_writes_nothing_outside_the_cache_and_is_not_unpacked_past_the_limit(
    tmp_path, cache, monkeypatch
):
    escapes = [("../" * n + "escaped", b"x") for n in range(1, 6)] + [(f"{tmp_path}/escaped", b"x")]
    open_library(write_sh3f(tmp_path / "a.sh3f", {"name": "Chair"}, more=escapes))
    assert list(tmp_path.rglob("escaped")) == []
    chair().export(tmp_path / "private.obj")
    outside = {"name": "Chair", "model": "/../../../../../../private.obj"}
    with pytest.raises(InputError, match="outside the library"):
        open_library(write_sh3f(tmp_path / "b.sh3f", outside))

    monkeypatch.setattr(sweet_home, "MAX_UNPACKED_BYTES", 1_000_000)
    bomb = write_sh3f(tmp_path / "c.sh3f", {"name": "Chair"}, more=[("zeros", bytes(2_000_000))])
    with pytest.raises(InputError, match=r"would unpack to 2,00.*limits are 1,000,000"):
        open_library(bomb)
    (tmp_path / "d.sh3f").write_bytes(bomb.read_bytes()[:-30])
    with pytest.raises(InputError, match="not a Sweet Home 3D furniture library"):
        open_library(tmp_path / "d.sh3f")
    assert not list(cache.rglob("zeros"))


def test_held_out_models_are_only_in_the_unseen_homes(folder):
    rows = ""
    for n in range(10):  # Each mesh is listed at two widths, and has a height of its own.
        chair().apply_scale(n + 1).export(folder / f"{n}.obj")
        rows += "".join(f"{n}.obj,chair,{wide},0.5,{0.8 + n / 100}\n" for wide in (0.42, 0.44))
    (folder / "furniture.csv").write_text(HEADER + rows)
    library = open_library(folder)

    def heights(*names):
        scenes = [find_scene(name, furniture=library).load() for name in names]
        chairs = [obj for scene in scenes for obj in scene.objects if obj.category == "chair"]
        return {round(obj.box[1, 2], 3) for obj in chairs}

    seen = heights(*(f"homes_{n}-kitchen" for n in range(40)), "train_0", "validation_000")
    unseen = heights(*(f"homes_{n}-kitchen-unseen" for n in range(12)), "unseen_000")
    assert (len(seen), len(unseen), seen & unseen) == (8, 2, set())


def test_furniture_that_cannot_complete_a_room_gives_way_to_ours_with_a_doubt(folder):
    trimesh.creation.icosphere().export(folder / "ball.obj")
    (folder / "furniture.csv").write_text(HEADER + "ball.obj,desk,0.8,0.8,0.8\n")
    scene = find_scene("homes_0-office", furniture=open_library(folder)).load()
    assert "monitor" in scene.truth.categories
    assert "did not fit" in scene.doubts[0]


@pytest.mark.parametrize("scenes", ["rooms", ["train", "rooms_003"]])
def test_rooms_refuses_furniture(folder, scenes):
    with pytest.raises(InputError, match="rooms suite never changes"):
        gym.make("SpatialScout-v0", scenes=scenes, furniture=folder)


def test_a_run_records_the_digest_and_replays_without_the_folder(folder, tmp_path):
    task = {"out": tmp_path / "run", "scenes": KITCHEN, "image_size": 64, "max_images": 8}
    digest = open_library(folder).digest
    assert scout_env.evaluate("sweep", furniture=folder, **task).variants == [f"furniture={digest}"]
    assert str(folder) not in (tmp_path / "run/run.json").read_text()

    moved = shutil.move(folder, tmp_path / "moved")
    assert list(replay_run(tmp_path / "run", None)) == [(KITCHEN, None)]
    write_report([tmp_path / "run"], tmp_path)
    (page,) = tmp_path.glob("report.files/*.html")
    assert "is not the scene that was played" not in page.read_text("utf-8")
    assert scout_env.evaluate("sweep", furniture=moved, **task).mixed == []
    table().export(moved / "chair.obj")
    with pytest.raises(InputError, match=f"furniture was {digest} and is now"):
        scout_env.evaluate("sweep", furniture=moved, **task)
    with pytest.raises(MissingDataError, match="has not been prepared"):
        open_library("0" * 16)


def test_workers_and_states_give_the_same_furnished_homes(folder):
    task = {"scenes": "homes-kitchen", "furniture": folder, "image_size": 32}
    frames = []
    for workers in (0, 1):
        with closing(gym.make_vec("SpatialScout-v0", 2, scene_workers=workers, **task)) as envs:
            frames.append(envs.reset(seed=5)[0]["rgb"].copy())
    assert np.array_equal(*frames)

    with gym.make("SpatialScout-v0", **task) as env:
        env.reset(seed=5)
        shown = env.step([call("rotate_camera", yaw_deg=40, pitch_deg=0), call("capture_image")])[0]
        state = pickle.loads(pickle.dumps(env.unwrapped.get_state()))
    with gym.make("SpatialScout-v0", **task) as env:
        assert np.array_equal(env.reset(options={"state": state})[0]["rgb"], shown["rgb"])
    with gym.make("SpatialScout-v0", image_size=32) as plain:
        plain.reset(seed=0)
        with pytest.raises(InputError, match="had other targets"):
            plain.reset(options={"state": state})
