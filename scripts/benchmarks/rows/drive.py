"""infer | depth | render | compose on a 360 drive, a frame of it against OpenCV's TV-L1 alone.

The pipe is timed from start to exit, and writes a video. With --data, the peer's pair is real.
"""

from collections.abc import Iterator

from benchmarks.contenders import Command, Worker, python
from benchmarks.form import OURS, ROOT, Bench, Result, grabar
from benchmarks.motion import PANORAMA, street, timing_pair


def run(bench: Bench) -> Iterator[Result]:
    count = 10 if bench.quick else 30
    has_model = (ROOT / "models" / "scene.safetensors").exists()
    for size, threads, label in bench.cases([PANORAMA], threads=[2]):
        common: list[str | int] = ["-q", "-j", threads]
        frames = street(bench, size, count)
        pipe = Command(
            grabar("infer", *common, frames, "-m", "scene")
            if has_model
            else grabar("data", "cat", *common, frames),
            grabar("depth", *common),
            grabar("render", *common, "temple", "--at", "4,0,20"),
            grabar("compose", *common, "-o", bench.scratch / "drive.mp4", "--force"),
        )
        peer = Worker(python("flow", "opencv-tvl1", threads, *timing_pair(bench, size)))
        times = bench.race({OURS: pipe, "opencv-tvl1": peer}, threads, rounds=3)
        times[OURS] /= count
        yield Result(label if has_model else f"{label}, no infer", times, target=10)
