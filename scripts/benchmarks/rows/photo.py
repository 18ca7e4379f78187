"""One photo from process start to exit, against a Python script on ONNX Runtime."""

from collections.abc import Iterator

from benchmarks.contenders import Command, python
from benchmarks.form import OURS, Bench, Result, grabar
from benchmarks.models import BUILT_IN, NETS, onnx_file, photo_and_object


def run(bench: Bench) -> Iterator[Result]:
    nets = [onnx_file(bench, BUILT_IN, net, None) for net in NETS]
    for size, threads, label in bench.cases():
        photo, thing = photo_and_object(bench, size)
        contenders = {
            OURS: Command(grabar("infer", "-j", threads, "--image", photo, "--object", thing)),
            "onnxruntime": Command(python("photo", *nets, photo, thing, threads)),
        }
        yield Result(label, bench.race(contenders, threads, rounds=9), target=20)
