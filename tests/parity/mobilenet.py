"""MobileNetV4-Conv-Small up to its last bottleneck, with the tensor names of timm's checkpoints."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Norm = Callable[[int], nn.Module]

# Of each bottleneck: the kernels of its two depthwise filters (0 for none), and its expansion.
STAGES = {
    96: ((5, 5, 3), (0, 3, 2), (0, 3, 2), (0, 3, 2), (0, 3, 2), (3, 0, 4)),
    128: ((3, 3, 6), (5, 5, 4), (0, 5, 4), (0, 5, 3), (0, 3, 4), (0, 3, 4)),
}


class Affine(nn.Module):
    """What a model file has in place of each batch norm."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.weight[:, None, None] + self.bias[:, None, None]


def conv(inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


def layer(filters: nn.Conv2d, norm: Norm, relu: bool, name: str = "bn") -> nn.Sequential:
    parts = nn.Sequential()
    parts.add_module("conv", filters)
    parts.add_module(name, norm(filters.out_channels))
    return parts.append(nn.ReLU()) if relu else parts


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, form: tuple[int, int, int], norm: Norm) -> None:
        super().__init__()
        first, middle, wide = form[0], form[1], form[2] * inputs
        self.residual = inputs == outputs
        if first:
            self.dw_start = layer(conv(inputs, inputs, first, groups=inputs), norm, relu=False)
        self.pw_exp = layer(conv(inputs, wide, 1), norm, relu=True)
        if middle:
            stride = 1 if self.residual else 2
            self.dw_mid = layer(conv(wide, wide, middle, stride, wide), norm, relu=True)
        self.pw_proj = layer(conv(wide, outputs, 1), norm, relu=False)

    def forward(self, x: Tensor) -> Tensor:
        y = x
        for part in self.children():
            y = part(y)
        return x + y if self.residual else y


class Encoder(nn.Module):
    """Gives five levels, from half the size of the input. The first three are frozen."""

    WIDTHS = (32, 32, 64, 96, 128)

    def __init__(self, norm: Norm) -> None:
        super().__init__()
        self.conv_stem = conv(3, 32, 3, 2)
        self.bn1 = norm(32)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                layer(conv(32, wide, 3, 2), norm, True, "bn1"),
                layer(conv(wide, outputs, 1), norm, True, "bn1"),
            )
            for wide, outputs in ((32, 32), (96, 64))
        )
        self.requires_grad_(False)
        for inputs, (width, forms) in zip((64, 96), STAGES.items(), strict=True):
            blocks = (
                Bottleneck(width if i else inputs, width, f, norm) for i, f in enumerate(forms)
            )
            self.blocks.append(nn.Sequential(*blocks))

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = [self.bn1(self.conv_stem(x)).relu()]
        for stage in self.blocks:
            levels.append(stage(levels[-1]))
        return levels
