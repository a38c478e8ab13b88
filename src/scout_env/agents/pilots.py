"""Turns chosen views into calls: `Pilot` for a free camera, and `Navigator` for a solid one.

A solid camera explores first, and serves as its own range finder.
From a *station* the camera jumps far out and back in each direction, and a blocked jump marks a
wall. Each new station lies on such a jump, so the stations form a tree of open paths. A route
follows the tree, and leaves it only for its last leg. Even if that leg is blocked, the way back is
open, so one turn can hold many routes without waiting for their results.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from scipy.spatial import KDTree

from scout_env.agents.calls import call, jump
from scout_env.arrays import Bools, Floats
from scout_env.mapping.free_space import DIRECTIONS, RAYS, FreeSpace, Scan
from scout_env.mapping.view import View
from scout_env.task.camera import heading_deg, transform
from scout_env.task.rules import MAX_CALLS
from scout_env.task.tools import Call

Results: TypeAlias = Sequence[Mapping[str, Any]]
_BEYOND_TARGETS_M = 1.5
_LONGEST_RAY_M, _RAY_STEP_M = 6.0, 0.3
_MOST_STATIONS, _TRIES = 60, 3
_MOST_CALLS_A_SCAN = (_TRIES + 1) * RAYS + 2 * _MOST_STATIONS
_STATIONS_APART_M, _NEW_STATIONS_APART_M = 0.5, 2.0
_NEAR_M, _LEAST_FRONTIER = 0.9, 3


class Pilot:
    """Writes the calls that take a free camera to each view. It must make all the rotations.

    Args:
        turned_left: The camera-to-task pose, (4, 4), after a left turn of under 180 degrees from
            the start. A camera's left axis is always horizontal, so the two poses give the
            vertical.

    Attributes:
        task_to_level: The rotation from the task frame to the level frame, (4, 4).
    """

    def __init__(self, turned_left: Floats) -> None:
        left = np.array([0.0, 1.0, 0.0])
        up = np.cross(left, turned_left[:3, 1])
        up /= np.linalg.norm(up)
        self.task_to_level = np.eye(4)
        self.task_to_level[:3, :3] = np.cross(left, up), left, up
        self._yaw_deg, self._pitch_deg = self._heading_deg(turned_left)

    @property
    def most_calls(self) -> int:
        """The most calls that one `photograph` can return."""
        return 3

    def photograph(self, view: View) -> list[Call]:
        """Returns the calls that move to the view and capture it. Play all of them, in order."""
        yaw_deg = (view.yaw_deg - self._yaw_deg + 180) % 360 - 180
        pitch_deg = view.pitch_deg - self._pitch_deg
        self._yaw_deg, self._pitch_deg = view.yaw_deg, view.pitch_deg
        return [
            *self.route(view.position),
            call("rotate_camera", yaw_deg=yaw_deg, pitch_deg=pitch_deg),
            call("capture_image"),
        ]

    def route(self, position: Floats) -> list[Call]:
        """Returns the calls that move the camera to a position in the level frame."""
        return [self._jump(position)]

    def _heading_deg(self, camera_to_task: Floats) -> tuple[float, float]:
        yaw_deg, pitch_deg = heading_deg(self.task_to_level[:3, :3] @ camera_to_task[:3, 0])
        return float(yaw_deg), float(pitch_deg)

    def _jump(self, position: Floats) -> Call:
        return jump(transform(self.task_to_level.T, position))


def is_solid(results: Results) -> bool:
    """Returns whether the camera is solid, from the results of a turn that had a move."""
    return any("blocked" in result for result in results)


@dataclass
class _Station:
    position: Floats
    way: list[int]
    """The indices of the stations on the route from the start to this one."""
    tries_m: dict[int, list[float]]
    """The distances to jump along each ray that is still to be measured."""
    ranges_m: Floats = field(default_factory=lambda: np.zeros(RAYS))
    blocked: Bools = field(default_factory=lambda: np.zeros(RAYS, bool))
    refused_m: dict[int, float] = field(default_factory=dict)


class Navigator(Pilot):
    """A pilot for a solid camera. Once it exists, it must make all the moves and rotations.

    Play the calls of `explore` and pass their results to `learn`, until `explore` returns none or
    enough turns are spent. Then `photograph` and `route` find their way through doorways.

    Args:
        turned_left: The pose after a first left turn, as for `Pilot`.
        radius_m: The search radius.
        so_far: The results of any moves and rotations since that turn.

    Attributes:
        space: The places that the camera is known to be able to reach.
    """

    def __init__(self, turned_left: Floats, radius_m: float, so_far: Results = ()) -> None:
        super().__init__(turned_left)
        self.space = FreeSpace(radius_m + _BEYOND_TARGETS_M)
        self._stations: list[_Station] = []
        self._add_station(np.zeros(3), [])
        self._at = 0
        self._trail: list[Floats] = [np.zeros(3)]  # The stops from station `_at` to the camera.
        for result in so_far:
            if "camera_to_task_rotation" in result:
                rotation = np.array(result["camera_to_task_rotation"])
                self._yaw_deg, self._pitch_deg = self._heading_deg(rotation)
            if "blocked" in result:
                self._trail.append(self._position_in(result))
        self._asked: dict[tuple[int, int], int] = {}  # Each (station, ray)'s first call's index.

    @property
    def most_calls(self) -> int:
        """The most calls that one `photograph` can return."""
        return len(self._trail) + 2 * max(len(station.way) for station in self._stations) + 2

    def explore(self) -> list[Call]:
        """Returns the next exploring calls, which must begin a turn, or none when it is done."""
        if not any(station.tries_m for station in self._stations):
            self._add_stations_at_frontier()
        turn: list[Call] = []
        self._asked = {}
        for number, station in enumerate(self._stations):
            if not station.tries_m or len(turn) > MAX_CALLS - _MOST_CALLS_A_SCAN:
                continue
            turn += self._go_to_station(number)
            for ray, tries_m in station.tries_m.items():
                self._asked[number, ray] = len(turn)
                turn += [self._jump(station.position + far * DIRECTIONS[ray]) for far in tries_m]
                turn.append(self._jump(station.position))
        return turn

    def learn(self, results: Results) -> None:
        """Updates the map from the results of the turn that began with the calls of `explore`."""
        asked, self._asked = self._asked, {}
        for (number, ray), first in asked.items():
            self._measure(self._stations[number], ray, results[first : first + _TRIES])
        for number in sorted({number for number, _ in asked}):
            station = self._stations[number]
            if not station.tries_m:
                self.space.add(Scan(station.position, station.ranges_m, station.blocked), number)

    def route(self, position: Floats) -> list[Call]:
        """Returns the calls that move to a position, or to the nearest reachable place."""
        position = self.space.nearest(position)
        jumps = self._go_to_station(self.space.scan_of(position))
        self._trail.append(position)
        return [*jumps, self._jump(position)]

    def _go_to_station(self, number: int) -> list[Call]:
        back, forth = self._stations[self._at].way, self._stations[number].way
        shared = len(set(back) & set(forth))
        way = back[shared - 1 : -1][::-1] + forth[shared:]
        stops = self._trail[-2::-1] + [self._stations[each].position for each in way]
        self._at, self._trail = number, [self._stations[number].position]
        return [self._jump(stop) for stop in stops]

    def _position_in(self, result: Mapping[str, Any]) -> Floats:
        return transform(self.task_to_level, np.array(result["xyz_m"]))

    def _measure(self, station: _Station, ray: int, results: Results) -> None:
        for far_m, result in zip(station.tries_m.pop(ray), results, strict=False):
            if "error" in result:
                station.refused_m[ray] = far_m
                break
            station.ranges_m[ray] = np.linalg.norm(self._position_in(result) - station.position)
            if result["blocked"]:
                station.blocked[ray] = True
                return
        if ray in station.refused_m:
            # A jump past the scene's bounds is refused whole, so narrow down where they are.
            station.blocked[ray] = True
            between_m = station.ranges_m[ray], station.refused_m[ray]
            if np.ptp(between_m) > _RAY_STEP_M / 2:
                station.tries_m[ray] = np.linspace(*between_m, _TRIES + 2)[1:-1].tolist()

    def _add_stations_at_frontier(self) -> None:
        """Adds stations at the points on known rays that have the most frontier near them."""
        steps_m = np.arange(1, _LONGEST_RAY_M / _RAY_STEP_M) * _RAY_STEP_M
        known = np.array([station.position for station in self._stations])
        ranges_m = np.array([station.ranges_m for station in self._stations])
        parents, rays, steps = np.nonzero(steps_m < ranges_m[..., None] - _RAY_STEP_M / 2)
        places = known[parents] + steps_m[steps, None] * DIRECTIONS[rays]
        worths = KDTree(self.space.frontier()).query_ball_point(places, _NEAR_M, return_length=True)
        worths = worths * (KDTree(known).query(places)[0] > _STATIONS_APART_M)
        while worths.max(initial=0) >= _LEAST_FRONTIER and len(self._stations) < _MOST_STATIONS:
            best = worths.argmax()
            self._add_station(places[best], self._stations[parents[best]].way)
            worths *= np.linalg.norm(places - places[best], axis=1) > _NEW_STATIONS_APART_M

    def _add_station(self, position: Floats, way_there: list[int]) -> None:
        outwards_m = DIRECTIONS @ position
        to_rim_m = np.sqrt(outwards_m**2 + self.space.reach_m**2 - position @ position) - outwards_m
        tries_m = {ray: [min(far, _LONGEST_RAY_M)] for ray, far in enumerate(to_rim_m.tolist())}
        self._stations.append(_Station(position, [*way_there, len(self._stations)], tries_m))
