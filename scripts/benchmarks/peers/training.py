"""A worker for a joint training step in PyTorch: PEER MODEL TUPLES THREADS."""

import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

from benchmarks.worker import serve
from parity import twin
from parity.losses import joint_losses

RATE = 1e-4


def main() -> None:
    peer, model, tuples, threads = sys.argv[1:]
    torch.set_flush_denormal(True)
    torch.set_num_threads(int(threads))
    nets = twin.load(Path(model)).to(memory_format=torch.channels_last)
    weights = list(nets.parameters())
    light = isinstance(nets.hand, twin.Light)
    optimiser = (
        torch.optim.AdamW(weights, RATE, (0.9, 0.99), weight_decay=0.03, fused=True)
        if light
        else torch.optim.SGD(weights, RATE, momentum=0.9, weight_decay=5e-4, fused=True)
    )
    image, truth = (load_file(tuples)[name].byte() for name in ("image", "truth"))
    progress = torch.tensor(0.5)
    losses = torch.compile(joint_losses, dynamic=False, disable=peer != "torch.compile")

    def step() -> None:
        optimiser.zero_grad()
        losses(nets, image, truth, progress).sum().backward()
        if light:
            torch.nn.utils.clip_grad_norm_(weights, 1, foreach=True)
        optimiser.step()

    serve({"run": step})


main()
