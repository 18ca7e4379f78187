"""A worker for Bayesian SegNet-Basic in PyTorch, with 8 samples: MODEL PICTURE THREADS WAY.

The way "whole" takes the frame through the net for each sample, as the published model does.
The way "shared" runs the layers before the first dropout only once.
"""

import sys
from pathlib import Path

import cv2
import torch
from torch import Tensor

from benchmarks.worker import serve
from parity import scene_twin

SAMPLES = 8


def main() -> None:
    torch.set_num_threads(int(sys.argv[3]))
    torch.set_grad_enabled(False)
    net = scene_twin.load(Path(sys.argv[1])).scene.to(memory_format=torch.channels_last)
    assert isinstance(net, scene_twin.SegNet)
    net.dropout.train()
    frame = torch.from_numpy(cv2.imread(sys.argv[2], cv2.IMREAD_COLOR_RGB))

    def segment(passes: int) -> tuple[Tensor, Tensor]:
        picture = frame[None].permute(0, 3, 1, 2) / 127.5 - 1
        samples = [x for _ in range(passes) for x in net.sample(picture, SAMPLES // passes)]
        shares = torch.cat([logits.softmax(dim=1) for logits in samples])
        mean = shares.mean(dim=0)
        return mean.argmax(dim=0), (shares.square().mean(dim=0) - mean.square()).mean(dim=0)

    serve({"run": lambda: segment({"whole": SAMPLES, "shared": 1}[sys.argv[4]])})


main()
