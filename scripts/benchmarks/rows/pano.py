"""Panoramas from files to a PNG, against OpenCV's Stitcher and against the length of a clip.

Ours is timed from process start; the Stitcher is already loaded. With --data it takes the sets
under DATA/pano, and else a full circle of views of a painted scene.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contenders import Command, Worker, python
from benchmarks.form import OURS, Bench, Result, Size, grabar
from benchmarks.rows.features import grey, scatter_discs

PHOTOS = {"parrington-360": 3, "arpov-hololens/frames": 3, "weir": None}
"""How many times faster than the Stitcher each should be."""
CLIPS = {
    "ego-kitchen-walk/video_0.mp4": 30,
    "ego-cooking/cooking.mp4": 30,
    "davis-bmx-trees/frames": 24,
}
"""Frames a second."""


def paint_circle(folder: Path, size: Size, views: int = 12) -> Path:
    folder.mkdir(exist_ok=True)
    focal = size.width
    around = Size(round(2 * np.pi * focal), size.height + 2)
    wall = grey(scatter_discs(folder.with_suffix(".png"), around))
    y, x = np.indices((size.height, size.width), np.float32)
    x, y = x - size.width / 2, y - size.height / 2
    rows = (focal * y / np.hypot(x, focal) + around.height / 2).astype(np.float32)
    for view in range(views):
        columns = (focal * np.arctan2(x, focal) + view * around.width / views).astype(np.float32)
        frame = cv2.remap(wall, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.imwrite(str(folder / f"{view:02}.jpg"), frame)
    return folder


def ours(bench: Bench, source: Path, threads: int) -> tuple[Command, int]:
    """The command, and how many frames there are. It says how many it kept."""
    picture, report = bench.scratch / "pano.png", bench.scratch / "pano.json"
    command = Command(grabar("pano", "-qj", threads, source, "-o", picture, "--report", report))
    command.run()
    result = json.loads(report.read_text())
    kept = sum(frame["homography"] is not None for frame in result["frames"])
    circle = ", in a closed circle" if result["canvas"]["wraps"] else ""
    print(f"{OURS} keeps {kept} of {len(result['frames'])} frames{circle}", file=sys.stderr)
    return command, len(result["frames"])


def race(bench: Bench, folder: Path, threads: int) -> dict[str, float]:
    contenders: dict[str, Command | Worker] = {
        OURS: ours(bench, folder, threads)[0],
        "opencv": Worker(python("pano", folder, bench.scratch / "opencv.png", threads)),
    }
    return bench.race(contenders, threads, rounds=3)


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases([Size(512, 384)], threads=(2,)):
        if not bench.data or bench.sizes:
            folder = paint_circle(bench.scratch / f"circle-{size}", size)
            yield Result(f"a circle, {label}", race(bench, folder, threads), target=3)
            continue
        for name, target in PHOTOS.items():
            times = race(bench, bench.data / "pano" / name, threads)
            yield Result(f"{name.split('/')[0]} -j{threads}", times, target)
        for name, rate in CLIPS.items():
            command, frames = ours(bench, bench.data / "pano" / name, threads)
            times = bench.race({OURS: command}, threads, rounds=3) | {"playing": frames / rate}
            yield Result(f"{name.split('/')[0]} -j{threads}", times, target=1)
