"""Scenes stay ready after their episodes, within a limit on memory."""

import gc
import tracemalloc
import weakref
from dataclasses import replace

import numpy as np
from render import props

from scout_env.render.raster.packing import pack_scene
from scout_env.scenes import Homes
from scout_env.scenes.bank import BankSize, SceneBank
from scout_env.scenes.mesh import Material
from scout_env.scenes.pool import ScenePool
from scout_env.scenes.sources import find_scene
from scout_env.scenes.texture import Mipmap, Texture


def heavy_scene():
    """Its texture decodes to 4 MB."""
    texture = Texture(lambda: Mipmap.of(np.zeros((1000, 1000, 4), np.uint8)))
    return props.scene_of(props.panel(1, Material(color_texture=texture)))


def test_the_scene_that_was_used_longest_ago_leaves_first():
    scenes, held = (
        [replace(heavy_scene(), name=name) for name in "abcd"],
        SceneBank(BankSize(13e6, 0)),
    )
    for number in (0, 1, 2, 0, 3, 3):
        held.keep(scenes[number], one_off=False)
        pack_scene(scenes[number])  # It decodes the texture, as a renderer does after the load.
    alive = list(map(weakref.ref, scenes))
    scenes.clear()
    assert [bool(each()) for each in alive] == [True, False, True, True]


def test_what_scenes_share_counts_once():
    scene, held = heavy_scene(), SceneBank(BankSize(5e6, 0))
    pack_scene(scene)
    for number in range(100):
        held.keep(replace(scene, name=str(number)), one_off=False)
    assert len(held._scenes) == 100


def test_a_fixed_suite_stays_whole_and_an_endless_one_only_in_part():
    pool = ScenePool([Homes(count=10).name, "train"], bank_size=BankSize(1e9, 3))
    names = [*pool.names[:10], *(f"train_{seed}" for seed in range(10))]
    alive = [weakref.ref(pool.load(name)) for name in names]
    assert [bool(each()) for each in alive] == [True] * 10 + [False] * 7 + [True] * 3


def test_the_counted_bytes_are_near_the_allocated_ones():
    names = [f"train_{seed}" for seed in range(20)]
    pool = ScenePool(names, bank_size=BankSize(1e9, 3))
    with_the_same_models = [find_scene(name).load() for name in names]
    for number, scene in enumerate(with_the_same_models):
        twin = replace(scene, name=str(number))
        pool._bank.keep(twin, one_off=False)
        pack_scene(twin)
    before = pool._bank.used_bytes
    tracemalloc.start()
    try:
        for scene in map(pool.load, names):
            assert pack_scene(scene).record
            assert scene.truth.ids
        gc.collect()
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.8 < (pool._bank.used_bytes - before) / allocated < 1.25
