"""Classes and uncertainty from 8 samples, against Bayesian SegNet-Basic in PyTorch.

Ours is the built-in model, and then the same SegNet. One frame takes the peer many seconds.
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
        contenders = {
            OURS: Worker(program("segmentation", BUILT_IN, picture, threads)),
            "torch": Worker(python("segnet", segnet, picture, threads), torch_environment(threads)),
        }
        times = bench.race(contenders, threads, rounds=2, turn=1)
        yield Result(f"built-in {label}", times, target=200)
        if not bench.quick:
            ours = {OURS: Worker(program("segmentation", segnet, picture, threads))}
            yield Result(f"segnet {label}", {**times, **bench.race(ours, threads, rounds=1)})
