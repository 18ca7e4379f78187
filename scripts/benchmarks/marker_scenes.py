"""Pictures of OpenCV's markers in clutter, with their true corners."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.form import program

Array = NDArray[Any]


class Marker(NamedTuple):
    id: int
    corners: Array


@dataclass(frozen=True)
class Conditions:
    sides: tuple[float, float] = (32, 80)
    """In pixels, when facing the camera."""
    tilts: tuple[float, float] = (0, 50)
    blur: float = 0.7
    streak: int = 0
    noise: float = 2
    shadow: float = 1
    """The share of the light that is left in it."""
    exposure: float = 1
    ink: float = 30
    paper: float = 215
    margin: float = 1
    """The quiet zone, in cells."""


def dictionary_named(name: str) -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name.upper()}"))


def clutter(random: np.random.Generator, width: int, height: int) -> Array:
    """Smooth shading under boxes, frames, discs, lines and lettering."""
    shading = random.uniform(50, 210, (height // 90 + 2, width // 90 + 2, 3)).astype(np.uint8)
    picture = cv2.resize(shading, (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(int((width * height) ** 0.5 / 6)):
        x, y, size = (
            int(random.integers(width)),
            int(random.integers(height)),
            random.uniform(8, 90),
        )
        colour = (random.uniform(10, 230) + random.uniform(-20, 20, 3)).tolist()
        box = ((x, y), (size, size * random.uniform(0.4, 1.5)), random.uniform(0, 90))
        points, pen = cv2.boxPoints(box).astype(np.int32), int(random.integers(1, 6))
        match random.integers(5):
            case 0:
                cv2.fillConvexPoly(picture, points, colour, cv2.LINE_AA)
            case 1:
                cv2.polylines(picture, [points], True, colour, pen, cv2.LINE_AA)
            case 2:
                cv2.circle(picture, (x, y), int(size / 2), colour, -1, cv2.LINE_AA)
            case 3:
                cv2.polylines(picture, [points[:2]], False, colour, pen, cv2.LINE_AA)
            case _:
                text = "".join(random.choice(list("ABDEHOPQR0689#@aeg"), 5))
                cv2.putText(picture, text, (x, y), 0, size / 50, colour, pen // 2 + 1, cv2.LINE_AA)
    return picture.astype(np.float32)


def random_corners(random: np.random.Generator, side: float, tilts: tuple[float, float]) -> Array:
    """About (0, 0), as seen from six times the marker's size."""
    heading, roll = random.uniform(0, 2 * np.pi, 2)
    tilt = np.radians(random.uniform(*tilts)) * np.array([np.cos(heading), np.sin(heading), 0])
    turn = cv2.Rodrigues(tilt)[0] @ cv2.Rodrigues(np.array([0, 0, roll]))[0]
    points = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) @ turn.T / 2
    return np.asarray(6 * side * points[:, :2] / (6 + points[:, 2:]))


def paste(tile: Array, bits: Array, corners: Array, conditions: Conditions) -> None:
    """Draws with 16 samples a pixel."""
    fine, cell, size = 4, 10, len(tile)
    margin = round(cell * conditions.margin)
    face = np.pad(np.kron(bits > 0, np.ones((cell, cell))), margin, constant_values=1)
    face = conditions.ink + (conditions.paper - conditions.ink) * face
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * cell * len(bits) + margin - 0.5
    target = (corners + 0.5) * fine - 0.5
    warp = cv2.getPerspectiveTransform(square.astype(np.float32), target.astype(np.float32))
    layers = np.dstack([face, np.ones_like(face)]).astype(np.float32)
    large = cv2.warpPerspective(layers, warp, (size * fine,) * 2, flags=cv2.INTER_NEAREST)
    small = cv2.resize(large, (size, size), interpolation=cv2.INTER_AREA)
    tile[:] = tile * (1 - small[..., 1:]) + small[..., :1]


def photograph(random: np.random.Generator, picture: Array, conditions: Conditions) -> Array:
    height, width = picture.shape[:2]
    if conditions.shadow < 1:
        field = random.normal(size=(height // 60, width // 60)).astype(np.float32)
        lit = cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC) > 0
        soft = cv2.GaussianBlur(lit.astype(np.float32), (0, 0), 2)[..., None]
        picture = picture * (conditions.shadow + (1 - conditions.shadow) * soft)
    if conditions.streak:
        picture = cv2.blur(picture, (conditions.streak, 1))
    picture = cv2.GaussianBlur(picture, (0, 0), conditions.blur) * conditions.exposure
    picture = picture + conditions.noise * random.standard_normal((height, width, 1), np.float32)
    return np.asarray(picture.round().clip(0, 255), np.uint8)


def make_scene(
    seed: int, size: tuple[int, int], name: str, count: int, conditions: Conditions
) -> tuple[Array, list[Marker]]:
    """A colour picture with up to `count` markers of the named dictionary."""
    random, dictionary = np.random.default_rng(seed), dictionary_named(name)
    picture, room = clutter(random, *size), int(2 * conditions.sides[1])
    places = [(x, y) for x in range(size[0] // room) for y in range(size[1] // room)]
    ids = random.permutation(len(dictionary.bytesList))[:count].tolist()
    markers = []
    for number, (x, y) in zip(ids, random.permutation(places) * room, strict=False):
        corners = random_corners(random, random.uniform(*conditions.sides), conditions.tilts)
        corners += room / 2 + random.uniform(-1, 0, 2)
        bits = dictionary.generateImageMarker(number, dictionary.markerSize + 2)
        paste(picture[y : y + room, x : x + room], bits, corners, conditions)
        markers.append(Marker(number, corners + np.array([x, y])))
    return photograph(random, picture, conditions), markers


def corner_errors(truth: Sequence[Marker], found: Sequence[Marker]) -> list[float]:
    """Each true marker's mean corner error in pixels, or infinity if its id was not found."""
    return [
        min(
            (float(np.hypot(*(f.corners - t.corners).T).mean()) for f in found if f.id == t.id),
            default=np.inf,
        )
        for t in truth
    ]


def count_found(truth: Sequence[Sequence[Marker]], found: Sequence[Sequence[Marker]]) -> int:
    """Over several pictures; corners may be 3 pixels out."""
    return sum(
        error < 3 for t, f in zip(truth, found, strict=True) for error in corner_errors(t, f)
    )


def opencv_markers(detector: cv2.aruco.ArucoDetector, picture: Any) -> list[Marker]:  # noqa: ANN401
    corners, ids, _ = detector.detectMarkers(picture)
    return [Marker(int(np.ravel(ids)[i]), quad.reshape(4, 2)) for i, quad in enumerate(corners)]


def read_markers(text: str, names: Sequence[str]) -> list[list[Marker]]:
    """Each named picture's, from lines of "NAME ID X0 Y0 ... X3 Y3"."""
    lines = [line.split() for line in text.splitlines() if line]
    return [
        [Marker(int(w[1]), np.array(w[2:], float).reshape(4, 2)) for w in lines if w[0] == name]
        for name in names
    ]


def our_markers(name: str, files: Sequence[Path]) -> list[list[Marker]]:
    command = [str(word) for word in program("markers", name, *files)]
    text = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    return read_markers(text, [str(i) for i in range(len(files))])
