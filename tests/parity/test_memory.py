"""scripts/bench memory in small. It is not among the command tests, which also run under ASan."""

from pathlib import Path

from benchmarks.rows.memory import make_model, measure


def test_a_pipe_keeps_no_picture_of_a_sample_that_has_passed(tmp_path: Path) -> None:
    model = make_model(tmp_path, steps=1)
    few, many = (list(measure(model, count, threads=1)) for count in (40, 280))
    for short, long in zip(few, many, strict=True):
        assert long.peak_bytes - short.peak_bytes < 240 * 3 * 32 * 32, long.case
