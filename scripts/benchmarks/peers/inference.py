"""A worker for each net, and for both: PEER WIDTH HEIGHT THREADS HAND_FILE OCCLUSION_FILE."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.peers.runtimes import CHANNELS, bind
from benchmarks.worker import serve


def main() -> None:
    peer, (width, height, threads), files = sys.argv[1], map(int, sys.argv[2:5]), sys.argv[5:]
    random = np.random.default_rng(0)
    tasks = {}
    for (net, channels), file in zip(CHANNELS.items(), files, strict=True):
        picture = random.uniform(-1, 1, (1, channels, height, width)).astype(np.float32)
        tasks[net] = bind(peer, Path(file), net, picture, threads)
    serve({**tasks, "run": lambda: [task() for task in tasks.values()]})


main()
