from pathlib import Path

import pytest

from scout_env.errors import InputError
from scout_env.scenes.official.locate import inside


@pytest.mark.parametrize("name", ["../../x", "..\\..\\x", "/x", "../C:/x", "//a/x", "..", "x\0"])
@pytest.mark.parametrize("root", [".", "data"])
def test_a_way_out_is_refused(root, name):
    with pytest.raises(InputError, match="does not lead to a file inside"):
        inside(Path(root), "configs", name)


def test_a_path_may_climb_within_the_folder():
    assert inside(Path("data"), "configs", "..\\objects/./a..glb") == Path("data/objects/a..glb")
