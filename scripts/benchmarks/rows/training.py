"""A joint step at batch 16, with every loss and the optimiser, and its peak memory."""

from collections.abc import Iterator

from benchmarks.contenders import Worker, python
from benchmarks.form import OURS, Bench, Result, program
from benchmarks.models import random_model, torch_environment, torch_peers
from parity.tuples import write_tuples

BATCH = 16
TARGETS = {"light": 3, "paper": 2}
ROUNDS = {"light": 5, "paper": 2}


def run(bench: Bench) -> Iterator[Result]:
    tuples = bench.scratch / "tuples.safetensors"
    for architecture in bench.architectures[: 1 if bench.quick else None]:
        model = random_model(bench, architecture)
        for size, threads, label in bench.cases(threads=[2]):
            write_tuples(tuples, BATCH, *size)
            workers = {OURS: Worker(program("training", model, tuples, threads))}
            for peer in torch_peers(bench):
                command = python("training", peer, model, tuples, threads)
                workers[peer] = Worker(command, torch_environment(threads))
            times = bench.race(workers, threads, ROUNDS[architecture])
            yield Result(f"{architecture} step {label}", times, TARGETS[architecture])
            memory = {name: workers[name].peak_bytes for name in times}
            yield Result(f"{architecture} memory {label}", memory, target=2, unit="B")
