"""Scene models against their PyTorch twins."""

import subprocess
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.contenders import Command
from benchmarks.form import BUILD, grabar
from benchmarks.peers.runtimes import bind
from parity import scene_twin
from parity.losses import scaled
from parity.mobilenet import Encoder
from parity.models import assert_gradients, export, random_model
from parity.twin import resize

PROBE = BUILD / "tests" / "parity" / "scene_probe"
CLASSES = 11


@pytest.fixture(scope="module", params=["light", "segnet", "mobile"])
def model(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A frame of 128x32 reaches its net as it is."""
    options = ("--task", "scene", "--arch", request.param, "--size", "64")
    return random_model(tmp_path_factory.mktemp("model"), *options)


def random_levels(count: int, height: int, width: int) -> Tensor:
    torch.manual_seed(1)  # under a few seeds, floats and doubles take different sides of a ReLU
    return torch.randint(256, (count, height, width, 3)).float()


def as_input(levels: Tensor) -> Tensor:
    return scaled(levels).permute(0, 3, 1, 2).contiguous()


def test_infer_follows_the_documented_steps(model: Path, tmp_path: Path) -> None:
    levels = random_levels(1, 32, 128)
    cv2.imwrite(str(tmp_path / "a.png"), levels[0].flip(2).byte().numpy())
    out = tmp_path / "out"
    Command(grabar("infer", tmp_path / "a.png", "-m", model, "--samples", 1, "-o", out)).run()
    classes, uncertainty = (
        np.asarray(cv2.imread(str(out / f"a.{layer}.png"), cv2.IMREAD_UNCHANGED))
        for layer in ("pred-classes", "uncertainty")
    )
    with torch.no_grad():
        logits = scene_twin.load(model).scene(as_input(levels))[0]
    shares = resize(logits, as_input(levels))[0].softmax(0)
    wanted = 255 * (1 - shares.square().sum(0).square()).numpy()
    assert len(np.unique(classes)) > 1
    assert wanted.std() > 5
    assert (classes != shares.argmax(0).numpy()).mean() < 1e-3
    assert np.abs(uncertainty - wanted).max() < 1


@pytest.mark.parametrize("size", [[], ["--size", "75x37"]], ids=["any", "fixed"])
def test_onnx_export(model: Path, size: list[str], tmp_path: Path) -> None:
    file = export(model, tmp_path / "net.onnx", *size)
    onnx.checker.check_model(file, full_check=True)
    picture = as_input(random_levels(1 if size else 2, 37, 75))
    with torch.no_grad():
        wanted = scene_twin.load(model).scene(picture)[0].numpy()
    found = bind("onnxruntime", file, "scene", picture.numpy(), 1)()
    np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-3 * wanted.std())


def test_losses_gradients_and_running_statistics(model: Path, tmp_path: Path) -> None:
    twin = scene_twin.load(model).double().train()
    twin.scene.dropout.eval()
    levels = random_levels(
        3, *((19, 26) if isinstance(twin.scene, scene_twin.SegNet) else (64, 75))
    )
    weights = torch.rand(CLASSES)
    with torch.enable_grad():
        outputs = twin.scene(as_input(levels.double()))
        classes = [torch.randint(CLASSES + 1, x[:, 0].shape) for x in outputs]
        losses = [
            functional.cross_entropy(
                x, ids, weights.double(), ignore_index=CLASSES, reduction="none"
            ).mean()
            for x, ids in zip(outputs, classes, strict=True)
        ]
        fine = losses.pop(min(1, len(losses) - 1))
        total = fine + sum(losses) / 4
        total.backward()

    tensors = {f"classes{i}": ids.float() for i, ids in enumerate(classes)}
    save_file({**tensors, "pictures": levels, "weights": weights}, tmp_path / "crops")
    files = [tmp_path / name for name in ("crops", "gradient", "tracked")]
    ours = [float(x) for x in subprocess.check_output([PROBE, "step", model, *files]).split()]
    assert ours[:2] == pytest.approx([total.item(), fine.item()], rel=1e-4)
    assert_gradients(twin, tmp_path / "gradient")
    wanted = {name: x.float() for name, x in twin.state_dict().items() if x.ndim}
    torch.testing.assert_close(load_file(tmp_path / "tracked"), wanted, rtol=1e-4, atol=1e-5)


def test_a_backbone_computes_what_its_batch_norms_did(tmp_path: Path) -> None:
    torch.manual_seed(2)
    timm = Encoder(lambda channels: nn.BatchNorm2d(channels, momentum=1))
    with torch.no_grad():
        for parameter in timm.parameters():
            parameter.add_(torch.randn_like(parameter) / 8 * (parameter.ndim == 1))
        timm(torch.randn(4, 3, 96, 96))  # gives each norm statistics that suit it
    save_file({**timm.state_dict(), "classifier.bias": torch.zeros(9)}, tmp_path / "timm")
    start = random_model(tmp_path, "--task", "scene", "--arch", "mobile")
    Command([PROBE, "backbone", start, tmp_path / "timm", tmp_path / "loaded"]).run()

    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    levels = random_levels(1, 64, 96)
    # Each side pads with its own 0, which is another grey, so timm's side is given ours.
    timm.conv_stem.padding = (0, 0)
    padded = functional.pad(levels, (0, 0, 1, 1, 1, 1), value=127.5)
    with torch.no_grad():
        wanted = timm.eval()(((padded / 255 - mean) / deviation).permute(0, 3, 1, 2))
        found = scene_twin.load(tmp_path / "loaded").get_submodule("scene.encoder")(
            as_input(levels)
        )
    assert wanted[-1].std() > 0.1
    torch.testing.assert_close(found, wanted, rtol=1e-3, atol=1e-3)
