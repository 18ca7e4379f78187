"""grabar-infer as a script, by grabar-model(5): HAND.onnx OCCLUSION.onnx PHOTO OBJECT THREADS.

It runs a light model, and writes the predicted classes to standard output, as a grey PNG.
"""

import math
import sys

import cv2
import numpy as np
import onnxruntime
from cv2.typing import MatLike
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

GREEN = np.array([78, 178, 119], np.float32) / 127.5 - 1
BLUE = np.array([0, 4, 118], np.float32) / 127.5 - 1


def read(path: str, flags: int) -> MatLike:
    picture = cv2.imread(path, flags)
    if picture is None:
        sys.exit(f"cannot read {path}")
    return picture


def net_side(size: int, side: int, other: int) -> int:
    return min(max(32 * math.floor(1.4 * size * math.sqrt(side / other) / 32 + 0.5), 32), 4 * size)


def margin(net: onnxruntime.InferenceSession, features: MatLike) -> MatLike:
    """The last class's logit less the one before it."""
    logits = net.run(None, {"input": features.transpose(2, 0, 1)[None]})[0][0]
    difference: MatLike = (logits[-1] - logits[-2]).clip(-16, 16)
    return difference


def find_window(hand: Mask, covered: Mask, size: int) -> MatLike | None:
    """The matrix from the window's pixels to the frame's."""
    step = math.ceil(math.sqrt(hand.size) / 96)
    lattice = (slice(step // 2, None, step),) * 2
    points = np.argwhere(hand[lattice])[:, ::-1] * step + step // 2
    if not len(points):
        return None
    overlap = points[covered[lattice][hand[lattice]]]
    focus = overlap if len(overlap) else points

    def near(centre: MatLike, radius: float) -> tuple[MatLike, float]:
        inside = points[np.hypot(*(points - centre).T) <= radius]
        mean = inside.mean(axis=0) if len(inside) else centre
        return mean, step * math.sqrt(len(inside) / (0.36 * math.pi))

    centre = focus.mean(axis=0)
    radius = near(centre, math.inf)[1]
    for _ in range(4):
        mean, radius = near(centre, radius)
        centre = (focus.mean(axis=0) + mean) / 2
    arm = near(centre, 2 * radius)[0] - centre
    angle = math.atan2(-arm[0], arm[1])
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    reach = np.abs((focus - centre) @ axes).max() + step / 2
    axes *= 2 * max(radius, 1.12 * reach) / size
    return np.column_stack([axes, centre - axes @ np.full(2, (size - 1) / 2)])


def show(picture: MatLike, window: MatLike, size: int, beyond: int | None) -> MatLike:
    step = math.hypot(*window[0, :2])
    if step > 1.6:
        picture = cv2.resize(picture, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        to_corner = np.array([0, 0, 0.5])
        window = (window + to_corner) / step - to_corner
    border = cv2.BORDER_REFLECT if beyond is None else cv2.BORDER_CONSTANT
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, window, (size, size), None, flags, border, (beyond or 0,) * 3)


def clean(mask: Mask, within: Mask | None = None) -> Mask:
    median, closing = (int(side * math.sqrt(mask.size) / 640) * 2 + 1 for side in (7, 3))
    smooth = cv2.medianBlur(mask.astype(np.uint8), median)
    smooth = smooth if within is None else np.where(within, smooth, 0)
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

    covered = alpha >= 128
    picture = cv2.resize(photo, small, interpolation=method).astype(np.float32) / 127.5 - 1
    hand_margin = cv2.resize(margin(segmenter, picture), (width, height))
    front_margin = np.full_like(hand_margin, -1 / 16)

    window = find_window(hand_margin >= 0, covered, size)
    if window is not None:
        picture = show(photo, window, size, 128).astype(np.float32) / 127.5 - 1
        second = margin(segmenter, picture)
        inward = np.minimum(np.arange(size), np.arange(size)[::-1]) / (0.1 * size)
        share = np.minimum.outer(inward, inward).clip(0, 0.75).astype(np.float32)
        change = share * (second - show(hand_margin, window, size, None))
        hand_margin = cv2.add(hand_margin, cv2.warpAffine(change, window, (width, height)))
        matted = GREEN + (0.5 + 0.5 * np.tanh(second / 2))[..., None] * (picture - GREEN)
        painted = np.where(show(alpha, window, size, 0)[..., None] >= 128, BLUE, matted)
        front_view = margin(occlusion, np.dstack([matted, painted]))
        front_margin = cv2.warpAffine(front_view, window, (width, height), borderValue=[-1 / 16])

    hand = clean(hand_margin >= 0)
    neutral = np.add.outer(3 * np.arange(height), np.arange(width)) % 7 < 3
    front = clean(np.where(hand & covered, front_margin >= 0, neutral), hand & covered)
    classes = np.where(hand & (front | ~covered), 2, covered).astype(np.uint8)
    sys.stdout.buffer.write(cv2.imencode(".png", classes)[1].tobytes())


main()
