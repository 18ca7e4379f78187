"""A worker's side of a race; worker.h is the same in C.

A worker runs each of its tasks once, then prints "ready". Given a line "TASK SECONDS", it repeats
the task for at least that long and prints a line with the seconds that each repeat took.
"""

import sys
import time
from collections.abc import Callable, Mapping


def serve(tasks: Mapping[str, Callable[[], object]]) -> None:
    for task in tasks.values():
        task()
    print("ready", flush=True)
    for line in sys.stdin:
        name, budget = line.split()
        print(*repeat(tasks[name], float(budget)), flush=True)


def repeat(task: Callable[[], object], budget: float) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + budget
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return times
