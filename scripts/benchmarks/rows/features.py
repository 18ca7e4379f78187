"""Finding and describing as many points as OpenCV's same detector does.

With --data the picture is DATA/pano/oxford-graf/img1.png, and the 25 Oxford pairs are aligned too.
A pair is missed if the corners of its first picture land 5 px from the truth on average. OpenCV has
our ratio and threshold, 5000 points for ORB, and the better of its RANSAC and MAGSAC. "Points
alone" leaves out what grabar-pano adds to any detector: views from aside, and refining on pixels.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from benchmarks.contenders import BenchError, Command, Worker, python
from benchmarks.form import OURS, Bench, Result, Size, program
from benchmarks.keypoints import DETECTORS, opencv_detector

SCENES = ("bikes", "boat", "graf", "leuven", "ubc")
MISSES_ALLOWED = 2


class Pair(NamedTuple):
    first: Path
    second: Path
    truth: MatLike


def grey(file: Path) -> MatLike:
    picture = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
    if picture is None:
        raise BenchError(f"cannot read {file}")
    return picture


def scatter_discs(file: Path, size: Size) -> Path:
    """Discs of all sizes that hide each other have the statistics of a photo."""
    rng = np.random.default_rng(1)
    picture = np.full((size.height, size.width), 128, np.uint8)
    for _ in range(picture.size // 200):
        centre = (int(rng.integers(size.width)), int(rng.integers(size.height)))
        radius = int(5 / rng.uniform(0.005, 1) ** 0.5)
        cv2.circle(picture, centre, radius, (rng.uniform(70, 185),), cv2.FILLED, cv2.LINE_AA)
    cv2.imwrite(str(file), cv2.GaussianBlur(picture, (0, 0), 0.8))
    return file


def race(bench: Bench, detector: str, threads: int, file: Path) -> Result:
    points = len(opencv_detector(detector).detect(grey(file)))
    contenders = {
        OURS: Worker(program("features", detector, points, threads, file)),
        "opencv": Worker(python("features", detector, threads, file)),
    }
    label = f"{detector}, {points} points -j{threads}"
    return Result(label, bench.race(contenders, threads, rounds=3), target=2)


def count_misses(label: str, pairs: list[Pair], found: list[MatLike | None]) -> int:
    misses = []
    for pair, homography in zip(pairs, found, strict=True):
        height, width = grey(pair.first).shape
        corners = np.array([[[0, 0], [width, 0], [width, height], [0, height]]], np.float64)
        error = np.inf
        if homography is not None:
            ends = [cv2.perspectiveTransform(corners, h) for h in (homography, pair.truth)]
            error = np.linalg.norm(ends[0] - ends[1], axis=-1).mean()
        if not error < 5:
            misses.append(f"{pair.second.parent.name}/{pair.second.stem} ({error:.1f} px)")
    print(f"{label} misses", ", ".join(misses) or "none", file=sys.stderr)
    return len(misses)


def our_misses(bench: Bench, detector: str, pairs: list[Pair], way: str = "align") -> int:
    listing = bench.scratch / "homographies.txt"
    files = [file for pair in pairs for file in (pair.first, pair.second)]
    Command(program("features", way, detector, *files)).run(listing)
    found = [row[2:].reshape(3, 3) if row[0] else None for row in np.loadtxt(listing)]
    return count_misses(f"grabar's {detector}, by {way},", pairs, found)


def opencv_misses(name: str, pairs: list[Pair]) -> int:
    detector = opencv_detector(name, orb_points=5000)
    files = {file for pair in pairs for file in (pair.first, pair.second)}
    features = {file: detector.detectAndCompute(grey(file), None) for file in files}
    matcher = cv2.BFMatcher(detector.defaultNorm())
    found: dict[str, list[MatLike | None]] = {"RANSAC": [], "USAC_MAGSAC": []}
    for pair in pairs:
        (a, of_a), (b, of_b) = features[pair.first], features[pair.second]
        nearest = matcher.knnMatch(of_a, of_b, 2)
        matches = [best for best, second in nearest if best.distance < 0.8 * second.distance]
        sources = np.array([a[match.queryIdx].pt for match in matches])
        targets = np.array([b[match.trainIdx].pt for match in matches])
        for method, results in found.items():
            fit = len(matches) >= 4 and cv2.findHomography(
                sources, targets, getattr(cv2, method), 3
            )
            results.append(fit[0] if fit else None)
    return min(count_misses(f"opencv's {name}, {m},", pairs, found[m]) for m in found)


def oxford(bench: Bench, folder: Path) -> Iterator[Result]:
    pairs = [
        Pair(scene / "img1.png", scene / f"img{n}.png", np.loadtxt(scene / f"H1to{n}p"))
        for scene in (folder / f"oxford-{name}" for name in SCENES)
        for n in range(2, 7)
    ]
    for detector in DETECTORS[:1] if bench.quick else DETECTORS:
        misses = {
            OURS: our_misses(bench, detector, pairs),
            "opencv": opencv_misses(detector, pairs),
        }
        yield Result(f"{len(pairs)} pairs, {detector}", misses, target=1, unit="missed")
        misses = {**misses, OURS: our_misses(bench, detector, pairs, "match")}
        yield Result("  points alone", misses, unit="missed")
    misses = {OURS: our_misses(bench, "auto", pairs), "allowed": MISSES_ALLOWED}
    yield Result(f"{len(pairs)} pairs, by default", misses, target=1, unit="missed")


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, _ in bench.cases([Size(800, 640)]):
        if bench.data and not bench.sizes:
            file = bench.data / "pano" / "oxford-graf" / "img1.png"
        else:
            file = scatter_discs(bench.scratch / f"discs-{size}.png", size)
        for detector in DETECTORS:
            yield race(bench, detector, threads, file)
    if bench.data:
        yield from oxford(bench, bench.data / "pano")
