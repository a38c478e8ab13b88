"""The vertices and polygons that an OBJ file lists."""

import re
from array import array
from collections import Counter, defaultdict
from typing import NamedTuple

from scout_env.errors import InputError
from scout_env.scenes.user.formats.flaws import Flaws
from scout_env.scenes.user.formats.obj.statements import Statement, statements
from scout_env.scenes.user.formats.parts import UNNAMED, PartPath, part_name

ABSENT = -1
FLAT = 0
NO_COLOR = (1.0, 1.0, 1.0)
_SPOILT = re.compile(r"[\x00-\x08\x0e-\x1f]|^[vf]?[-+.\d]")
"""Binary data, or numbers that have lost their keyword. Either may have been a vertex."""
_NO_SUCH_VERTEX = "refers to a vertex that the file does not have; is it cut off?"
FACE_LINES = re.compile(rb"(?:(?<![^\r\n])[ \t]*[fF][ \t](?:[^#\r\n\\]+|\\\s+)*+\r?\n?){1,10000}")


def count_triangles(data: bytes) -> int:
    """Many lines at a time, so that too large a file is refused long before it could be parsed."""
    runs = (match[0].lower().replace(b"\\", b" ") for match in FACE_LINES.finditer(data))
    # A face has three words more than it has triangles: two corners and the "f".
    return sum(max(len(run.split()) - 3 * run.count(b"f"), 0) for run in runs)


class Batch(NamedTuple):
    """What some faces have in common."""

    part: PartPath
    material: str | None
    sides: int


class Faces:
    """Flat arrays, since a list of Python numbers would take many times the file's size."""

    def __init__(self, data: bytes, flaws: Flaws, in_parts: bool) -> None:
        self.positions, self.colors = array("d"), array("f")
        self.uvs, self.normals = array("f"), array("f")
        self.corners: dict[Batch, array[int]] = defaultdict(lambda: array("i"))
        """Each corner's position, uv, normal and smoothing group. The last three may not exist."""
        self.libraries: list[str] = []
        self.unusable: dict[int, InputError] = {}
        """By position: what to raise if a face uses it."""
        self._flaws, self._in_parts = flaws, in_parts
        self._object: PartPath = ()
        self._namesakes = Counter[str]()
        self._part: PartPath = (UNNAMED,)
        self._material: str | None = None
        self._smoothing = FLAT
        self._smoothing_groups = {"off": FLAT, "0": FLAT}
        self._highest: tuple[int, Statement | None] = 0, None
        for statement in statements(data):
            self._read(statement)
            if not statement.is_whole and statement.keyword == "v" and self._ends_unused():
                flaws.add(str(statement.error("is a vertex of no face; is the file cut off?")))
        number, face = self._highest
        if face and number > len(self.positions) // 3:
            raise face.error(_NO_SUCH_VERTEX)

    def _ends_unused(self) -> bool:
        return self._highest[0] < len(self.positions) // 3

    def _read(self, statement: Statement) -> None:
        match statement.keyword:
            case "v":
                self._read_position(statement)
            case "vt":
                u, v, *_ = *self._of_the_look(statement, 1, 2, 3, 4), 0
                self.uvs.extend((u, 1 - v))  # OBJ counts from an image's bottom.
            case "vn":
                self.normals.extend(self._of_the_look(statement, 3))
            case "f":
                self._read_face(statement)
            case "o" if self._in_parts:
                self._namesakes[name := part_name(statement.text)] += 1
                count = self._namesakes[name]
                self._part = self._object = (f"{name} #{count}" if count > 1 else name,)
            case "g" if self._in_parts:
                self._part = (*self._object, part_name(statement.text))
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
            # Lines, curves and hints to other programs are left out.
            case keyword if _SPOILT.search(keyword):
                raise statement.error("is not OBJ; is the file damaged?")

    def _read_position(self, statement: Statement) -> None:
        try:
            numbers = statement.finite_numbers(3, 4, 5, 6, 7, 8, 9)
        except InputError as error:
            if len(statement.words()) < 3:
                raise
            try:
                numbers = statement._replace(text=" ".join(statement.words()[:3])).finite_numbers(3)
            except InputError:
                numbers, self.unusable[len(self.positions) // 3] = [0, 0, 0], error
        self.positions.extend(numbers[:3])
        self.colors.extend(numbers[3:6] if len(numbers) >= 6 else NO_COLOR)

    def _of_the_look(self, statement: Statement, *counts: int) -> list[float]:
        try:
            return statement.numbers(*counts)
        except InputError as error:
            if not statement.is_whole:
                raise
            self._flaws.add(str(error), kind=statement.keyword)
            return [0, 0, 0]

    def _read_face(self, statement: Statement) -> None:
        words = statement.words()
        if not statement.is_whole and (
            len(words) < 3 or words[-1].count("/") != words[0].count("/")
        ):
            raise statement.error("is not a whole face; is the file cut off?")
        if len(words) < 3:  # A loose edge.
            return
        corners = self.corners[Batch(self._part, self._material, len(words))]
        positions, uvs = len(self.positions) // 3, len(self.uvs) // 2
        normals = len(self.normals) // 3
        try:
            for word in words:
                position, uv, normal, *_ = f"{word}//".split("/")
                if (number := int(position)) > self._highest[0]:  # It may come further down.
                    self._highest = number, statement
                if (index := _index(number, positions)) == ABSENT:
                    raise ValueError(word)
                uv_index, normal_index = (
                    _index(int(uv or 0), uvs),
                    _index(int(normal or 0), normals),
                )
                corners.extend((index, uv_index, normal_index, self._smoothing))
        except (ValueError, OverflowError):
            raise statement.error(_NO_SUCH_VERTEX) from None


def _index(number: int, count: int) -> int:
    """OBJ counts from 1, or backwards from the latest."""
    return number - 1 if number >= 0 else max(count + number, ABSENT)
