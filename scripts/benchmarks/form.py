"""The form of a row: what it is given, how it times its contenders, and what it yields."""

import itertools
import os
import statistics
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.contenders import Command, Word, Worker

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
OURS = "grabar"


class Size(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


USUAL = Size(320, 320)


@dataclass(frozen=True)
class Result:
    """A line of the report. Less is better, and `values[OURS]` is ours."""

    case: str
    values: Mapping[str, float]
    target: float | None = None
    """What the best peer's value, divided by ours, should reach."""
    unit: str = "s"
    """Or "B" for bytes, or a word to print after the value."""


@dataclass(frozen=True)
class Cost:
    """A line of a report that has no peers."""

    case: str
    input: str
    threads: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Bench:
    """The user's choices. Empty ones leave the choice to the row."""

    sizes: Sequence[Size]
    threads: Sequence[int]
    architectures: Sequence[str]
    peers: Sequence[str]
    commands: Sequence[str]
    quick: bool
    rounds: int | None
    scratch: Path
    """A folder that lasts for the run."""
    data: Path | None
    """A folder of real data, for the rows that can use it."""

    def cases(
        self, sizes: Sequence[Size] = (USUAL,), threads: Sequence[int] = (1, 2)
    ) -> Iterator[tuple[Size, int, str]]:
        """Each size and count of threads to try, and a label for the pair."""
        if self.quick:
            sizes, threads = sizes[:1], threads[-1:]
        usable = sorted({min(count, len(os.sched_getaffinity(0))) for count in threads})
        for size, count in itertools.product(self.sizes or sizes, self.threads or usable):
            yield size, count, f"{size} -j{count}"

    def chosen(self, peers: Sequence[str]) -> list[str]:
        """Those that --peers names, or all if it names none of them."""
        return [name for name in peers if name in self.peers] or list(peers)

    def race_tasks(
        self,
        contenders: Mapping[str, Command | Worker],
        threads: int,
        tasks: Sequence[str],
        rounds: int = 5,
        turn: float = 0.1,
    ) -> dict[str, dict[str, float]]:
        """The median seconds of each task in each contender, on the same `threads` cores.

        They take turns of at least `turn` seconds, in an order that rotates.
        """
        names = [OURS, *self.chosen([name for name in contenders if name != OURS])]
        cores = set(sorted(os.sched_getaffinity(0))[:threads])
        times: dict[str, dict[str, list[float]]] = {t: {n: [] for n in names} for t in tasks}
        with ExitStack() as stack:
            for name in names:
                stack.enter_context(contenders[name].started())
            for name in names:
                contenders[name].prepare(cores)
            for first in range(self.rounds or (min(rounds, 2) if self.quick else rounds)):
                for task, place in itertools.product(tasks, range(len(names))):
                    name = names[(first + place) % len(names)]
                    times[task][name] += contenders[name].time(task, turn)
        return {t: {n: statistics.median(times[t][n]) for n in names} for t in tasks}

    def race(
        self,
        contenders: Mapping[str, Command | Worker],
        threads: int,
        rounds: int = 5,
        turn: float = 0.1,
    ) -> dict[str, float]:
        """The same for commands, and for workers whose one task is named "run"."""
        return self.race_tasks(contenders, threads, ["run"], rounds, turn)["run"]

    def made(self, name: str, command: list[Word]) -> Path:
        """A file or folder of this run, made on first use by a command that takes -o."""
        path = self.scratch / name
        if not path.exists():
            Command([*command, "-o", path]).run()
        return path


def grabar(command: str, *arguments: Word) -> list[Word]:
    return [BUILD / "bin" / f"grabar-{command}", *arguments]


def program(name: str, *arguments: Word) -> list[Word]:
    """The command line of a C worker in this folder."""
    return [BUILD / "scripts" / "benchmarks" / name, *arguments]
