"""The light that the catalog's colours are chosen for."""

from scout_env.scenes.lights import DirectionalLight, Lights

# Nothing casts a shadow, so directional lights reach every room. These three give each of a box's
# six faces a brightness of its own, and the last stands in for light that the floor throws back.
DAYLIGHT = Lights(
    ambient=(0.41, 0.4, 0.39),
    directionals=(
        DirectionalLight((0.5, 0.9, -1), (1.9, 1.85, 1.75)),
        DirectionalLight((-0.6, -1, -0.4), (1.15, 1.15, 1.2)),
        DirectionalLight((0.15, 0.1, 1), (0.6, 0.58, 0.55)),
    ),
)
