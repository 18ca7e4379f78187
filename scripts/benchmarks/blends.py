"""Scores the three outdoor blends against the true composite of the synthetic street."""

import argparse
import io
import subprocess
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import Command, Word
from benchmarks.form import grabar

Picture = NDArray[np.float32]

METHODS = ("visibility", "alpha", "bistable")
FOLIAGE_IDS = (5, 7)
GAP = np.ones((15, 15), np.uint8)
"""Gaps up to this size belong to the foliage, as they do in CamVid's labels."""


@dataclass(frozen=True)
class Truth:
    composite: Picture
    regions: dict[str, NDArray[np.bool_]]
    earlier: NDArray[np.intp] | None
    """The row and the column that each pixel had in the frame before."""


def samples(stream: bytes) -> Iterator[dict[str, bytes]]:
    layers: dict[str, bytes] = {}
    with tarfile.open(fileobj=io.BytesIO(stream)) as archive:
        for member in archive:
            file = archive.extractfile(member)
            layers[member.name.split(".")[1]] = file.read() if file else b""
            if member.name.endswith(".json"):
                yield layers
                layers = {}


def output_of(command: list[Word]) -> Iterator[dict[str, bytes]]:
    words = [str(word) for word in command]
    return samples(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


def decode(data: bytes, mode: int = cv2.IMREAD_UNCHANGED) -> NDArray[np.uint8]:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), mode), np.uint8)


def read_truth(layers: dict[str, bytes]) -> Truth:
    red, _, blue = decode(layers["mask"], cv2.IMREAD_COLOR_RGB).transpose(2, 0, 1)
    hidden, seen = red > 0, blue > 0
    leaves = hidden & np.isin(decode(layers["classes"]), FOLIAGE_IDS)
    crowns = cv2.morphologyEx(leaves.astype(np.uint8), cv2.MORPH_CLOSE, GAP) > 0
    regions = {
        "all": hidden | seen,
        "open": seen & ~crowns,
        "solid": hidden & ~leaves,
        "foliage": leaves | (seen & crowns),
    }
    earlier = None
    if "back-flow" in layers:
        flow = np.frombuffer(layers["back-flow"], np.float32, offset=12).reshape(*red.shape, 2)
        earlier = np.rint(flow.transpose(2, 0, 1)[::-1] + np.indices(red.shape)).astype(np.intp)
    return Truth(decode(layers["true-composite"]).astype(np.float32), regions, earlier)


def score(truths: list[Truth], command: list[Word]) -> dict[str, float]:
    """Mean absolute errors, and how much a point's error changes from one frame to the next."""
    values: dict[str, list[Picture]] = defaultdict(list)
    last = None
    for truth, layers in zip(truths, output_of(command), strict=True):
        error = np.abs(decode(layers["composite"]) - truth.composite) @ np.full(3, 1 / 3, "f")
        for name, region in truth.regions.items():
            values[name].append(error[region])
        if last is not None and truth.earlier is not None:
            rows, columns = truth.earlier[:, truth.regions["all"]] + 1
            before = last[rows.clip(0, len(last) - 1), columns.clip(0, len(last[0]) - 1)]
            values["flicker"].append(np.abs(error[truth.regions["all"]] - before)[before >= 0])
        last = np.pad(np.where(truth.regions["all"], error, -1), 1, constant_values=-1)
    return {name: float(np.concatenate(parts).mean()) for name, parts in values.items()}


def main(folder: Path, model: str | None) -> None:
    true, moved, labelled = folder / "true.tar", folder / "moved.tar", folder / "labelled.tar"
    Command(grabar("synth", "--scene", "street", "-o", true)).run()
    given = grabar("data", "cat", true, "--keep", "image,classes,object,object-depth")
    Command(given, grabar("depth", "-o", moved)).run()
    inputs = {"nothing": true, "depth": moved}
    if model:
        Command(grabar("infer", "-m", model, moved, "-o", labelled)).run()
        inputs["depth and classes"] = labelled
    truths = [read_truth(layers) for layers in samples(true.read_bytes())]
    columns = [*truths[0].regions, "flicker"]
    print(f"{'Estimated':20}{'Method':12}", *(f"{name:>8}" for name in columns))
    for name, path in inputs.items():
        for method in METHODS:
            compose = grabar("compose", path, "--method", method, "--keep", "composite")
            scores = score(truths, compose)
            print(f"{name:20}{method:12}", *(f"{scores[c]:8.1f}" for c in columns), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/score-blends", description=__doc__)
    parser.add_argument("model", nargs="?", help="also score with this scene model's classes")
    with tempfile.TemporaryDirectory(prefix="grabar-blends-") as scratch:
        main(Path(scratch), parser.parse_args().model)
