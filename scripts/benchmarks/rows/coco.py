"""COCO's AP and AR from files, against pycocotools and faster-coco-eval; one run of each."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.contenders import BenchError, Command, Word, python
from benchmarks.form import OURS, Bench, Result, grabar

TRUTHS, DETECTIONS, CATEGORIES = 7, 100, 80  # for each picture, about as in COCO itself


def make_set(truth_path: Path, results_path: Path, pictures: int) -> None:
    """Half of the detections lie near a true box. Their numbers are float32s, written in full."""
    rng = np.random.default_rng(1)
    odds = 1 / np.arange(1, CATEGORIES + 1)

    def random_boxes(count: int) -> tuple[np.ndarray, np.ndarray]:
        sides = np.exp(rng.uniform(2, 5.7, (count, 1)) + rng.normal(0, 0.2, (count, 2)))
        boxes = np.hstack([rng.uniform(0, 400, (count, 2)), sides])
        return boxes, rng.choice(CATEGORIES, count, p=odds / odds.sum()) + 1

    truth, true_classes = random_boxes(pictures * TRUTHS)
    found, classes = random_boxes(pictures * DETECTIONS)
    owner = np.arange(len(found)) // DETECTIONS
    near = np.flatnonzero(rng.random(len(found)) < 0.5)
    source = owner[near] * TRUTHS + rng.integers(TRUTHS, size=len(near))
    error = rng.uniform(0.02, 0.4, len(near))
    noise = rng.normal(size=(len(near), 4)) * error[:, None] * np.tile(truth[source, 2:], 2)
    found[near], classes[near] = np.abs(truth[source] + noise), true_classes[source]
    scores = rng.uniform(0, 0.6, len(found))
    scores[near] += 0.4 - error

    annotations = [
        {"id": i + 1, "image_id": i // TRUTHS, "category_id": category, "bbox": box}
        | {"area": 0.6 * box[2] * box[3], "iscrowd": int(i % 100 == 0)}
        for i, (box, category) in enumerate(
            zip(truth.round(2).tolist(), true_classes.tolist(), strict=True)
        )
    ]
    images = [
        {"id": i, "file_name": f"{i}.jpg", "width": 640, "height": 480} for i in range(pictures)
    ]
    categories = [{"id": i + 1, "name": f"class {i}"} for i in range(CATEGORIES)]
    dataset = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    truth_path.write_text(json.dumps(dataset))
    columns = [owner, classes, found.astype(np.float32), scores.astype(np.float32)]
    keys = ["image_id", "category_id", "bbox", "score"]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    results_path.write_text(json.dumps([dict(zip(keys, row, strict=True)) for row in rows]))


def measure(command: list[Word], scratch: Path) -> tuple[dict[str, float], list[float]]:
    Command(python("peak", scratch / "usage.json", *command)).run(scratch / "printed.json")
    printed = json.loads((scratch / "printed.json").read_text())
    figures = printed if isinstance(printed, list) else list(printed["coco"].values())
    return json.loads((scratch / "usage.json").read_text()), figures


def run(bench: Bench) -> Iterator[Result]:
    pictures = 200 if bench.quick else 5000
    truth, results = bench.scratch / "instances.json", bench.scratch / "results.json"
    make_set(truth, results, pictures)
    ours = grabar("timeline", "--truth", truth, "--detections", results, "--json")
    case = f"{pictures * DETECTIONS} detections"
    summary, figures = measure([*ours, "--summary"], bench.scratch)
    whole, _ = measure(ours, bench.scratch)
    for peer in bench.chosen(["pycocotools", "faster-coco-eval"]):
        usage, theirs = measure(python("coco", peer, truth, results), bench.scratch)
        if not np.allclose(figures, theirs, rtol=0, atol=1e-6):
            raise BenchError(f"{peer} gives {theirs}, and grabar {figures}")
        speed, memory = (10, 4) if peer == "pycocotools" else (1, None)
        yield Result(case, {OURS: summary["seconds"], peer: usage["seconds"]}, speed)
        yield Result("  CPU time", {OURS: summary["cpu"], peer: usage["cpu"]})
        yield Result("  with every frame's JSON", {OURS: whole["seconds"], peer: usage["seconds"]})
        yield Result("  peak memory", {OURS: whole["bytes"], peer: usage["bytes"]}, memory, "B")
