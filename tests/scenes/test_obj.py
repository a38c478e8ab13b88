import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from support.gltf_builder import TRIANGLE, image_file

from scout_env.errors import InputError, ScoutWarning
from scout_env.scenes.user.formats.models import open_model

POINTS = "v 0 0 0\nv 1 0 0\nv 0 2 0\n"
OBJ = f"mtllib model.mtl\n{POINTS}vt 0 0\nvt 1 0\nvt 0 1\nusemtl wood\nf 1/1 2/2 3/3\n"
MTL = "newmtl wood\nKd 0 0 0\nmap_Kd wood.png\n"


@pytest.fixture
def read(tmp_path):
    def read(obj=OBJ, mtl=MTL):
        (tmp_path / "wood.png").write_bytes(image_file((200, 100, 50)))
        (tmp_path / "model.mtl").write_bytes(mtl.encode())
        (tmp_path / "model.obj").write_bytes(obj.encode(errors="surrogateescape"))
        file = open_model(tmp_path / "model.obj")
        meshes = file.meshes()
        assert file.triangle_count == sum(len(mesh.triangles) for mesh in meshes)
        return meshes

    return read


def area_vectors(mesh):
    a, b, c = mesh.vertices[mesh.triangles.T]
    return np.cross(b - a, c - a) / 2


@pytest.mark.parametrize(
    "text",
    [
        f"{POINTS}f 1 2 3",
        f"v 9 9 9\n{POINTS}f -3 -2 -1\nv 8 8 8\nl 1 5\n",
        f"\ufeff{POINTS}f 1 2 \\\n 3\n".replace("\n", "\r\n"),
        f"{POINTS}f 1 2 3\n".replace("\n", "\r"),
        f"# caf\udce9 in Latin-1\n{POINTS}usemtl None\n\tf\t1//  2// 3// # 4 5\n",
        f"f 1 2 3\n{POINTS}v nan 0 0\n",
        f"{POINTS}vc 1 2\nf 1 2\nf 1/7 2 3/0/9#x\n\x1a",
        f"{POINTS}vn 0 0 7\nf 1//1 2//1 3//-1\n",
    ],
)
def test_ways_to_write_one_triangle(read, text):
    (mesh,) = read(text)
    assert_array_equal(mesh.vertices[mesh.triangles], [TRIANGLE])
    assert_array_equal(mesh.normals, [[0, 0, 1]] * 3)


@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 0), (2, 1), (0, 1)], 2),
        ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
        ([(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], 7),
        ([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], 8),
    ],
    ids=["rectangle", "dart", "u", "frame"],
)
def test_a_polygon_is_covered_exactly_from_any_first_corner(read, outline, area):
    points = "".join(f"v {x} {y} 0\n" for x, y in outline)
    for first in range(len(outline)):
        corners = " ".join(map(str, np.roll(np.arange(len(outline)) + 1, first)))
        areas = area_vectors(*read(f"{points}f {corners}\n"))[:, 2]
        assert areas.min() >= 0
        assert areas.sum() == area


@pytest.mark.parametrize(("group", "normal"), [("off", [0, 0, 1]), ("1", [0.5**0.5, 0, 0.5**0.5])])
def test_smoothing_groups(read, group, normal):
    (mesh,) = read(f"{POINTS}v 0 0 1\ns {group}\nf 1 2 3\nf 1 3 4\n")
    assert_allclose(mesh.normals[0], normal, atol=1e-6)


def test_another_programs_export_equals_its_source(shared, tmp_path):
    source = shared / "gltf/BoxTextured/glTF-Binary/BoxTextured.glb"
    trimesh.load(source).export(tmp_path / "box.obj")
    (ours,), (theirs,) = open_model(tmp_path / "box.obj").meshes(), open_model(source).meshes()
    assert_allclose(ours.vertices[ours.triangles], theirs.vertices[theirs.triangles], atol=1e-6)
    assert_allclose(ours.uvs[ours.triangles], theirs.uvs[theirs.triangles], atol=1e-6)
    assert_array_equal(ours.material.color_texture.pixels, theirs.material.color_texture.pixels)


def test_each_material_has_a_mesh(read):
    mtl = f"{MTL}newmtl glass #2\nKd 0.1 0.2 0.3\nKe 1\nTr 0.25\nNs 250\n"
    wood, glass = read(f"{OBJ}usemtl glass #2\nf 1 2 3\n", mtl)
    assert_array_equal(wood.material.color_texture.pixels[0, 0], [200, 100, 50, 255])
    assert_array_equal(wood.uvs, [[0, 1], [1, 1], [0, 0]])
    assert (glass.material.color, glass.material.roughness) == ((0.1, 0.2, 0.3, 0.75), 0.5)
    assert glass.material.emission == (1, 1, 1)


@pytest.mark.parametrize("name", ["..\\mes images\\2 é.png", '"C:\\Users\\Zoé\\2 é.png"'])
def test_names_from_windows_and_a_maps_options(read, tmp_path, name):
    (folder := tmp_path / "mes images").mkdir()
    (folder / "2 é.png").write_bytes(image_file((1, 2, 3)))
    (folder / "a b.mtl").write_text(f"newmtl wood\nmap_Kd -s 2 3 -bm 1 -o .5 1 0 {name}", "utf-8")
    (mesh,) = read(OBJ.replace("model.mtl", "model.mtl mes images\\a b.mtl"), mtl="")
    assert_array_equal(mesh.material.color_texture.pixels[0, 0], [1, 2, 3, 255])
    assert_array_equal(mesh.uvs, [[0.5, 0], [2.5, 0], [0.5, -3]])


def test_an_opacity_map(read, tmp_path):
    (tmp_path / "mask.png").write_bytes(image_file((70, 70, 70)))
    (mesh,) = read(mtl=f"{MTL}map_d mask.png\n")
    assert_array_equal(mesh.material.color_texture.pixels[0, 0], [200, 100, 50, 70])


@pytest.mark.parametrize("color", ["1 0.5 0", "255 127.5 0"])
def test_vertex_colours(read, color):
    (mesh,) = read(POINTS.replace("\n", f" {color}\n") + "f 1 2 3\n")
    assert_allclose(mesh.material.color, [1, 0.214, 0, 1], atol=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "error", "cause"),
    [
        (" 3/3\n", "", InputError, "line 9.*cut off"),
        ("/3\n", "", InputError, "line 9.*cut off"),
        ("f 1/1 2/2 3/3\n", "", InputError, "no faces"),
        ("3/3", "4/3", InputError, "line 9.*does not have"),
        ("3/3", "0/3", InputError, "line 9.*does not have"),
        ("v 1 0 0", "v 1,5 0 0", InputError, "line 3.*not a number"),
        ("v 1 0 0", "v -1.#IND00 0 0", InputError, "line 3.*-1.#IND00, as Windows"),
        ("v 1 0 0", "1 0 0", InputError, "line 3.*damaged"),
        ("3/3\n", "3/3\nvn 0 1", InputError, "line 10.*cut off"),
        ("v 1 0 0", "v nan 0 0", InputError, "line 3.*NaN"),
        ("v 1 0 0", "v 1e99 0 0", InputError, "too large"),
        ("vt 0 0", "surf 0 1 0 1 1 2 3", InputError, "NURBS"),
        ("3/3\n", "3/3\n\0\0\0", InputError, "line 10.*damaged"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(read, old, new, error, cause):
    with pytest.raises(error, match=rf"model\.obj: .*{cause}"):
        read(OBJ.replace(old, new), MTL.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("wood.png", "C:\\art\\gone.png", r"the image C:\\art\\gone\.png is missing"),
        ("wood.png", "model.mtl", r"the image model\.mtl is .*not an image"),
        ("newmtl wood", "newmtl wo", r"model\.mtl has no material 'wood'"),
        (MTL, MTL.encode("utf-16-le").decode(), r"model\.mtl is not text in UTF-8"),
        ("Kd 0 0 0", "Ke 0 0", "line 2"),
        ("vt 0 0", "vt 0 0\nvn -1.#IND -1.#IND -1.#IND\nvn 1.#QNAN 0 0", "line 6.*has -1.#IND"),
    ],
)
def test_what_changes_only_the_look_gives_one_warning(read, old, new, cause):
    with pytest.warns(ScoutWarning, match=rf"model\.obj may look wrong: .*{cause}") as caught:
        (mesh,) = read(OBJ.replace(old, new), MTL.replace(old, new))
    assert len(caught) == 1
    assert_array_equal(mesh.vertices, TRIANGLE)
    assert np.isfinite(mesh.normals).all()


@pytest.mark.parametrize(
    "place", ["WOOD2.PNG", "Textures/wood2.png", "materials/textures/wood2.png"]
)
def test_a_texture_is_found_where_archives_leave_it(read, tmp_path, place):
    (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / place).write_bytes(image_file((1, 2, 3)))
    (mesh,) = read(OBJ.replace("model.mtl", "old name.mtl"), MTL.replace("wood.png", "x/wood2.png"))
    assert_array_equal(mesh.material.color_texture.pixels[0, 0], [1, 2, 3, 255])


def test_a_doubt_about_a_name_in_latin_1_can_be_written_as_utf_8(tmp_path):
    (tmp_path / "a.obj").write_bytes(f"mtllib caf\xe9.mtl\n{POINTS}f 1 2 3\n".encode("latin-1"))
    file = open_model(tmp_path / "a.obj")
    with pytest.warns(ScoutWarning):
        file.meshes()
    assert rb"caf\udce9.mtl is missing" in file.doubts[0].encode()


def test_only_a_face_with_a_twin_is_one_sided(read):
    quad = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
    lone, twins = read(f"{quad}{quad}v 0 0 1\nf 1 2 3 9\nf 1 2 3 4\nf 7 6 5 8\n")
    assert (lone.material.double_sided, len(lone.triangles)) == (True, 2)
    assert (twins.material.double_sided, len(twins.triangles)) == (False, 4)


def test_tr_1_alone_is_opaque(read):
    assert read(mtl="newmtl wood\nTr 1\n")[0].material.color[3] == 1
