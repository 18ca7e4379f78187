"""The median error of depth against KITTI's LiDAR, beside triangulating OpenCV's flows.

It needs --data. The peers triangulate the flow to the previous frame, with the poses as given. Each
method is scored where it gives a depth; the share of the LiDAR's pixels that it leaves out follows.
"""

import sys
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.form import OURS, Bench, Result, grabar
from benchmarks.motion import PEERS, Array, opencv_flow, read

TARGETS = {"error": 10, "unknown": 20}


def triangulate(flow: Array, intrinsics: Array, pose: Array, previous: Array) -> Array:
    """z, or 0 where the rays part. Poses are 3x4, from the camera to the world."""

    def rays(pixels: Array) -> Array:
        flat = np.dstack([(pixels - intrinsics[2:]) / intrinsics[:2], np.ones(flow.shape[:2])])
        return np.asarray(flat / np.linalg.norm(flat, axis=2, keepdims=True))

    def angle(ray: Array) -> Array:
        return np.asarray(np.arctan2(np.linalg.norm(np.cross(ray, step), axis=2), ray @ step))

    grid = np.indices(flow.shape[:2])[::-1].transpose(1, 2, 0)
    step = pose[:, 3] - previous[:, 3]
    now, before = angle(rays(grid) @ pose[:, :3].T), angle(rays(grid + flow) @ previous[:, :3].T)
    parallax = np.where(now > before, np.sin(now - before), np.inf)
    return np.asarray(np.linalg.norm(step) * np.sin(before) / parallax * rays(grid)[..., 2])


def score(depth: Array, truth: Array) -> dict[str, float]:
    both = (depth > 0) & (truth > 0)
    return {
        "error": 100 * float(np.median(np.abs(depth[both] / truth[both] - 1))),
        "unknown": 100 * float(1 - both.sum() / (truth > 0).sum()),
    }


def run(bench: Bench) -> Iterator[Result]:
    if not bench.data:
        print("depth: this row needs --data", file=sys.stderr)
        return
    folder = bench.data / "outdoor" / "kitti-07-depth"
    frames = sorted((folder / "image").glob("*.png"))
    command = grabar("depth", "-q", folder / "image", "--poses", folder / "poses.txt")
    command += ["--camera", folder / "calib.txt", "--keep", "depth"]
    ours = sorted(bench.made("kitti-depth", command).glob("*/*.pfm"))
    poses = np.loadtxt(folder / "poses.txt").reshape(-1, 3, 4)
    intrinsics = np.loadtxt(folder / "intrinsics.txt")
    greys = [read(frame, cv2.IMREAD_GRAYSCALE) for frame in frames]
    for i in range(1, len(frames)):
        depths = {OURS: read(ours[i], cv2.IMREAD_UNCHANGED)}
        for peer in bench.chosen(PEERS):
            flow = opencv_flow(peer)(greys[i], greys[i - 1])
            depths[peer] = triangulate(flow, intrinsics, poses[i], poses[i - 1])
        truth = read(folder / "depth" / frames[i].name, cv2.IMREAD_UNCHANGED) / 256
        scores = {name: score(depth, truth) for name, depth in depths.items()}
        for measure, most in TARGETS.items():
            values = {name: found[measure] for name, found in scores.items()}
            best = min(value for name, value in values.items() if name != OURS)
            label = f"{frames[i].stem} {measure}, at most {most}"
            yield Result(label, values, target=best / most, unit="%")
