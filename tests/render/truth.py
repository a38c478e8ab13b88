"""What a renderer should draw, worked out slowly in float64 and by other means."""

import numpy as np
from scipy.ndimage import map_coordinates

from scout_env.render.protocol import NO_TARGET
from scout_env.task.camera import FAR_M, NEAR_M


def pixel_rays(size):
    """(size, size, 3) in the camera's axes, with a forward part of 1."""
    slopes = -(2 * (np.arange(size) + 0.5) / size - 1) * np.tan(0.5)
    left, up = np.meshgrid(slopes, slopes)
    return np.stack([np.ones_like(left), left, up], axis=-1)


def ray_cast(scene, camera, size):
    """Instance ids and depth, from every ray against every triangle (Moller and Trumbore)."""
    rays, eye = pixel_rays(size) @ camera[:3, :3].T, camera[:3, 3]
    ids, nearest = np.full((size, size), NO_TARGET), np.full((size, size), np.inf)
    parts = [(NO_TARGET, mesh, np.eye(4)) for mesh in scene.stage]
    parts += [(n, m, obj.model_to_world) for n, obj in enumerate(scene.objects) for m in obj.meshes]
    for instance, mesh, pose in parts:
        for a, b, c in (mesh.vertices @ pose[:3, :3].T + pose[:3, 3])[mesh.triangles]:
            p, q = np.cross(rays, c - a), np.cross(eye - a, b - a)
            det = p @ (b - a)
            u, v, depth = p @ (eye - a) / det, rays @ q / det, (c - a) @ q / det
            hit = (u >= 0) & (v >= 0) & (u + v <= 1) & ((det > 0) | mesh.material.double_sided)
            hit &= (depth >= NEAR_M) & (depth <= FAR_M) & (depth < nearest)
            ids[hit], nearest[hit] = instance, depth[hit]
    return ids, np.where(np.isinf(nearest), 0, nearest)


def sample(texture, uv, srgb=False):
    values = texture.pixels / 255
    if srgb:
        values = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    height, width, _ = values.shape
    at = [uv[..., 1] * height - 0.5, uv[..., 0] * width - 0.5]
    return np.dstack(
        [map_coordinates(values[..., n], at, order=1, mode="grid-wrap") for n in range(3)]
    )


def lit_panel(material, lights, size, distance, uv_range):
    """The levels of `props.panel`, as seen from the origin."""
    points = pixel_rays(size) * distance
    uv = uv_range[0] + (0.5 - points[..., 1:] / (1.2 * distance)) * np.ptp(uv_range)
    albedo, emission = np.array(material.color[:3]), np.array(material.emission)
    roughness, metallic, normal = material.roughness, material.metallic, np.array([-1.0, 0, 0])
    if material.color_texture:
        albedo = sample(material.color_texture, uv, srgb=True)
    if material.emission_texture:
        emission = sample(material.emission_texture, uv, srgb=True)
    if material.metallic_roughness_texture:
        _, roughness, metallic = np.dsplit(sample(material.metallic_roughness_texture, uv), 3)
    if material.normal_texture:
        right_up_out = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]])
        normal = _unit((2 * sample(material.normal_texture, uv) - 1) @ right_up_out)

    sources = [(-_unit(np.array(light.direction)), light.color) for light in lights.directionals]
    for light in lights.points:
        offset = light.position - points
        sources.append((_unit(offset), light.color / _dot(offset, offset)))
    total = emission + albedo * lights.ambient + np.zeros_like(points)
    for to_light, color in sources:
        total += color * _reflectance(albedo, roughness, metallic, normal, to_light, -_unit(points))
    return 255 * total.clip(0, 1) ** (1 / 2.2)


def _reflectance(albedo, roughness, metallic, normal, to_light, to_eye):
    """Karis's real-time form of Cook-Torrance, times the cosine."""
    half = _unit(to_light + to_eye)
    n_l, n_v, n_h = (_dot(normal, other).clip(0, 1) for other in (to_light, to_eye, half))
    v_h = _dot(to_eye, half)
    f0 = 0.04 * (1 - metallic) + albedo * metallic
    fresnel = f0 + (1 - f0) * 2 ** ((-5.55473 * v_h - 6.98316) * v_h)
    distribution = roughness**4 / (np.pi * (n_h**2 * (roughness**4 - 1) + 1) ** 2)
    k = (roughness + 1) ** 2 / 8
    visibility = 1 / (4 * (n_l * (1 - k) + k) * (n_v * (1 - k) + k))
    return n_l * (albedo * (1 - metallic) / np.pi + fresnel * distribution * visibility)


def _dot(a, b):
    return np.sum(a * b, axis=-1, keepdims=True)


def _unit(vectors):
    return vectors / np.sqrt(_dot(vectors, vectors))


def psnr_db(a, b):
    return 10 * np.log10(255**2 / np.mean((np.asarray(a, float) - b) ** 2))
