"""Classes and uncertainty from 8 samples, against Bayesian SegNet-Basic in PyTorch.

The peer makes 8 whole passes, and then shares the layers before its first dropout. Ours is the
built-in model, and last the same SegNet.
"""

from collections.abc import Iterator

from benchmarks.contenders import Worker, python
from benchmarks.form import BUILD, OURS, Bench, Result, Size, grabar, program
from benchmarks.models import torch_environment

BUILT_IN = BUILD / "share" / "grabar" / "scene.safetensors"


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases([Size(480, 360)], [2]):
        street = grabar("synth", "--scene", "street", "-n", 1, "--size", str(size))
        picture = next(bench.made(f"street-frame-{size}", street).rglob("*.image.*"))
        side = round((size.width * size.height) ** 0.5)
        new = grabar("model", "new", "--arch", "segnet", "--size", side)
        segnet = bench.made(f"segnet-{side}.safetensors", new)
        ours = Worker(program("segmentation", BUILT_IN, picture, threads))
        for way in ["whole"] if bench.quick else ["whole", "shared"]:
            peer = Worker(
                python("segnet", segnet, picture, threads, way), torch_environment(threads)
            )
            times = bench.race({OURS: ours, "torch": peer}, threads, rounds=1, turn=1)
            yield Result(f"built-in, {way} {label}", times, target=200 if way == "whole" else None)
        if not bench.quick:
            same = {OURS: Worker(program("segmentation", segnet, picture, threads))}
            yield Result(f"segnet, shared {label}", times | bench.race(same, threads, rounds=1))
