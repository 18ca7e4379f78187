"""One picture through each net, and their sum."""

from collections.abc import Iterator

from benchmarks.contenders import Worker
from benchmarks.form import OURS, USUAL, Bench, Result, Size, program
from benchmarks.models import NETS, inference_peers, random_model

SIZES = (USUAL, Size(256, 256), Size(640, 480), Size(301, 227))


def run(bench: Bench) -> Iterator[Result]:
    for architecture in bench.architectures:
        model = random_model(bench, architecture)
        for size, threads, label in bench.cases(SIZES):
            ours = Worker(program("inference", model, *size, threads))
            contenders = {OURS: ours, **inference_peers(bench, model, size, threads)}
            times = bench.race_tasks(contenders, threads, NETS, rounds=3)
            for net in NETS:
                yield Result(f"{architecture} {net} {label}", times[net], target=2)
            both = {name: sum(times[net][name] for net in NETS) for name in times[NETS[0]]}
            yield Result(f"{architecture} both {label}", both, target=2)
