"""Benchmarks of grabar beside its peers.

To add a row, put a module in rows/ with a docstring and `run(bench: Bench) -> Iterator[Result]`.
It names its contenders and has `race` time them (see form.py). A peer's side goes in peers/, and
ours, where no command serves, in a C file here, which `make drivers` builds (see worker.h).
"""
