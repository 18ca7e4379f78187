"""A joint step at batch 16, with every loss and the optimiser, and its peak memory."""

import os
from collections.abc import Iterator

from benchmarks.contenders import BenchError, Worker, python
from benchmarks.form import OURS, Bench, Result, Size, program
from benchmarks.models import random_model, torch_environment, torch_peers
from parity.tuples import write_tuples

BATCH = 16
TARGETS = {"light": 3, "paper": 2}
ROUNDS = {"light": 5, "paper": 2}
TORCH_BYTES_A_PIXEL = {"light": 1200, "paper": 3600}


def check_memory(architecture: str, size: Size, peers: int) -> None:
    """The contenders are all loaded at once, and must not drive the machine to kill something."""
    needed = peers * BATCH * size.width * size.height * TORCH_BYTES_A_PIXEL[architecture]
    if needed > 0.85 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise BenchError(
            f"PyTorch needs about {needed / 1e9:.0f} GB to train {architecture} at {size};"
            " give smaller --sizes, or one of --peers"
        )


def run(bench: Bench) -> Iterator[Result]:
    tuples = bench.scratch / "tuples.safetensors"
    for architecture in bench.architectures[: 1 if bench.quick else None]:
        model = random_model(bench, architecture)
        for size, threads, label in bench.cases(threads=[2]):
            peers = bench.chosen(torch_peers(bench))
            check_memory(architecture, size, len(peers))
            write_tuples(tuples, BATCH, *size)
            workers = {OURS: Worker(program("training", model, tuples, threads))}
            for peer in peers:
                command = python("training", peer, model, tuples, threads)
                workers[peer] = Worker(command, torch_environment(threads))
            times = bench.race(workers, threads, ROUNDS[architecture])
            yield Result(f"{architecture} step {label}", times, TARGETS[architecture])
            memory = {name: workers[name].peak_bytes for name in times}
            yield Result(f"{architecture} memory {label}", memory, target=2, unit="B")
