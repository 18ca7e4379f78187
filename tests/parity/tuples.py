"""Training tuples for both sides of a comparison, in a file that tuples.h reads."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

IN_HAND, IN_OBJECT, HAND_SEEN, PART_UNIT = 1, 2, 4, 16


def write_tuples(path: Path, count: int, width: int, height: int) -> None:
    """A blob for a hand, another for an object, and stripes for the fingers in front of it."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    across, down = random.uniform(0.35, 0.65, (2, 2, count, 1, 1))
    hand, thing = np.hypot(x - across, y - down) < 0.3
    seen = hand & (~thing | (np.sin(30 * y + 9 * x) > 0))
    image = random.integers(0, 128, (count, height, width, 3)) + hand[..., None] * [127, 80, 40]
    truth = (
        IN_HAND * hand + IN_OBJECT * thing + HAND_SEEN * seen + PART_UNIT * hand * (14.9 * x // 1)
    )
    save_file({"image": image.astype(np.float32), "truth": truth.astype(np.float32)}, path)
