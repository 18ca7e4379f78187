"""The scene networks as ordinary PyTorch modules, written from their description in words.

Each takes NCHW input in [-1, 1] and returns a list of logits: the result, and then those that only
training reads. Attribute names are those of a model file's tensors.
"""

import json
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from parity.mobilenet import Affine, Encoder
from parity.twin import Net, resize


def block(conv: nn.Conv2d, relu: bool = True) -> nn.Sequential:
    parts = nn.Sequential()
    parts.add_module("conv", conv)
    parts.add_module("norm", nn.BatchNorm2d(conv.out_channels))
    return parts.append(nn.ReLU(inplace=True)) if relu else parts


def plain(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, gap: int = 1) -> nn.Module:
    return block(nn.Conv2d(inputs, outputs, kernel, stride, gap * (kernel // 2), gap, bias=False))


class SegNet(Net):
    """Bayesian SegNet-Basic."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        for i in range(1, 5):
            self.add_module(f"encode{i}", block(nn.Conv2d(64 if i > 1 else 3, 64, 7, padding=3)))
            self.add_module(f"decode{i}", block(nn.Conv2d(64, 64, 7, padding=3), relu=False))
        self.dropout = nn.Dropout(0.5)
        self.logits = nn.Conv2d(64, classes, 1)

    def encode(self, level: int, x: Tensor) -> tuple[Tensor, tuple[Tensor, list[int]]]:
        x = self.layer(f"encode{level}", x)
        pooled, places = functional.max_pool2d(x, 2, ceil_mode=True, return_indices=True)
        return pooled, (places, list(x.shape[2:]))

    def sample(self, picture: Tensor, count: int) -> list[Tensor]:
        """Logits under that many dropouts. The layers before the first run only once."""
        shared = functional.local_response_norm(127.5 * (picture + 1), 5, 1e-4, 0.75)
        pools, samples = {}, []
        for level in (1, 2, 3):
            shared, pools[level] = self.encode(level, shared)
        for _ in range(count):
            x, pools[4] = self.encode(4, self.dropout(shared))
            for level in (4, 3, 2, 1):
                places, size = pools[level]
                x = self.dropout(x) if level > 1 else x
                x = functional.max_unpool2d(x, places, [2, 2], output_size=size)
                x = self.layer(f"decode{level}", x)
            samples.append(self.logits(x))
        return samples

    def forward(self, picture: Tensor) -> list[Tensor]:
        return self.sample(picture, 1)


class Light(Net):
    def __init__(self, classes: int, mobile: bool) -> None:
        super().__init__()
        self.encoder = Encoder(Affine) if mobile else None
        inputs = (3, *(Encoder.WIDTHS if mobile else (16, 32, 64, 96, 96)))
        for i in range(1, 1 if mobile else 6):
            self.add_module(f"down{i}", plain(inputs[i - 1], inputs[i], stride=2))
            for name, first, gap in (("near", 3, 1), ("far", 4, 2)):
                if i >= first:
                    self.add_module(f"{name}{i}", plain(inputs[i], inputs[i], gap=gap))
        widths = {5: 96, 4: 96, 3: 64, 2: 32}
        for i, width in widths.items():
            self.add_module(f"skip{i}", plain(inputs[i], width, 1))
            self.add_module(f"merge{i}", plain(width, width))
            if i < 5:
                self.add_module(f"up{i}", plain(widths[i + 1], width))
        self.dropout = nn.Dropout(0.1)
        self.logits = nn.Conv2d(widths[2], classes, 1)
        self.coarse_logits = nn.Conv2d(widths[4], classes, 1)

    def levels(self, picture: Tensor) -> list[Tensor]:
        if self.encoder is not None:
            return [picture, *self.encoder(picture)]
        levels = [picture]
        for i in range(1, 6):
            x = self.layer(f"down{i}", levels[-1])
            for name in (f"near{i}", f"far{i}"):
                x = x + self.layer(name, x) if hasattr(self, name) else x
            levels.append(x)
        return levels

    def forward(self, picture: Tensor) -> list[Tensor]:
        levels = self.levels(picture)
        merged = {5: self.layer("merge5", self.layer("skip5", levels[5]))}
        for i in (4, 3, 2):
            skip = self.layer(f"skip{i}", levels[i])
            enlarged = self.layer(f"up{i}", resize(merged[i + 1], skip))
            merged[i] = self.layer(f"merge{i}", enlarged + skip)
        logits = self.logits(self.dropout(merged[2]))
        return [logits, resize(logits, levels[1]), self.coarse_logits(merged[4])]


class SceneTwin(nn.Module):
    def __init__(self, architecture: str, classes: int) -> None:
        super().__init__()
        segnet, mobile = architecture == "segnet", architecture == "mobile"
        self.scene = SegNet(classes) if segnet else Light(classes, mobile)


def load(path: Path) -> SceneTwin:
    with safe_open(path, framework="pt") as file:
        metadata = file.metadata()
    twin = SceneTwin(metadata["architecture"], len(json.loads(metadata["classes"])))
    twin.load_state_dict(load_file(path))
    return twin.eval()
