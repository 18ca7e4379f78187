"""Optical flow of one pair, against OpenCV's TV-L1 and DIS.

With --data, the pair is real, and the mean end-point errors on Middlebury and KITTI follow. Every
method keeps the same settings throughout.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contenders import Worker, python
from benchmarks.form import OURS, Bench, Result, grabar, program
from benchmarks.motion import PANORAMA, PEERS, Array, opencv_flow, read, timing_pair


def errors(bench: Bench, frames: list[Path], truth: Array) -> dict[str, float]:
    command = grabar("flow", "-q", *frames, "--direction", "forward", "--keep", "flow")
    (ours,) = bench.made(f"flow-{frames[0].parent.name}", command).glob("*/*.flo")
    greys = [read(frame, cv2.IMREAD_GRAYSCALE) for frame in frames]
    flows = {OURS: np.asarray(cv2.readOpticalFlow(str(ours)))}
    flows |= {peer: opencv_flow(peer)(*greys) for peer in bench.chosen(PEERS)}
    known = (np.abs(truth) < 1e9).all(axis=2)
    return {n: float(np.linalg.norm((f - truth)[known], axis=1).mean()) for n, f in flows.items()}


def middlebury(bench: Bench, folder: Path) -> dict[str, float]:
    pairs = [
        errors(
            bench,
            [truth.with_name("frame10.png"), truth.with_name("frame11.png")],
            np.asarray(cv2.readOpticalFlow(str(truth))),
        )
        for truth in sorted(folder.glob("*/flow10.flo"))
    ]
    return {name: float(np.mean([pair[name] for pair in pairs])) for name in pairs[0]}


def kitti(bench: Bench, folder: Path) -> dict[str, float]:
    stored = read(folder / "flow_gt.png", cv2.IMREAD_UNCHANGED).astype(np.float32)
    truth = np.where(stored[..., :1] > 0, (stored[..., [2, 1]] - 32768) / 64, np.inf)
    return errors(bench, [folder / "frame1.png", folder / "frame2.png"], truth)


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases([PANORAMA], threads=[2]):
        frames = timing_pair(bench, size)
        contenders = {OURS: Worker(program("flow", threads, *frames))}
        contenders |= {peer: Worker(python("flow", peer, threads, *frames)) for peer in PEERS}
        times = bench.race(contenders, threads, rounds=3, turn=0.5)
        for peer in bench.chosen(PEERS):
            pair = {OURS: times[OURS], peer: times[peer]}
            yield Result(label, pair, target=30 if peer == "opencv-tvl1" else None)
    if bench.data:
        for name, score, most in ("middlebury", middlebury, 0.25), ("kitti", kitti, 20):
            found = score(bench, bench.data / "outdoor" / f"{name}-flow")
            best = min(error for method, error in found.items() if method != OURS)
            yield Result(f"{name} error, at most {most}", found, target=best / most, unit="px")
