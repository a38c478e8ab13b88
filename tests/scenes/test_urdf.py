import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.gltf_builder import TRIANGLE, Gltf

from scout_env.errors import InputError, MissingDataError
from scout_env.scenes.user.formats.urdf import read_urdf

ARM = """<robot name="arm">
  <link name="hand">
    <visual>
      <origin xyz="0 0.5, 0"/>
      <geometry><mesh filename="part.glb" scale="2, 3, 4"/></geometry>
    </visual>
    <collision><geometry><box size="9 9 9"/></geometry></collision>
  </link>
  <link name="base"/>
  <link name="elbow"/>
  <joint name="wrist" type="revolute">
    <origin xyz="1 0 0" rpy="0.3 -0.7 1.9"/><parent link="elbow"/><child link="hand"/>
  </joint>
  <joint name="shoulder" type="fixed">
    <origin xyz="0 0 2" rpy="1.5 0 0"/><parent link="base"/><child link="elbow"/>
  </joint>
</robot>"""


def write(folder, text):
    Gltf().save_glb(folder / "part.glb")
    (folder / "arm.urdf").write_text(text)
    return folder / "arm.urdf"


def test_links_hang_from_their_joints_and_scale_about_the_root(tmp_path):
    (mesh,) = read_urdf(write(tmp_path, ARM), scale=0.4)
    in_hand = np.multiply(TRIANGLE, [2, 3, 4]) + np.array([0, 0.5, 0])
    in_elbow = Rotation.from_euler("xyz", [0.3, -0.7, 1.9]).apply(in_hand) + np.array([1, 0, 0])
    in_base = Rotation.from_euler("x", 1.5).apply(in_elbow) + np.array([0, 0, 2])
    assert_allclose(mesh.vertices, 0.4 * in_base, atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        ("</robot>", "", InputError, "cut off"),
        ("1 0 0", "1 0", InputError, "three finite numbers"),
        ("1 0 0", "1 nan 0", InputError, "three finite numbers"),
        ("1 0 0", "1 x 0", InputError, "three finite numbers"),
        ("<mesh", "<sphere", InputError, "<sphere>"),
        ("visual", "collision", InputError, "no link has a <visual>"),
        ('<parent link="base"/>', "", InputError, "no <parent>"),
        ('<parent link="base"/>', '<parent link="hand"/>', InputError, "loop"),
        ("part.glb", "gone.glb", MissingDataError, "gone.glb is missing"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, old, new, error, cause):
    with pytest.raises(error, match=rf"arm\.urdf.*{cause}"):
        read_urdf(write(tmp_path, ARM.replace(old, new)))
