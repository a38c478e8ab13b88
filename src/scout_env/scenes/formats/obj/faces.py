"""The vertices and polygons that an OBJ file lists."""

import re
from array import array
from collections import defaultdict

from scout_env.scenes.formats.obj.statements import Statement, statements

ABSENT = -1
FLAT = 0
NO_COLOR = (1.0, 1.0, 1.0)
UNDRAWN = {
    *("o", "g", "mg", "l", "p", "vp", "cstype", "deg", "curv", "curv2", "parm", "end"),
    *("usemap", "maplib", "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"),
}
"""Groups, lines, curves and hints to other renderers."""

FACE_LINES = re.compile(rb"(?:(?<![^\r\n])[ \t]*[fF][ \t](?:[^#\r\n\\]+|\\\s+)*+\r?\n?){1,10000}")


def count_triangles(data: bytes) -> int:
    """Many lines at a time, so that too large a file is refused long before it could be parsed."""
    runs = (match[0].lower().replace(b"\\", b" ") for match in FACE_LINES.finditer(data))
    # A face has three words more than it has triangles: two corners and the "f".
    return sum(len(run.split()) - 3 * run.count(b"f") for run in runs)


class Faces:
    """Flat arrays, since a list of Python numbers would take many times the file's size."""

    def __init__(self, data: bytes) -> None:
        self.positions, self.colors = array("d"), array("f")
        self.uvs, self.normals = array("f"), array("f")
        self.corners: dict[tuple[str | None, int], array[int]] = defaultdict(lambda: array("i"))
        """By material and number of sides: each corner's position, uv, normal, smoothing group."""
        self.libraries: list[str] = []
        self._material: str | None = None
        self._smoothing = FLAT
        self._smoothing_groups = {"off": FLAT, "0": FLAT}
        for statement in statements(data):
            self._read(statement)

    def _read(self, statement: Statement) -> None:
        match statement.keyword:
            case "v":
                numbers = statement.finite_numbers(3, 4, 6, 7)
                self.positions.extend(numbers[:3])
                self.colors.extend(numbers[3:6] if len(numbers) >= 6 else NO_COLOR)
            case "vt":
                u, v, *_ = *statement.numbers(1, 2, 3), 0
                self.uvs.extend((u, 1 - v))  # OBJ counts from an image's bottom.
            case "vn":
                self.normals.extend(statement.numbers(3))
            case "f":
                self._read_face(statement)
            case "s":
                groups = self._smoothing_groups
                self._smoothing = groups.setdefault("".join(statement.words()), len(groups))
            case "usemtl":
                self._material = statement.text
            case "mtllib":
                # Spaces both part the names and occur within them.
                self.libraries += re.split(r'(?i)(?<=\.mtl)"?\s+', statement.text)
            case "surf":
                raise statement.error("is a free-form (NURBS) surface; export it as polygons")
            case keyword if keyword not in UNDRAWN:
                raise statement.error("is not OBJ; is the file damaged?")

    def _read_face(self, statement: Statement) -> None:
        words = statement.words()
        if len(words) < 3 or words[-1].count("/") != words[0].count("/"):
            raise statement.error("is not a whole face; is the file cut off?")
        corners = self.corners[self._material, len(words)]
        positions, uvs = len(self.positions) // 3, len(self.uvs) // 2
        normals = len(self.normals) // 3
        try:
            for word in words:
                position, uv, normal, *_ = f"{word}//".split("/")
                corners.append(_index(position, positions))
                corners.append(_index(uv, uvs) if uv and uvs else ABSENT)
                corners.append(_index(normal, normals) if normal and normals else ABSENT)
                corners.append(self._smoothing)
        except ValueError:
            raise statement.error("refers to a v, vt or vn that is not above it") from None


def _index(word: str, count: int) -> int:
    """OBJ counts from 1, or backwards from the latest."""
    number = int(word)
    if not 0 < abs(number) <= count:
        raise ValueError(word)
    return number - 1 if number > 0 else count + number
