"""OpenCV's Stitcher from files to a PNG, as a worker: FRAMES OUTPUT THREADS.

It says on standard error how many of the frames it kept.
"""

import sys
from pathlib import Path

import cv2

from benchmarks.worker import serve


def main() -> None:
    cv2.setNumThreads(int(sys.argv[3]))
    files = sorted(f for f in Path(sys.argv[1]).iterdir() if f.suffix in (".png", ".jpg"))

    def stitch() -> int:
        frames = [frame for file in files if (frame := cv2.imread(str(file))) is not None]
        stitcher = cv2.Stitcher.create(cv2.Stitcher_PANORAMA)
        status, panorama = stitcher.stitch(frames)
        if status != cv2.Stitcher_OK:
            sys.exit(f"the Stitcher failed on {sys.argv[1]}, with status {status}")
        cv2.imwrite(sys.argv[2], panorama)
        return len(stitcher.component())

    print(f"opencv keeps {stitch()} of {len(files)} frames", file=sys.stderr)
    serve({"run": stitch})


main()
