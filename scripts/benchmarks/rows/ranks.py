"""grabar-train on two one-core ranks under mpirun, against one process on one core.

A step is the mean over a whole run's log. The rest of the run is its start and its end.
"""

import json
import os
import statistics
import time
from collections.abc import Iterator

from benchmarks.contenders import Command, Word
from benchmarks.form import OURS, Bench, Result, grabar

MPIRUN: list[Word] = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-n", 2]


def race(bench: Bench, case: str, options: list[Word]) -> Iterator[Result]:
    model, log = bench.scratch / "model", bench.scratch / "log"
    train = grabar("train", "-q", "-j", 1, "--force", "-o", model, "--log", log, *options)
    contenders = {OURS: Command([*MPIRUN, *train]), "one rank": Command(train)}
    steps: dict[str, list[float]] = {name: [] for name in contenders}
    rest: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(bench.rounds or (1 if bench.quick else 3)):
        for name, command in contenders.items():
            start = time.perf_counter()
            command.run()
            whole = time.perf_counter() - start
            seconds = [json.loads(line)["step_seconds"] for line in log.read_text().splitlines()]
            steps[name].append(statistics.mean(seconds))
            rest[name].append(whole - sum(seconds))
    for part, times, target in (("step", steps, 1.8), ("start and end", rest, None)):
        yield Result(f"{case} {part}", {n: statistics.median(times[n]) for n in times}, target)


def run(bench: Bench) -> Iterator[Result]:
    if len(os.sched_getaffinity(0)) < 2:
        return
    hands = bench.made("hands.tar", grabar("synth", "-q", "-n", 64))
    yield from race(bench, "light", [hands, "--steps", 30])
    if bench.quick:
        return
    street = bench.made(
        "street.tar", grabar("synth", "-q", "--scene", "street", "-n", 6, "--size", "480x360")
    )
    yield from race(bench, "scene", [street, "--task", "scene", "--steps", 20])
    yield from race(bench, "paper", [hands, "--arch", "paper", "--steps", 2])
