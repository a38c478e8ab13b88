import pickle

import numpy as np
import pytest
from rooms.probing import corners_of, heights_over

from scout_env.scenes.rooms.first_room import DEPTH, HEIGHT, WIDTH, first_room


@pytest.fixture(scope="module")
def room():
    return first_room()


def test_ids_are_distinct_and_in_an_order_that_tells_nothing(room):
    assert list(room.truth.ids) == sorted(set(room.truth.ids))


def test_everything_is_indoors_and_the_camera_is_clear_of_it(room):
    low, high = room.truth.boxes.swapaxes(0, 1)
    assert (low >= np.array([-WIDTH / 2, -DEPTH / 2, 0]) - 1e-3).all()
    assert (high <= np.array([WIDTH / 2, DEPTH / 2, HEIGHT]) + 1e-3).all()
    camera = np.array(room.start.position)
    assert np.linalg.norm(camera.clip(low, high) - camera, axis=1).min() > 0.5


def test_nothing_floats(room):
    in_world = {
        obj: corners_of([mesh.transformed(obj.model_to_world) for mesh in obj.meshes])
        for obj in room.objects
    }
    for obj in room.objects:
        if obj.box[0, 2] > 0 and obj.category != "picture":
            others = np.concatenate([in_world[other] for other in room.objects if other is not obj])
            below = heights_over(others, obj.box.mean(axis=0)[None, :2])
            assert np.abs(below - obj.box[0, 2]).min() < 0.012, obj.id


def test_it_survives_a_pickle(room):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(room)).truth.boxes, room.truth.boxes)
