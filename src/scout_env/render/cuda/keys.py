"""A fragment as one int64, of which a pixel keeps the greatest. 0 is the void.

From the top it holds the inverse depth, the triangle's serial number in its scene, and whether it
is see-through. So the nearest wins, and of equals the last loaded, in whatever order threads come.
"""

import numpy as np

from scout_env.render.cuda.layout import GROUP
from scout_env.render.raster.lane_access import pointer, records
from scout_env.render.raster.lanes import LANES
from scout_env.render.raster.layout import PLACEMENT, Record
from scout_env.render.raster.triangles import Corners
from scout_env.render.raster.vectors import Affine, Vector, transform


def make_key(inverse_depth: float, serial: int, see_through: bool) -> int:
    depth_bits = np.int64(np.float32(inverse_depth).view(np.int32))
    return int((depth_bits << 32) | (serial << 1) | np.int64(see_through))


def inverse_depth_of(key: int) -> np.float32:
    return np.int32(key >> 32).view(np.float32)


def serial_of(key: int) -> int:
    return (key & 0xFFFFFFFF) >> 1


def is_see_through(key: int) -> bool:
    return key & 1 == 1


def index_of(job: Record, layer: int, view: int, pixel: int) -> int:
    """In the job's keys. Pixels count in reading order."""
    return int((layer * job.view_count + view) * job.size_px * job.size_px + pixel)


def key_at(job: Record, layer: int, view: int, pixel: int) -> int:
    return int(pointer(job.keys, np.int64)[index_of(job, layer, view, pixel)])


def group_of(view: Record, serial: int) -> Record:
    return records(view.groups, view.group_count, GROUP)[serial // LANES]


def placement_of(view: Record, serial: int) -> Record:
    placements = records(view.scene.placements, view.scene.placement_count, PLACEMENT)
    return placements[group_of(view, serial).owner]


def corners_of(view: Record, serial: int, to_view: Affine) -> Corners:
    corners = pointer(placement_of(view, serial).corners, np.float32)
    first = 9 * LANES * group_of(view, serial).number + serial % LANES
    return (
        transform(to_view, strided_vector(corners, first)),
        transform(to_view, strided_vector(corners, first + 3 * LANES)),
        transform(to_view, strided_vector(corners, first + 6 * LANES)),
    )


def vertices_of(view: Record, serial: int) -> Vector:
    indices = pointer(placement_of(view, serial).triangles, np.int32)
    first = 3 * (LANES * group_of(view, serial).number + serial % LANES)
    return indices[first], indices[first + 1], indices[first + 2]


def strided_vector(memory: Record, offset: int) -> Vector:
    """One lane of what the CPU loads as three sets of lanes."""
    return memory[offset], memory[offset + LANES], memory[offset + 2 * LANES]
