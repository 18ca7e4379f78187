"""A worker for Bayesian SegNet-Basic in PyTorch, with 8 samples: MODEL PICTURE THREADS.

It runs the layers before the first dropout once, not once for each sample.
"""

import sys
from pathlib import Path

import cv2
import torch
from torch import Tensor

from benchmarks.worker import serve
from parity import scene_twin


def main() -> None:
    torch.set_num_threads(int(sys.argv[3]))
    torch.set_grad_enabled(False)
    net = scene_twin.load(Path(sys.argv[1])).scene.to(memory_format=torch.channels_last)
    assert isinstance(net, scene_twin.SegNet)
    net.dropout.train()
    frame = torch.from_numpy(cv2.imread(sys.argv[2], cv2.IMREAD_COLOR_RGB))

    def segment() -> tuple[Tensor, Tensor]:
        samples = net.sample(frame[None].permute(0, 3, 1, 2) / 127.5 - 1, 8)
        shares = torch.cat([logits.softmax(dim=1) for logits in samples])
        mean = shares.mean(dim=0)
        return mean.argmax(dim=0), (shares.square().mean(dim=0) - mean.square()).mean(dim=0)

    serve({"run": segment})


main()
