"""synth | infer | odsc, against the same calls in one process with nothing written or read."""

from collections.abc import Iterator

from benchmarks.contenders import Command
from benchmarks.form import OURS, Bench, Result, grabar, program
from benchmarks.models import BUILT_IN


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases():
        count = (40 if bench.quick else 120) * threads
        pipe = Command(
            grabar("synth", "-q", "-j", threads, "-n", count, "--size", str(size), "--seed", 1),
            grabar("infer", "-q", "-j", threads),
            grabar("odsc", "-q", "-j", threads),
        )
        alone = Command(program("compute", BUILT_IN, count, *size, threads))
        times = bench.race({OURS: pipe, "compute alone": alone}, threads, rounds=3)
        yield Result(f"{count} tuples {label}", times, target=1 / 1.15)
