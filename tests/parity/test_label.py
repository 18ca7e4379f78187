"""grabar-label against Pillow, which LabelMe draws with, and against pycocotools."""

import base64
import io
import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from pycocotools import mask as coco

from benchmarks.form import BUILD

WIDTH, HEIGHT, CASES = 61, 47, 150

Mask = NDArray[np.bool_]
Points = list[tuple[float, float]]


def random_points(rng: np.random.Generator, count: int) -> Points:
    """Some lie outside the picture. Coarse grids make ties, and flat and repeated sides."""
    points = rng.uniform(-0.2, 1.2, (count, 2)) * [WIDTH, HEIGHT]
    grid = rng.choice([1e-3, 0.1, 0.5, 1, 8])
    return [(x, y) for x, y in (np.round(points / grid) * grid).tolist()]


def random_mask(rng: np.random.Generator, width: int, height: int) -> Mask:
    """Blocks with holes, in runs long and short."""
    block = rng.integers(1, 30)
    blocks = rng.random((height, width)) < rng.random()
    return np.asarray(blocks[np.arange(height) // block][:, np.arange(width) // block], bool)


def runs_of(pixels: Mask) -> list[int]:
    changes = np.flatnonzero(np.diff(pixels, prepend=False))
    return [int(run) for run in np.diff([0, *changes, pixels.size])]


def check(folder: Path, annotations: Path, expected: list[Mask]) -> None:
    (photos := folder / "photos").mkdir()
    Image.new("L", (WIDTH, HEIGHT)).save(blank := folder / "blank.png")
    for case in range(len(expected)):
        (photos / f"{case}.png").hardlink_to(blank)
    options: list[str | Path] = ["-qj1", "--annotations", annotations, "-o", folder / "out"]
    subprocess.run([BUILD / "bin" / "grabar-label", photos, *options], check=True)
    for case, mask in enumerate(expected):
        ours = np.asarray(Image.open(folder / "out" / f"{case}.hand.png")) > 0
        assert (ours == mask).all(), f"case {case} differs at {np.argwhere(ours != mask)[:5]}"


def pillow_mask(kind: str, points: Points) -> Mask:
    picture = Image.new("L", (WIDTH, HEIGHT))
    draw, (x, y) = ImageDraw.Draw(picture), points[0]
    if kind in ("circle", "point"):
        radius = math.dist(*points) if kind == "circle" else 5
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=1, outline=1)
    elif kind == "rectangle":
        draw.rectangle([*np.min(points, 0), *np.max(points, 0)], fill=1, outline=1)
    elif kind in ("line", "linestrip"):
        draw.line(points, fill=1, width=10)
    else:
        draw.polygon(points, fill=1, outline=1)
    return np.asarray(picture) > 0


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        *[("polygon", count) for count in (3, 6, 25)],
        *[(kind, 2) for kind in ("rectangle", "circle", "line", "mask")],
        ("oriented_rectangle", 4),
        ("linestrip", 5),
        ("point", 1),
    ],
)
def test_labelme(tmp_path: Path, kind: str, count: int) -> None:
    rng, expected = np.random.default_rng(count), []
    (files := tmp_path / "labelme").mkdir()
    for case in range(CASES):
        points = random_points(rng, count)
        shape = {"label": "hand", "shape_type": kind, "points": points}
        if kind == "mask":
            x, y = (int(place) for place in rng.integers(0, 27, 2))
            Image.fromarray(part := random_mask(rng, 30, 20)).save(file := io.BytesIO(), "png")
            shape["points"] = [(x + 0.4, y + 0.6), (x + 29.4, y + 19.6)]
            shape["mask"] = base64.b64encode(file.getvalue()).decode()
            expected.append(np.pad(part, ((y, HEIGHT - 20 - y), (x, WIDTH - 30 - x))))
        else:
            expected.append(pillow_mask(kind, points))
        (files / f"{case}.json").write_text(json.dumps({"shapes": [shape]}))
    check(tmp_path, files, expected)


def coco_mask(polygons: list[list[float]]) -> Mask:
    return np.asarray(coco.decode(coco.merge(coco.frPyObjects(polygons, HEIGHT, WIDTH))), bool)


@pytest.mark.parametrize("kind", ["polygons", "counts", "compressed"])
def test_coco(tmp_path: Path, kind: str) -> None:
    rng, expected, annotations = np.random.default_rng(1), [], []
    for case in range(3 * CASES if kind == "polygons" else CASES):
        outline: object
        if kind == "polygons":
            parts = [random_points(rng, count) for count in rng.integers(3, 12, case % 2 + 1)]
            outline = polygons = [[number for point in part for number in point] for part in parts]
            expected.append(coco_mask(polygons))
        else:
            expected.append(mask := random_mask(rng, WIDTH, HEIGHT))
            packed = coco.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
            counts = runs_of(mask.ravel("F")) if kind == "counts" else packed
            outline = {"size": [HEIGHT, WIDTH], "counts": counts}
        annotations.append({"segmentation": outline, "image_id": case, "category_id": 7})
    dataset = {
        "annotations": annotations[::-1],
        "images": [{"id": case, "file_name": f"x/{case}.jpg"} for case in range(len(expected))],
        "categories": [{"id": 7, "name": "hand"}],
    }
    (file := tmp_path / "coco.json").write_text(json.dumps(dataset))
    check(tmp_path, file, expected)


def test_cvat(tmp_path: Path) -> None:
    rng, expected, images = np.random.default_rng(2), [], []
    for case in range(CASES):
        points = random_points(rng, 6)
        (left, top), (right, bottom) = np.min(points, 0).tolist(), np.max(points, 0).tolist()
        if case % 3 == 0:
            shape = 'polygon points="{}"'.format(";".join(f"{x},{y}" for x, y in points))
            expected.append(coco_mask([[number for point in points for number in point]]))
        elif case % 3 == 1:
            shape = f'box xtl="{left}" ytl="{top}" xbr="{right}" ybr="{bottom}"'
            expected.append(coco_mask([[left, top, right, top, right, bottom, left, bottom]]))
        else:
            part = random_mask(rng, 30, 20)
            runs = ", ".join(map(str, runs_of(part.ravel())))
            shape = f'mask rle="{runs}" left="5" top="9" width="30" height="20"'
            expected.append(np.pad(part, ((9, HEIGHT - 29), (5, WIDTH - 35))))
        images.append(f'<image name="{case}.png"><{shape} label="hand"/></image>')
    (file := tmp_path / "cvat.xml").write_text(f"<annotations>{''.join(images)}</annotations>")
    check(tmp_path, file, expected)


def test_filtered_depth(tmp_path: Path) -> None:
    """DSP is a 7x7 median and a 3x3 closing at 320x320."""
    rng = np.random.default_rng(3)
    y, x = np.mgrid[:320, :320]
    hand, covered = np.hypot(x - 120, y - 160) < 100, abs(x - 180) < 70
    depth = (300 + y + rng.normal(0, 30, y.shape)) * (rng.random(y.shape) > 0.2)
    layers = {"hand": np.uint8(255) * hand, "object": np.uint8(255) * covered}
    layers |= {"depth": depth.astype(np.uint16), "object-depth": np.uint16(480) * covered}
    (folder := tmp_path / "set").mkdir()
    for name, pixels in layers.items():
        Image.fromarray(pixels).save(folder / f"a.{name}.png")
    options: list[str | Path] = ["--sensor", "filtered", "--depth-scale", "0.001", "--as", "pred"]
    options += ["-o", tmp_path / "out"]
    subprocess.run([BUILD / "bin" / "grabar-label", folder, *options], check=True)
    nearer = (layers["depth"] > 0) & (layers["depth"] < 480)
    seen = Image.fromarray(np.uint8(255) * (hand & (nearer | ~covered)))
    for step in (ImageFilter.MedianFilter(7), ImageFilter.MaxFilter(3), ImageFilter.MinFilter(3)):
        seen = seen.filter(step)
    expected = np.where(hand & ((np.asarray(seen) > 0) | ~covered), 2, covered)
    assert (np.asarray(Image.open(tmp_path / "out" / "a.pred.png")) == expected).all()
