"""What the rows on flow and depth share: OpenCV's flows, and frames to time them on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.contenders import BenchError
from benchmarks.form import Bench, Size, grabar

Array = NDArray[Any]
PANORAMA = Size(1024, 512)
PEERS = ("opencv-tvl1", "opencv-dis")


def read(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    picture = cv2.imread(str(path), flags)
    if picture is None:
        raise BenchError(f"cannot read {path}")
    return np.asarray(picture)


def opencv_flow(peer: str) -> Callable[[Array, Array], Array]:
    """On grey pictures: TV-L1, or DIS at its most accurate preset.

    TV-L1 gets the paper's pyramid, which is quicker than its default one, and loses less motion.
    """
    opencv: Any = cv2
    method = (
        opencv.optflow.DualTVL1OpticalFlow_create(nscales=6, scaleStep=0.5)
        if peer == "opencv-tvl1"
        else opencv.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    )
    return lambda first, second: np.asarray(method.calc(first, second, None))


def street(bench: Bench, size: Size, count: int) -> Path:
    """A 360 drive, as samples with only their frames, cameras and poses."""
    command = grabar("synth", "-q", "--scene", "street", "--camera", 360, "--size", str(size))
    return bench.made(f"street-{size}-{count}", [*command, "-n", count, "--keep", "image"])


def timing_pair(bench: Bench, size: Size) -> list[Path]:
    """Two 360 frames: real ones with --data."""
    if not bench.data:
        return sorted(street(bench, size, 2).glob("*/*.png"))
    files = [bench.scratch / f"pano-{size}-{i}.png" for i in (1, 2)]
    for i, file in enumerate(files, 1):
        picture = read(bench.data / "outdoor" / "pano-pair" / f"frame{i}.jpg")
        cv2.imwrite(str(file), cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    return files
