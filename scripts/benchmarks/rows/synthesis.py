"""32 whole tuples, against Mesa's llvmpipe only drawing and reading back their meshes.

The target is for the same picture, with four samples a pixel. The line with one shows what Mesa
saves by giving up smooth edges; ours is unchanged there.
"""

from collections.abc import Iterator

from benchmarks.contenders import Command, Worker
from benchmarks.form import BUILD, OURS, ROOT, USUAL, Bench, Result, Size, program

SIZES = (USUAL, Size(256, 256), Size(640, 480), Size(301, 227))
PEER = "peers/llvmpipe"
MESA = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe", "MESA_NO_ERROR": "1"}


def mesa(size: Size, threads: int, samples: int) -> dict[str, Worker]:
    """Both ways to use the cores: a context for each, or one context with Mesa's own threads."""
    return {
        name: Worker(
            program(PEER, *size, contexts, samples), {**MESA, "LP_NUM_THREADS": str(helpers)}
        )
        for name, contexts, helpers in (("llvmpipe", threads, 0), ("llvmpipe-shared", 1, threads))
    }


def run(bench: Bench) -> Iterator[Result]:
    target = BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else BUILD
    Command(["make", "-sC", ROOT, target / "scripts" / "benchmarks" / PEER]).run()
    for size, threads, label in bench.cases(SIZES):
        for samples, edges in ((4, "antialiased"), (1, "peer not antialiased")):
            ours = Worker(program("synthesis", *size, threads))
            times = bench.race({OURS: ours, **mesa(size, threads, samples)}, threads, rounds=3)
            yield Result(f"{label}, {edges}", times, target=3 if samples > 1 else None)
