"""grabar-odsc --json as a script, for grey masks: FOLDER PROCESSES."""

import json
import multiprocessing
import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
MEASURES = ("odsc", "hand_in_front", "hand_iou", "background_iou", "object_iou", "seen_hand_iou")


def read(key: str, layer: str) -> NDArray[np.uint8]:
    return np.asarray(cv2.imread(f"{key}.{layer}.png", cv2.IMREAD_UNCHANGED), np.uint8)


def share(part: int, whole: int) -> float:
    return part / whole if whole else 1


def dice(a: Mask, b: Mask) -> float:
    return share(2 * int(np.count_nonzero(a & b)), int(np.count_nonzero(a) + np.count_nonzero(b)))


def iou(a: Mask, b: Mask) -> float:
    return share(int(np.count_nonzero(a & b)), int(np.count_nonzero(a | b)))


def score(key: str) -> list[float]:
    hand, mask, pred = read(key, "hand") > 0, read(key, "mask"), read(key, "pred")
    overlap = hand & (cv2.extractChannel(read(key, "object"), 3) >= 128)
    truth = overlap & (mask == 2)
    both = [dice(overlap & (pred == 2), truth), dice(overlap, truth)]
    return [
        *(both if overlap.any() else [np.nan, np.nan]),
        iou(hand, read(key, "pred-hand") > 0),
        *(iou(mask == value, pred == value) for value in range(3)),
    ]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    keys = [str(file).removesuffix(".mask.png") for file in Path(sys.argv[1]).glob("*.mask.png")]
    with multiprocessing.get_context("fork").Pool(int(sys.argv[2])) as pool:
        means = np.nanmean(pool.map(score, keys, chunksize=25), axis=0)
    print(json.dumps({"count": len(keys), **dict(zip(MEASURES, means, strict=True))}))
