"""The peak memory of each command of synth | infer | odsc, as the stream grows.

The frames and the model are the smallest there are, so that little else hides any growth.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.contenders import Command, Word
from benchmarks.form import Bench, Cost, grabar

SIDE = 32


def make_model(scratch: Path, steps: int) -> Path:
    model = scratch / "smallest.safetensors"
    Command(
        grabar("synth", "-q", "-n", 8, "--size", SIDE),
        grabar("train", "-q", "--size", SIDE, "--batch", 4, "--steps", steps, "-o", model),
    ).run()
    return model


def measure(model: Path, count: int, threads: int) -> Iterator[Cost]:
    options: dict[str, list[Word]] = {
        "synth": ["-n", count, "--size", SIDE],
        "infer": ["-m", model],
        "odsc": ["--json", "--worst", model.with_name("worst.png")],
    }
    logs = {name: model.with_name(f"{name}.time") for name in options}
    Command(
        *(
            ["time", "-f%e %U %S %M", "-o", logs[name], *grabar(name, "-qj", threads, *words)]
            for name, words in options.items()
        )
    ).run()
    for name, log in logs.items():
        wall, user, system, peak = map(float, log.read_text().split())
        yield Cost(name, f"{count} samples", threads, wall, user + system, 1024 * int(peak))


def run(bench: Bench) -> Iterator[Cost]:
    model = make_model(bench.scratch, steps=20)
    counts = [100, 1000] if bench.quick else [1000, 10000, 100000]
    for threads in bench.threads or [2]:
        for costs in zip(*(list(measure(model, count, threads)) for count in counts), strict=True):
            yield from costs
