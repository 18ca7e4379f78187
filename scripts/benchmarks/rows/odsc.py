"""Scoring a folder of PNG tuples, against a NumPy and OpenCV script."""

import itertools
import json
import math
from collections.abc import Iterator
from pathlib import Path

import cv2

from benchmarks.contenders import BenchError, Command, python
from benchmarks.form import OURS, Bench, Result, Size, grabar
from parity.pictures import read_indices

DISTINCT = 250


def make_tuples(bench: Bench, size: Size, count: int) -> Path:
    """Links to a few predicted tuples, with grey masks, since OpenCV cannot read indices."""
    few, many = bench.scratch / f"tuples-{size}", bench.scratch / f"tuples-{size}-{count}"
    if not few.exists():
        synth = grabar("synth", "-q", "-n", DISTINCT, "--size", str(size))
        Command(synth, grabar("infer", "-q", "-o", few)).run()
        for file in [*few.rglob("*.mask.png"), *few.rglob("*.pred.png")]:
            cv2.imwrite(str(file), read_indices(file))
    if not many.exists():
        many.mkdir()
        for file, copy in itertools.product(few.rglob("*.*"), range(count // DISTINCT)):
            (many / f"{copy}-{file.name}").hardlink_to(file)
    return many


def check_agreement(bench: Bench, contenders: dict[str, Command]) -> None:
    reports = []
    for command in contenders.values():
        command.run(stdout=bench.scratch / "report")
        reports.append(json.loads((bench.scratch / "report").read_text()))
    for key in ("count", "odsc", "hand_iou"):
        if not math.isclose(reports[0][key], reports[1][key], abs_tol=1e-5):
            raise BenchError(f"the script's {key} is {reports[1][key]}, ours {reports[0][key]}")


def scorers(folder: Path, threads: int) -> dict[str, Command]:
    return {
        OURS: Command(grabar("odsc", "-q", "--json", "-j", threads, folder)),
        "opencv": Command(python("odsc", folder, threads)),
    }


def run(bench: Bench) -> Iterator[Result]:
    count = 1000 if bench.quick else 10000
    for size, threads, label in bench.cases(threads=[2]):
        check_agreement(bench, scorers(make_tuples(bench, size, DISTINCT), threads))
        contenders = scorers(make_tuples(bench, size, count), threads)
        yield Result(f"{count} tuples {label}", bench.race(contenders, threads, 2), target=3)
