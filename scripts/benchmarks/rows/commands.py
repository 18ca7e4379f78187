"""Every command from start to exit, on a tiny input and on a large one.

There is no peer. A line without -o writes its stream to nowhere. Peak memory is summed over the
commands of a pipe, and for each it is the larger of its own and that of its ffmpeg.
"""

import resource
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from benchmarks.commands import CASES, LARGE, MAKERS, MORE_INPUTS, TINY, Scale
from benchmarks.contenders import BenchError, Command, Word
from benchmarks.form import Bench, Cost, grabar

BRIEF = 0.2
"""A line that takes fewer seconds is repeated for about so long."""


def output(line: str) -> str:
    return line.partition(" -o ")[2]


def names(line: str) -> list[str]:
    return [stage.split()[0] for stage in line.split("|")]


WRITERS = {output(line): line for line in [*(line for _, line in CASES), *MORE_INPUTS]}


class Workshop:
    """Runs lines at one scale in the current folder, and makes their inputs on first use."""

    def __init__(self, scale: Scale, threads: int) -> None:
        self.scale, self.threads = scale, threads

    def provide(self, name: str | None) -> None:
        if not name or Path(name).exists():
            return
        if name in MAKERS:
            source, make = MAKERS[name]
            self.provide(source)
            make(Path(name), self.scale)
        elif name in WRITERS:
            Command(*self.prepare(WRITERS[name])).run()

    def prepare(self, line: str) -> list[list[Word]]:
        for word in line.partition(" -o ")[0].split():
            self.provide(word.partition("/")[0])
        if written := output(line):
            shutil.rmtree(written, ignore_errors=True)
            for file in Path().glob(f"{written}*" if "train" in line else written):
                file.unlink()
        stages = line.format(**self.scale._asdict()).split("|")
        return [grabar(*stage.split(), "-qj", self.threads) for stage in stages]

    def measure(self, line: str) -> tuple[float, float, int]:
        """Seconds, CPU seconds and bytes. A child's peak starts at ours, hence time(1)."""
        peaks = Path("peaks.txt")
        peaks.write_text("")
        runs = [clock([["time", "-f%M", "-ao", peaks, *stage] for stage in self.prepare(line)])]
        if repeats := min(int(BRIEF / runs[0][0]), 9):
            runs = [clock(self.prepare(line)) for _ in range(repeats)]
        wall, cpu = map(statistics.median, zip(*runs, strict=True))
        return wall, cpu, 1024 * sum(map(int, peaks.read_text().split()))


def clock(stages: list[list[Word]]) -> tuple[float, float]:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    Command(*stages).run()
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run(bench: Bench) -> Iterator[Cost]:
    known = sorted({name for _, line in CASES for name in names(line)})
    for name in set(bench.commands) - set(known):
        raise BenchError(f"there is no command '{name}'; choose from {', '.join(known)}")
    for threads in bench.threads or [2]:
        for large, line in CASES:
            if not set(names(line)) <= set(bench.commands or known):
                continue
            for label, scale in (("tiny", TINY), (large, LARGE))[: 1 if bench.quick else 2]:
                if label:
                    folder = bench.scratch / ("tiny" if scale is TINY else "large")
                    folder.mkdir(exist_ok=True)
                    with chdir(folder):
                        figures = Workshop(scale, threads).measure(line)
                    case = line.format(**{field: field.upper() for field in Scale._fields})
                    yield Cost(case, label.format(**scale._asdict()), threads, *figures)
