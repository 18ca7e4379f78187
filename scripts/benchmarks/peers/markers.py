"""A worker with OpenCV's ArucoDetector: DICTIONARY THREADS TRUTH PICTURE...

It tries many settings, and keeps the quickest of those that find the most true markers.
"""

import itertools
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.marker_scenes import count_found, dictionary_named, opencv_markers, read_markers
from benchmarks.worker import serve


def all_settings() -> Iterator[dict[str, Any]]:
    yield {}
    sizes: list[dict[str, Any]] = [{"minMarkerPerimeterRate": rate} for rate in (0.03, 0.08)]
    for side, ratio in itertools.product((16, 32), (0, 0.01, 0.02, 0.03)):
        shrinking = {"minSideLengthCanonicalImg": side, "minMarkerLengthRatioOriginalImg": ratio}
        sizes.append({"useAruco3Detection": True, **shrinking})
    for cell in (4, 8, 12):  # small markers need finer sampling
        sizes.append({"perspectiveRemovePixelPerCell": cell, "cornerRefinementMethod": 1})
        sizes.append({"perspectiveRemovePixelPerCell": cell, "errorCorrectionRate": 1})
    for window, size in itertools.product((3, 5, 7, 13, 23), sizes):
        yield {"adaptiveThreshWinSizeMin": window, "adaptiveThreshWinSizeMax": window, **size}


def main() -> None:
    name, threads, truth_file, *files = sys.argv[1:]
    cv2.setNumThreads(int(threads))
    pictures = [np.asarray(cv2.imread(file)) for file in files]
    truth = read_markers(Path(truth_file).read_text(), [Path(file).stem for file in files])

    def detector(settings: dict[str, Any]) -> cv2.aruco.ArucoDetector:
        parameters = cv2.aruco.DetectorParameters()
        for field, value in settings.items():
            setattr(parameters, field, value)
        return cv2.aruco.ArucoDetector(dictionary_named(name), parameters)

    def trial(settings: dict[str, Any], repeats: int = 1) -> tuple[int, float]:
        chosen, times = detector(settings), []
        for _ in range(repeats):
            start = time.perf_counter()
            found = [opencv_markers(chosen, picture) for picture in pictures]
            times.append(time.perf_counter() - start)
        return -count_found(truth, found), min(times)

    best = min(sorted(all_settings(), key=trial)[:6], key=lambda settings: trial(settings, 5))
    print(f"opencv finds {-trial(best)[0]} with {best or 'its defaults'}", file=sys.stderr)
    quickest = detector(best)
    serve({"run": lambda: [quickest.detectMarkers(picture) for picture in pictures]})


main()
