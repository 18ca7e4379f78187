"""grabar-timeline's AP and AR against pycocotools, on sets full of crowds and ties."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from benchmarks.form import BUILD
from benchmarks.peers.coco import figures

Record = dict[str, Any]


def random_box(rng: np.random.Generator, grid: float) -> list[float]:
    """A coarse grid puts IoUs on their thresholds, and areas on the bounds of the sizes."""
    sides = rng.choice([0, 8, 16, 32, 32, 48, 64, 96, 96, 160], 2) + rng.random(2) * (grid < 1)
    return [*(np.round(rng.uniform(0, 64, 2) / grid) * grid).tolist(), *sides.tolist()]


def random_set(seed: int) -> tuple[Record, list[Record]]:
    rng = np.random.default_rng(seed)
    grid, levels = rng.choice([1e-3, 4, 16]), rng.choice([1, 4, 1000])
    pictures = [0, *rng.choice(np.arange(1, 200), rng.integers(1, 7), replace=False).tolist()]
    categories = [0, 3, 17][: rng.integers(1, 4)]
    annotations: list[Record] = []
    results: list[Record] = []
    for _ in range(rng.integers(1, 40)):
        box = random_box(rng, grid)
        links = {"image_id": int(rng.choice(pictures)), "category_id": int(rng.choice(categories))}
        area = box[2] * box[3] * rng.choice([1, 0.6])
        annotations.append(
            {"id": len(annotations), "bbox": box, "area": area, "iscrowd": int(rng.random() < 0.15)}
            | links
        )
        for _ in range(rng.integers(0, 4)):
            moved = np.abs(box + rng.integers(-1, 2, 4) * max(grid / 2, 1.3) * (rng.random() < 0.8))
            results.append({"bbox": moved.tolist()} | links)
    # Sometimes more than the 100 that count, and of a category that the truth lacks.
    for _ in range(rng.choice([1, 20, 300])):
        picture = pictures[0] if rng.random() < 0.7 else int(rng.choice(pictures))
        category = int(rng.choice([0, 0, 0, *categories, 99]))
        results.append(
            {"image_id": picture, "category_id": category, "bbox": random_box(rng, grid)}
        )
    results = [
        results[i] | {"score": int(rng.integers(levels + 1)) / levels}
        for i in rng.permutation(len(results))
    ]
    # The names' order is not that of the ids.
    images = [{"id": p, "file_name": f"{rng.integers(999)}-{p}.jpg"} for p in pictures]
    names = [{"id": c, "name": f"class {c % 14}"} for c in [*categories, 50]]
    return {"info": {}, "images": images, "annotations": annotations, "categories": names}, results


def ours(folder: Path, truth: Record, results: list[Record]) -> list[float]:
    (folder / "truth.json").write_text(json.dumps(truth))
    (folder / "results.json").write_text(json.dumps(results))
    arguments = ["--truth", "truth.json", "--detections", "results.json", "--json", "--summary"]
    printed = subprocess.check_output(
        [BUILD / "bin" / "grabar-timeline", *arguments], cwd=folder, stdin=subprocess.DEVNULL
    )
    return list(json.loads(printed)["coco"].values())


def theirs(folder: Path, truth: Record, results: list[Record]) -> list[float]:
    """pycocotools takes a match with the annotation 0 for none, so its ids start at 1."""
    annotations = [a | {"id": a["id"] + 1} for a in truth["annotations"]]
    (folder / "truth.json").write_text(json.dumps(truth | {"annotations": annotations}))
    (folder / "results.json").write_text(json.dumps(results))
    return figures("pycocotools", str(folder / "truth.json"), str(folder / "results.json"))


@pytest.mark.parametrize("seed", range(30))
def test_figures_are_those_of_pycocotools(tmp_path: Path, seed: int) -> None:
    truth, results = random_set(seed)
    assert ours(tmp_path, truth, results) == pytest.approx(
        theirs(tmp_path, truth, results), abs=1e-12
    )


def test_no_results_score_as_useless_ones(tmp_path: Path) -> None:
    """pycocotools cannot load an empty list."""
    truth, _ = random_set(1)
    useless = [{"image_id": 0, "category_id": 99, "bbox": [1, 1, 9, 9], "score": 1}]
    assert ours(tmp_path, truth, []) == theirs(tmp_path, truth, useless)


def test_no_truth_gives_no_figures(tmp_path: Path) -> None:
    truth, results = random_set(2)
    truth["annotations"] = []
    assert ours(tmp_path, truth, results) == theirs(tmp_path, truth, results) == [-1] * 12
