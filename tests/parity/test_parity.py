"""Run with: make all drivers && scripts/python -m pytest"""

import subprocess
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from benchmarks.contenders import Command, python
from benchmarks.form import BUILD, Size, grabar
from benchmarks.models import BUILT_IN
from benchmarks.peers.runtimes import CHANNELS, Floats, bind
from parity import twin
from parity.losses import TERMS, joint_losses
from parity.models import assert_gradients, export, metadata_of, random_model
from parity.pictures import read_indices
from parity.tuples import write_tuples

PROBE = BUILD / "tests" / "parity" / "probe"
SIZES = [Size(96, 64), Size(75, 101)]


@pytest.fixture(scope="module", params=["light", "paper", "mobile"])
def model(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    return random_model(tmp_path_factory.mktemp("model"), "--arch", request.param)


def our_logits(model: Path, net: str, size: Size, folder: Path) -> tuple[Floats, Floats]:
    """A random input and our logits for it, both NCHW."""
    torch.manual_seed(size.width)
    features = torch.rand(size.height, size.width, CHANNELS[net]) * 2 - 1
    save_file({"input": features}, folder / "input")
    Command([PROBE, "logits", model, folder / "input", folder / "logits", net]).run()
    logits = load_file(folder / "logits")["logits"][None].numpy()
    assert logits.std() > 0.1
    return features.permute(2, 0, 1)[None].contiguous().numpy(), logits


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("net", CHANNELS)
@pytest.mark.parametrize("peer", ["torch", "onnxruntime", "openvino"])
def test_logits(model: Path, peer: str, net: str, size: Size, tmp_path: Path) -> None:
    picture, logits = our_logits(model, net, size, tmp_path)
    if peer != "torch":
        model = export(model, tmp_path / "net.onnx", "--net", net, "--size", str(size))
        onnx.checker.check_model(model, full_check=True)
    np.testing.assert_allclose(bind(peer, model, net, picture, 2)(), logits, rtol=0, atol=1e-3)


@pytest.mark.parametrize("net", CHANNELS)
def test_one_export_serves_any_size_and_batch(model: Path, net: str, tmp_path: Path) -> None:
    file = export(model, tmp_path / "net.onnx", "--net", net)
    onnx.checker.check_model(file, full_check=True)
    assert {p.key: p.value for p in onnx.load(file).metadata_props}["net"] == net
    for size in SIZES:
        picture, logits = our_logits(model, net, size, tmp_path)
        pair = bind("onnxruntime", file, net, np.concatenate([-picture, picture]), 2)()
        np.testing.assert_allclose(pair[1:], logits, rtol=0, atol=1e-3)


def test_half_export_rounds_as_pytorch_does(model: Path, tmp_path: Path) -> None:
    half = export(model, tmp_path / "half.safetensors", "--half")
    wanted = {name: values.half() for name, values in load_file(model).items()}
    torch.testing.assert_close(load_file(half), wanted, rtol=0, atol=0)
    assert metadata_of(half) == metadata_of(model)


def test_bfloat16_is_read_exactly(model: Path, tmp_path: Path) -> None:
    stored = {name: values.bfloat16() for name, values in load_file(model).items()}
    save_file(stored, tmp_path / "bf16.safetensors", metadata_of(model))
    wide = load_file(export(tmp_path / "bf16.safetensors", tmp_path / "wide.safetensors"))
    torch.testing.assert_close(wide, stored, rtol=0, atol=0, check_dtype=False)


@pytest.mark.parametrize(("size", "overlap"), [(SIZES[0], 0), (SIZES[1], 3)], ids=str)
def test_losses_and_gradients(model: Path, size: Size, overlap: int, tmp_path: Path) -> None:
    write_tuples(tmp_path / "tuples", 3, *size)
    printed = subprocess.check_output(
        [PROBE, "step", model, tmp_path / "tuples", tmp_path / "gradient", str(overlap)]
    )
    ours = dict(zip(("total", *TERMS), map(float, printed.split()), strict=True))

    nets, tuples = twin.load(model).double().eval(), load_file(tmp_path / "tuples")
    image, truth = tuples["image"].double(), tuples["truth"].byte()
    with torch.enable_grad():
        terms = joint_losses(nets, image, truth, Tensor([0.5]), overlap)
        terms.sum().backward()
    assert terms[:4].min() > 0
    assert (terms[4] > 0) == isinstance(nets.occlusion, twin.Light)
    wanted = {"total": terms.sum().item(), **dict(zip(TERMS, terms.tolist(), strict=True))}
    assert ours == pytest.approx(wanted, rel=1e-3)

    assert_gradients(nets, tmp_path / "gradient")


# grabar rounds margins to bytes, and OpenCV has its own filters, most so for a resized frame.
@pytest.mark.parametrize(("widening", "share"), [(1, 3e-3), (2, 1e-2)])
def test_the_documented_steps_match_infer(widening: int, share: float, tmp_path: Path) -> None:
    side = round(1.4 * int(metadata_of(BUILT_IN)["size"]))
    synth = grabar("synth", "-n", 1, "--size", f"{widening * side}x{side}")
    Command(synth, grabar("infer", "--no-refine", "-o", tmp_path / "out")).run()
    photo, thing, pred = (
        next((tmp_path / "out").glob(f"*.{layer}.*")) for layer in ("image", "object", "pred")
    )
    nets = [export(BUILT_IN, tmp_path / f"{net}.onnx", "--net", net) for net in CHANNELS]
    Command(python("photo", *nets, photo, thing, 1)).run(stdout=tmp_path / "script.png")
    ours = read_indices(pred)
    assert len(np.unique(ours)) == 3
    assert (ours != cv2.imread(str(tmp_path / "script.png"), cv2.IMREAD_GRAYSCALE)).mean() < share
