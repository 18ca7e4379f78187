"""Printing results as they arrive: as a table, or as JSON Lines."""

import json
import platform
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from benchmarks.form import OURS, Cost, Result

PEERS = ("torch", "onnxruntime", "openvino", "opencv-contrib-python-headless", "numpy")
CASE_WIDTH = 34


def describe_machine(avx2: bool) -> list[str]:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    vectors = next((isa for isa in ("avx512f", "avx2", "asimd") if isa in info), "no SIMD")
    if avx2 and vectors == "avx512f":
        vectors = "avx2 forced, except on ONNX Runtime, which has no such switch"
    return [
        f"{name[1] if name else platform.machine()} ({vectors})",
        ", ".join(f"{peer} {version(peer)}" for peer in PEERS),
    ]


def ratio(result: Result) -> float:
    ours, peer = result.values[OURS], min(v for name, v in result.values.items() if name != OURS)
    return peer / ours if ours else max(peer, 1)  # a count can be 0


def quantity(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 1e6:.0f} MB"
    if unit != "s":
        return f"{value:.3g} {unit}"
    if value >= 1:
        return f"{value:.2f} s"
    return f"{value * 1e3:.{2 if value < 0.01 else 1}f} ms"


def print_cost(cost: Cost, before: Cost | None) -> None:
    if not before or before.threads != cost.threads:
        print(f"{f'-j{cost.threads}':{CASE_WIDTH}}{'wall':>10}{'CPU':>10}{'memory':>10}")
    if not before or before.case != cost.case:
        print(cost.case)
    figures = ((cost.seconds, "s"), (cost.cpu_seconds, "s"), (cost.peak_bytes, "B"))
    cells = "".join(f"{quantity(*figure):>10}" for figure in figures)
    print(f"{'    ' + cost.input:{CASE_WIDTH}}{cells}", flush=True)


def print_table(title: str, results: Iterable[Result | Cost]) -> None:
    print(f"\n{title}", flush=True)
    widths: dict[str, int] = {}
    before = None
    for result in results:
        if isinstance(result, Cost):
            print_cost(result, before)
            before = result
            continue
        if list(widths) != list(result.values):
            widths = {name: max(len(name), 8) + 2 for name in result.values}
            names = "".join(name.rjust(width) for name, width in widths.items())
            print(f"{'':{CASE_WIDTH}}{names}{'ratio':>9}  target")
        cells = "".join(quantity(v, result.unit).rjust(widths[n]) for n, v in result.values.items())
        verdict = ""
        if result.target:
            verdict = (
                f"  {result.target:.3g}x {'met' if ratio(result) >= result.target else 'MISSED'}"
            )
        print(f"{result.case:{CASE_WIDTH}}{cells}{ratio(result):8.2f}x{verdict}", flush=True)


def print_json(row: str, results: Iterable[Result | Cost]) -> None:
    for result in results:
        verdict = {"ratio": ratio(result)} if isinstance(result, Result) else {}
        print(json.dumps({"row": row, **vars(result), **verdict}), flush=True)
