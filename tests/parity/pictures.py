"""Reading grabar's masks with OpenCV, which gives a palette's colours and not its indices."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray


def read_indices(path: Path) -> NDArray[np.uint8]:
    data = path.read_bytes()
    palette = np.frombuffer(data, np.uint8, 9, data.index(b"PLTE") + 4).reshape(3, 3)
    colours = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
    indices: NDArray[np.uint8] = (colours[:, :, None] == palette).all(3).argmax(2).astype(np.uint8)
    return indices
