"""grabar-infer as a script, by grabar-model(5): HAND.onnx OCCLUSION.onnx PHOTO OBJECT THREADS.

It writes the predicted classes to standard output, as a grey PNG.
"""

import math
import sys

import cv2
import numpy as np
import onnxruntime
from cv2.typing import MatLike
from numpy.typing import NDArray

GREEN = np.array([78, 178, 119], np.float32) / 127.5 - 1
BLUE = np.array([0, 4, 118], np.float32) / 127.5 - 1


def read(path: str, flags: int) -> MatLike:
    picture = cv2.imread(path, flags)
    if picture is None:
        sys.exit(f"cannot read {path}")
    return picture


def net_side(size: int, side: int, other: int) -> int:
    if side == other:
        return size
    return min(max(32 * math.floor(size * math.sqrt(side / other) / 32 + 0.5), 32), 4 * size)


def margin(net: onnxruntime.InferenceSession, features: MatLike) -> MatLike:
    """The last class's logit less the one before it."""
    logits = net.run(None, {"input": features.transpose(2, 0, 1)[None]})[0][0]
    difference: MatLike = logits[-1] - logits[-2]
    return difference


def clean(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    median, closing = (int(side * math.sqrt(mask.size) / 640) * 2 + 1 for side in (7, 3))
    smooth = cv2.medianBlur(mask.astype(np.uint8), median)
    return cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((closing, closing), np.uint8)) > 0


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(sys.argv[5])
    segmenter, occlusion = (onnxruntime.InferenceSession(f, options) for f in sys.argv[1:3])
    photo = read(sys.argv[3], cv2.IMREAD_COLOR_RGB)
    alpha = read(sys.argv[4], cv2.IMREAD_UNCHANGED)[:, :, 3]
    height, width = alpha.shape
    size = int(segmenter.get_modelmeta().custom_metadata_map["size"])
    small = net_side(size, width, height), net_side(size, height, width)
    method = cv2.INTER_AREA if width > small[0] else cv2.INTER_LINEAR

    picture = cv2.resize(photo, small, interpolation=method).astype(np.float32) / 127.5 - 1
    hand_margin = margin(segmenter, picture)
    matted = GREEN + (0.5 + 0.5 * np.tanh(hand_margin / 2))[..., None] * (picture - GREEN)
    painted = np.where(
        cv2.resize(alpha, small, interpolation=method)[..., None] >= 128, BLUE, matted
    )
    front_margin = margin(occlusion, np.dstack([matted, painted]))

    covered = alpha >= 128
    hand = clean(cv2.resize(hand_margin, (width, height)) >= 0)
    front = clean(hand & ((cv2.resize(front_margin, (width, height)) >= 0) | ~covered))
    classes = np.where(hand & (front | ~covered), 2, covered).astype(np.uint8)
    sys.stdout.buffer.write(cv2.imencode(".png", classes)[1].tobytes())


main()
