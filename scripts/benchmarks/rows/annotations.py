"""Importing COCO polygons as class maps, against a pycocotools and OpenCV script."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contenders import BenchError, Command, python
from benchmarks.form import OURS, Bench, Result, Size, grabar

SIZE = Size(640, 480)
SHAPES, CORNERS, CATEGORIES = 7, 30, 80  # about as in COCO itself


def make_set(folder: Path, count: int) -> Path:
    rng = np.random.default_rng(1)
    (photos := folder / "photos").mkdir(parents=True)
    cv2.imwrite(str(blank := folder / "blank.jpg"), np.zeros((SIZE.height, SIZE.width), np.uint8))
    angles = np.linspace(0, 2 * np.pi, CORNERS, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    images = []
    annotations: list[object] = []
    for image in range(count):
        (photos / f"{image}.jpg").hardlink_to(blank)
        images.append({"id": image, "file_name": f"{image}.jpg", **SIZE._asdict()})
        for _ in range(SHAPES):
            radii = rng.uniform(10, 120) * rng.uniform(0.7, 1, (CORNERS, 1))
            outline = (rng.random(2) * SIZE + circle * radii).round(2).ravel().tolist()
            category = int(rng.integers(CATEGORIES)) + 1
            links = {"id": len(annotations), "image_id": image, "category_id": category}
            annotations.append({**links, "segmentation": [outline]})
    categories = [{"id": i + 1, "name": f"class {i}"} for i in range(CATEGORIES)]
    dataset = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "coco.json").write_text(json.dumps(dataset))
    return folder


def importers(folder: Path, threads: int) -> dict[str, Command]:
    coco, ours, theirs = folder / "coco.json", folder / "ours", folder / "theirs"
    options = ["--as", "classes", "--keep", "classes", "--force", "-qj", str(threads)]
    return {
        OURS: Command(
            grabar("label", folder / "photos", "--annotations", coco, *options, "-o", ours)
        ),
        "pycocotools": Command(python("annotations", coco, theirs, threads)),
    }


def check_agreement(folder: Path, threads: int) -> None:
    for command in importers(folder, threads).values():
        command.run()
    for file in (folder / "theirs").iterdir():
        maps = [np.asarray(cv2.imread(str(path))) for path in (file, folder / "ours" / file.name)]
        if not np.array_equal(maps[0], maps[1]):
            raise BenchError(f"the script's {file.name} differs from ours")


def run(bench: Bench) -> Iterator[Result]:
    count = 500 if bench.quick else 5000
    for threads in bench.threads or [2]:
        check_agreement(make_set(bench.scratch / "coco" / "few", 50), threads)
        contenders = importers(make_set(bench.scratch / "coco" / "many", count), threads)
        case = f"{count} pictures {SIZE} -j{threads}"
        yield Result(case, bench.race(contenders, threads, 2), target=2)
        shutil.rmtree(bench.scratch / "coco")
