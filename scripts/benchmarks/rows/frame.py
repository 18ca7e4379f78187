"""A frame through the built-in model, filters and compositing; peers run the paper's two nets."""

from collections.abc import Iterator

from benchmarks.contenders import Worker
from benchmarks.form import OURS, USUAL, Bench, Result, program
from benchmarks.models import BUILT_IN, inference_peers, photo_and_object, random_model


def run(bench: Bench) -> Iterator[Result]:
    for size, threads, label in bench.cases():
        ours = Worker(program("frame", BUILT_IN, *photo_and_object(bench, size), threads))
        # Like ours, the paper's nets see any frame at the size they were trained on.
        peers = inference_peers(bench, random_model(bench, "paper"), USUAL, threads)
        yield Result(label, bench.race({OURS: ours, **peers}, threads, rounds=3), target=15)
