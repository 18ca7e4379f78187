"""A worker with one of OpenCV's optical flows: PEER THREADS PICTURE PICTURE"""

import sys
from pathlib import Path

import cv2

from benchmarks.motion import opencv_flow, read
from benchmarks.worker import serve


def main() -> None:
    peer, threads, *files = sys.argv[1:]
    cv2.setNumThreads(int(threads))
    first, second = (read(Path(file), cv2.IMREAD_GRAYSCALE) for file in files)
    flow = opencv_flow(peer)
    serve({"run": lambda: flow(first, second)})


main()
