"""The two kinds of thing that can be timed. Each runs on a given set of cores."""

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.worker import repeat

Word = str | int | Path


class BenchError(Exception):
    """Something that the user can be told in a line."""


def python(module: str, *arguments: Word) -> list[Word]:
    """The command line of a module in peers/."""
    return [sys.executable, "-m", f"benchmarks.peers.{module}", *arguments]


class Command:
    """A command, or several joined by pipes, timed from start to exit."""

    def __init__(self, *stages: list[Word]) -> None:
        self.stages = [[str(word) for word in stage] for stage in stages]

    def run(self, stdout: Path | None = None) -> None:
        processes: list[subprocess.Popen[bytes]] = []
        with (stdout or Path(os.devnull)).open("wb") as last:
            for stage in self.stages:
                pipe = processes[-1].stdout if processes else None
                output = last if stage is self.stages[-1] else subprocess.PIPE
                processes.append(
                    subprocess.Popen(stage, stdin=pipe or subprocess.DEVNULL, stdout=output)
                )
                if pipe:
                    pipe.close()
        for stage, status in zip(self.stages, [p.wait() for p in processes], strict=True):
            if status != 0:
                raise BenchError(f"{shlex.join(stage)} failed")

    @contextmanager
    def started(self) -> Iterator[None]:
        yield

    def prepare(self, cores: set[int]) -> None:
        self.cores = cores

    def time(self, task: str, budget: float) -> list[float]:
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, self.cores)
        try:
            return repeat(self.run, budget)
        finally:
            os.sched_setaffinity(0, allowed)


class Worker:
    """A process that stays loaded and times its own tasks (see worker.py).

    It is stopped between its turns, so its spinning threads take nothing from the others.
    """

    def __init__(self, command: list[Word], env: Mapping[str, str] | None = None) -> None:
        self.command = [str(word) for word in command]
        self.env = {**os.environ, **(env or {})}
        self.peak_bytes = 0
        """The most memory that it held while being timed, leaving out its libraries' pages."""

    @contextmanager
    def started(self) -> Iterator[None]:
        self.process = subprocess.Popen(
            self.command, env=self.env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.proc = Path(f"/proc/{self.process.pid}")
        with self.process:
            try:
                yield
            finally:
                self.process.kill()

    def prepare(self, cores: set[int]) -> None:
        while self.read_line() != "ready\n":
            pass
        self.process.send_signal(signal.SIGSTOP)
        for thread in (int(task.name) for task in (self.proc / "task").iterdir()):
            with suppress(ProcessLookupError):
                # A runtime that has pinned its threads within these cores keeps its choice.
                os.sched_setaffinity(thread, os.sched_getaffinity(thread) & cores or cores)
        (self.proc / "clear_refs").write_text("5")  # forgets the peak of setting up

    def time(self, task: str, budget: float) -> list[float]:
        self.process.send_signal(signal.SIGCONT)
        print(task, budget, file=self.process.stdin, flush=True)
        times = [float(word) for word in self.read_line().split()]
        self.process.send_signal(signal.SIGSTOP)
        status = dict(line.split()[:2] for line in self.memory_lines())
        self.peak_bytes = 1024 * (int(status["VmHWM:"]) - int(status["RssFile:"]))
        return times

    def memory_lines(self) -> list[str]:
        return [s for s in (self.proc / "status").read_text().splitlines() if s.endswith(" kB")]

    def read_line(self) -> str:
        line: str = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise BenchError(f"{shlex.join(self.command)} failed")
        return line
