"""Finding ArUco markers in colour pictures, against OpenCV at its quickest that finds as many.

With --data, also the photos of DATA/aruco. Ours takes one thread, however many the peer has.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contenders import BenchError, Worker, python
from benchmarks.form import OURS, Bench, Result, Size, program
from benchmarks.marker_scenes import (
    Conditions,
    corner_errors,
    make_scene,
    our_markers,
    read_markers,
)

DICTIONARY = "6x6_250"
SCENES = 4


def generate(bench: Bench, size: Size) -> tuple[Path, list[Path]]:
    """Markers of 1/18 to 1/6 of the height; OpenCV can shrink the large frames."""
    conditions = Conditions(sides=(size.height / 18, size.height / 6))
    files, lines = [bench.scratch / f"markers-{size}-{i}.jpg" for i in range(SCENES)], []
    for seed, file in enumerate(files):
        picture, markers = make_scene(seed, size, DICTIONARY, 6, conditions)
        cv2.imwrite(str(file), picture, [cv2.IMWRITE_JPEG_QUALITY, 90])
        lines += [" ".join(map(str, [file.stem, m.id, *m.corners.ravel()])) for m in markers]
    truth = bench.scratch / f"markers-{size}.txt"
    truth.write_text("\n".join(lines))
    return truth, files


def race(bench: Bench, label: str, threads: int, truth: Path, files: list[Path]) -> Result:
    true = read_markers(truth.read_text(), [file.stem for file in files])
    pairs = zip(true, our_markers(DICTIONARY, files), strict=True)
    errors = np.concatenate([corner_errors(*pair) for pair in pairs])
    if errors.max() >= 3:
        raise BenchError(f"{label}: grabar misses {(errors >= 3).sum()} of {len(errors)} markers")
    accuracy = f"corner error {errors.mean():.2f} px on average, {errors.max():.2f} at worst"
    print(f"{label}: grabar finds all {len(errors)}; {accuracy}", file=sys.stderr)
    contenders = {
        OURS: Worker(program("markers", DICTIONARY, *files)),
        "opencv": Worker(python("markers", DICTIONARY, threads, truth, *files)),
    }
    times = bench.race(contenders, threads)
    return Result(label, {name: time / len(files) for name, time in times.items()}, target=2)


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases([Size(640, 480), Size(1920, 1080)]):
        yield race(bench, label, threads, *generate(bench, size))
    if bench.data:
        folder = bench.data / "aruco"
        photos = sorted((folder / "images").glob("*.jpg"))
        if not photos:
            raise BenchError(f"there are no photos in {folder / 'images'}")
        for threads in sorted({threads for _, threads, _ in bench.cases()}):
            yield race(bench, f"photos -j{threads}", threads, folder / "markers.txt", photos)
