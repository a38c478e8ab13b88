import itertools

import numpy as np
import pytest
from support.toys import rotation

from scout_env.task.camera import camera_pose, heading_deg, intrinsic_matrix, invert, project
from scout_env.task.faults import Fault
from scout_env.task.triangulation import Rays, pixel_rays, triangulate


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def fault_of(origins, directions):
    rays = Rays(np.array([origins], float), unit(np.array([directions], float)))
    return triangulate(rays, np.ones((1, len(origins)), bool)).faults[0]


def test_the_camera_matches_scipy_and_the_published_focal_length():
    for yaw, pitch in np.random.default_rng(0).uniform(-85, 85, (20, 2)):
        pose = camera_pose([1, 2, 3], yaw, pitch)
        np.testing.assert_allclose(pose[:3, :3], rotation(yaw, pitch), atol=1e-12)
        np.testing.assert_allclose(invert(pose), np.linalg.inv(pose), atol=1e-12)
    assert intrinsic_matrix(512)[0, 0] == pytest.approx(468.6049, abs=1e-4)


def test_projecting_a_point_and_triangulating_it_returns_it():
    rng = np.random.default_rng(1)
    points, positions = rng.uniform(-5, 5, (500, 1, 3)), rng.uniform(-5, 5, (500, 4, 3))
    yaw, pitch = heading_deg(points - positions) + rng.uniform(-20, 20, (2, 500, 4))
    poses, intrinsics = camera_pose(positions, yaw, pitch), intrinsic_matrix(384)
    pixels, _ = project(poses, intrinsics, points)
    used = rng.permuted(np.arange(4) < rng.integers(2, 5, (500, 1)), axis=1)
    pixels[~used] = np.nan

    met = triangulate(pixel_rays(poses, intrinsics, pixels), used)

    assert not met.faults.any()
    np.testing.assert_allclose(met.points, points[:, 0], atol=1e-8)


def test_noisy_rays_give_what_least_squares_gives():
    rng = np.random.default_rng(2)
    origins = rng.uniform(-3, 3, (100, 5, 3))
    directions = unit(unit([0, 0, 8] - origins) + rng.normal(0, 0.02, origins.shape))

    met = triangulate(Rays(origins, directions), np.ones((100, 5), bool))

    for row, (starts, ways) in enumerate(zip(origins, directions, strict=True)):
        across = np.array([np.eye(3) - np.outer(way, way) for way in ways])
        point = np.linalg.lstsq(across.reshape(-1, 3), (across @ starts[..., None]).ravel())[0]
        distances = np.linalg.norm(np.cross(point - starts, ways), axis=-1)
        widest = max(np.arccos(a @ b) for a, b in itertools.combinations(ways, 2))
        np.testing.assert_allclose(met.points[row], point, atol=1e-9)
        np.testing.assert_allclose(met.ray_distances_m[row], distances, atol=1e-9)
        assert met.rms_m[row] == pytest.approx(np.sqrt(np.mean(distances**2)))
        assert met.parallax_deg[row] == pytest.approx(np.degrees(widest))


@pytest.mark.parametrize("views", [2, 3, 10])
def test_the_condition_limit_is_where_lapack_puts_it(views):
    rng = np.random.default_rng(3)
    spread = 10 ** np.concatenate([rng.uniform(-3.3, -2.5, 3000), rng.uniform(-9, 1, 1000)])
    ways = unit(rng.normal(size=(4000, 1, 3))) + spread[:, None, None] * rng.normal(
        size=(4000, views, 3)
    )
    ways = unit(ways) * rng.choice([-1, 1], (4000, views, 1))
    met = triangulate(Rays(rng.normal(size=ways.shape) * 9, ways), np.ones((4000, views), bool))
    too_high = np.linalg.cond(views * np.eye(3) - ways.mT @ ways) > 1e6
    assert 0.2 < too_high.mean() < 0.8
    assert np.array_equal(met.faults == Fault.PARALLEL_RAYS, too_high)


@pytest.mark.parametrize(
    ("origins", "directions", "fault"),
    [
        ([[0, 0, 0], [0, 0.05, 0]], [[1, 0, 0], [1, -0.05, 0]], Fault.NONE),
        ([[0, 0, 0], [0, 0.049, 0]], [[1, 0, 0], [1, -0.05, 0]], Fault.SHORT_BASELINE),
        # Only the outer two of these are far enough apart.
        ([[0, 0, 0], [0, 0.03, 0], [0, -0.03, 0]], [[1, 0, 0], [1, -0.03, 0], [1, 0.03, 0]], 0),
        ([[0, 0, 0], [0, 1, 0]], [[1, 0, 0], [1, 0, 0]], Fault.PARALLEL_RAYS),
        # Two rays at a small angle have a condition number of 4 / angle^2.
        ([[0, 0, 0], [0, 1, 0]], [[1, 0, 0], [1, -0.00199, 0]], Fault.PARALLEL_RAYS),
        ([[0, 0, 0], [0, 1, 0]], [[1, 0, 0], [1, -0.00201, 0]], Fault.NONE),
        ([[0, 0, 0], [0, 1, 0]], [[1, 0, 0], [1, 0.2, 0]], Fault.BEHIND_CAMERA),
        ([[0, 0, 0], [1, 1, 0]], [[1, 0, 0], [0, 1, 0]], Fault.BEHIND_CAMERA),
    ],
)
def test_degenerate_rays_get_their_fault(origins, directions, fault):
    assert fault_of(origins, directions) == fault
