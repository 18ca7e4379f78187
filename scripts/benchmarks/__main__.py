"""Times grabar beside its peers: in turns, on the same cores, with the same weights, in fp32.

A time is a median. The ratio is the best peer's figure divided by ours. The first run compiles
PyTorch's graphs, which takes far longer than the run itself; they are kept in ~/.cache/grabar.
"""

import argparse
import importlib
import os
import pkgutil
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks import report, rows
from benchmarks.contenders import BenchError, Command
from benchmarks.form import ROOT, Bench, Size

ROWS = {
    module.name: importlib.import_module(f"{rows.__name__}.{module.name}")
    for module in pkgutil.iter_modules(rows.__path__)
}
ARCHITECTURES = ("light", "paper")
AVX2 = {
    "GRABAR_ISA": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",  # PyTorch and OpenVINO
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
}
EXAMPLES = """
examples:
  scripts/bench --quick
  scripts/bench inference --arch light --sizes 640x480 --threads 2 --peers openvino
  scripts/bench commands --commands infer,compose
"""


def title(row: str) -> str:
    return f"{row}: {(ROWS[row].__doc__ or '').splitlines()[0]}"


def words(text: str) -> list[str]:
    return text.split(",")


def sizes(text: str) -> list[Size]:
    return [Size(*map(int, word.lower().split("x"))) for word in words(text)]


def counts(text: str) -> list[int]:
    return [int(word) for word in words(text)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="rows:\n" + "".join(f"  {title(row)}\n" for row in ROWS) + EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="the rows to run (default: all)")
    add("--quick", action="store_true", help="one case a row, fewer samples, no torch.compile")
    add("--sizes", type=sizes, default=[], metavar="WxH,...")
    add("--threads", type=counts, default=[], metavar="N,...")
    add("--arch", choices=ARCHITECTURES, help="only this architecture")
    add("--peers", type=words, default=[], metavar="NAME,...", help="only these columns")
    add("--commands", type=words, default=[], metavar="NAME,...", help="only these, in that row")
    add("--rounds", type=int, metavar="N", help="how many turns each contender gets")
    add("--data", type=Path, metavar="DIR", help="also use this folder's real data sets")
    add("--avx2", action="store_true", help="keep both sides from using AVX-512")
    add("--json", action="store_true", help="print JSON Lines")
    arguments = parser.parse_args()
    for row in set(arguments.rows) - set(ROWS):
        parser.error(f"there is no row '{row}'; choose from {', '.join(ROWS)}")
    cores = len(os.sched_getaffinity(0))
    if not all(1 <= count <= cores for count in arguments.threads):
        parser.error(f"--threads must be from 1 to {cores}, the cores of this machine")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Leaving by an exception ends the stopped workers, which would not notice our going.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    Command(["make", "-sC", ROOT, f"-j{len(os.sched_getaffinity(0))}", "all", "drivers"]).run()
    if arguments.avx2:
        os.environ.update(AVX2)
    heading = sys.stderr if arguments.json else sys.stdout
    print(*report.describe_machine(arguments.avx2), sep="\n", file=heading)
    with tempfile.TemporaryDirectory(prefix="grabar-bench-") as scratch:
        bench = Bench(
            sizes=arguments.sizes,
            threads=arguments.threads,
            architectures=[arguments.arch] if arguments.arch else ARCHITECTURES,
            peers=arguments.peers,
            commands=arguments.commands,
            quick=arguments.quick,
            rounds=arguments.rounds,
            scratch=Path(scratch),
            data=arguments.data,
        )
        for row in arguments.rows or ROWS:
            if arguments.json:
                report.print_json(row, ROWS[row].run(bench))
            else:
                report.print_table(title(row), ROWS[row].run(bench))


try:
    main()
except BenchError as error:
    sys.exit(f"scripts/bench: {error}")
except KeyboardInterrupt:
    sys.exit(128 + signal.SIGINT)
