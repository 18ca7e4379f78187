"""Model files for the parity tests of both tasks."""

from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from benchmarks.contenders import Command
from benchmarks.form import grabar


def metadata_of(model: Path) -> dict[str, str]:
    with safe_open(model, framework="pt") as file:
        return dict(file.metadata())


def vary(name: str, values: Tensor) -> Tensor:
    if name.startswith(("hand.encoder", "scene.encoder")) and "pw_proj.conv" in name:
        return values / 3  # with no norms, each residual block would double the variance
    if name == "scene.logits.weight":
        return values * 3  # so that some pixels are sure of their class
    return values if values.ndim > 1 and values.any() else values + torch.randn_like(values) / 8


def random_model(folder: Path, *options: str) -> Path:
    """Written by PyTorch's side, with no parameter left at the 0 or 1 that would hide a fault."""
    new, path = folder / "new.safetensors", folder / "model.safetensors"
    Command(grabar("model", "new", *options, "-o", new)).run()
    torch.manual_seed(1)
    save_file({name: vary(name, x) for name, x in load_file(new).items()}, path, metadata_of(new))
    return path


def export(model: Path, path: Path, *options: str) -> Path:
    Command(grabar("model", "export", model, "-o", path, *options)).run()
    return path


def assert_gradients(twin: nn.Module, file: Path) -> None:
    gradients, errors = load_file(file), {}
    for name, parameter in twin.named_parameters():
        wanted = parameter.grad if parameter.requires_grad else torch.zeros_like(parameter)
        assert wanted is not None
        # The floor is for biases that a norm or a softmax cancels, whose gradient is 0.
        errors[name] = float((gradients[name] - wanted).norm() / (wanted.norm() + 1e-4))
    wrong = {name: error for name, error in errors.items() if not error < 1e-2}
    assert not wrong, wrong
