"""The hand networks as ordinary PyTorch modules, written from their description in words.

Each takes NCHW input and returns a list of logits: the result, then the deep supervision heads
from fine to coarse, then the light occlusion net's hand parts. Attribute
names are those of a model file's tensors.
"""

from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from parity.mobilenet import Affine, Encoder

LEAKY = 0.2
PARTS = 14


def resize(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, size=like.shape[2:], mode="bilinear", align_corners=False)


def enhance_detail(skip: Tensor, coarse_logits: Tensor) -> Tensor:
    """Eq. 1."""
    confidence = coarse_logits.softmax(dim=1).amax(dim=1, keepdim=True)
    return skip * (2 - 1.5 * resize(confidence, skip))


class Block(nn.Module):
    """Convolution, GroupNorm, LeakyReLU."""

    def __init__(self, conv: nn.Conv2d, groups: int, slope: float = LEAKY) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.GroupNorm(groups, conv.out_channels)
        self.activation = nn.LeakyReLU(slope, inplace=True) if slope else nn.ReLU(inplace=True)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.activation(self.norm(self.conv(x)))
        return y


def paper_block(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, slope: float = LEAKY
) -> Block:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - 1) // 2)
    return Block(conv, min(outputs, 32), slope)


def dilated_block(channels: int, dilation: int) -> Block:
    return Block(nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation), 32)


def light_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> Block:
    return Block(nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False), 4)


class PaperHead(Block):
    def __init__(self, inputs: int, hidden: int, classes: int) -> None:
        super().__init__(nn.Conv2d(inputs, hidden, 3, padding=1), hidden)
        self.dropout = nn.Dropout(0.1)
        self.logits = nn.Conv2d(hidden, classes, 1)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.logits(self.dropout(super().forward(x)))
        return y


class LightHead(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.logits = nn.Conv2d(inputs, classes, 1)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.logits(x)
        return y


class GlobalContext(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = -(-channels // 64) * 16  # a quarter, rounded up to a multiple of 16
        self.scores = nn.Conv2d(channels, 1, 1)
        self.squeeze = nn.Conv2d(channels, hidden, 1)
        self.norm = nn.LayerNorm(hidden)
        self.expand = nn.Conv2d(hidden, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        weights = self.scores(x).flatten(2).softmax(dim=2)
        pooled = (weights @ x.flatten(2).mT).mT.unsqueeze(3)
        hidden = self.norm(self.squeeze(pooled).flatten(1)).relu()
        context: Tensor = self.expand(hidden[:, :, None, None])
        return x + context


class Net(nn.Module):
    def layer(self, name: str, x: Tensor) -> Tensor:
        y: Tensor = getattr(self, name)(x)
        return y


class PaperSegmenter(Net):
    def __init__(self) -> None:
        super().__init__()
        self.down0 = paper_block(3, 32)
        self.down1 = paper_block(32, 64, stride=2)
        self.down2 = paper_block(64, 128, stride=2)
        self.down3 = paper_block(128, 256, stride=2)
        self.middle1 = dilated_block(256, 2)
        self.middle2 = dilated_block(256, 4)
        self.middle3 = dilated_block(256, 2)
        self.up1 = paper_block(256, 128, slope=0)
        self.up2 = paper_block(128, 64, slope=0)
        self.up3 = paper_block(64, 32, slope=0)
        self.head1 = PaperHead(32, 32, 2)

    def forward(self, x: Tensor) -> list[Tensor]:
        full = self.down0(x)
        half = self.down1(full)
        quarter = self.down2(half)
        eighth = self.down3(quarter)
        x = self.middle3(self.middle2(self.middle1(eighth)))
        x = self.up1(resize(x + eighth, quarter))
        x = self.up2(resize(x + quarter, half))
        x = self.up3(resize(x + half, full))
        return [self.head1(x + full)]


class PaperOcclusion(Net):
    def __init__(self) -> None:
        super().__init__()
        self.down0 = paper_block(6, 16)
        self.down1 = paper_block(16, 32, 3, stride=2)
        self.down2 = paper_block(32, 64, 4, stride=2)
        self.down3 = paper_block(64, 128, 4, stride=2)
        self.down4 = paper_block(128, 256, 5, stride=2)
        self.down5 = paper_block(256, 512, 5, stride=2)
        self.middle1 = dilated_block(512, 2)
        self.middle2 = dilated_block(512, 4)
        self.middle3 = dilated_block(512, 2)
        for stage, width in enumerate((256, 128, 64, 32, 16), 1):
            if stage <= 3:
                self.add_module(f"context{stage}", GlobalContext(2 * width))
            self.add_module(f"up{stage}", nn.Conv2d(2 * width, width, 3, padding=1, bias=False))
            self.add_module(f"merge{stage}", paper_block(width, width))
            self.add_module(f"head{stage}", PaperHead(width, 16, 3))

    def forward(self, x: Tensor) -> list[Tensor]:
        skips = []
        for level in range(6):
            x = self.layer(f"down{level}", x)
            skips.append(x)
        x = self.middle3(self.middle2(self.middle1(skips.pop())))
        heads: list[Tensor] = []
        for stage, skip in enumerate(reversed(skips), 1):
            if stage <= 3:
                x = self.layer(f"context{stage}", x)
            x = self.layer(f"up{stage}", resize(x, skip))
            x = self.layer(f"merge{stage}", x + (enhance_detail(skip, heads[0]) if heads else skip))
            heads.insert(0, self.layer(f"head{stage}", x))
        return heads


class Light(Net):
    RESIDUALS = ("", "a", "ab", "ab", "ab")

    def __init__(self, occlusion: bool) -> None:
        super().__init__()
        inputs, classes, self.contexts = (6, 3, 3) if occlusion else (3, 2, 1)
        widths = (16, 32, 64, 96, 96) if occlusion else (16, 16, 48, 64, 96)
        self.occlusion = occlusion
        if occlusion:
            self.parts = LightHead(widths[1], PARTS)
        for level, (width, residuals) in enumerate(zip(widths, self.RESIDUALS, strict=True), 1):
            self.add_module(f"down{level}", light_block(inputs, width, stride=2))
            for letter in residuals:
                self.add_module(f"down{level}{letter}", light_block(width, width))
            inputs = width
        for stage, width in enumerate(reversed(widths[:-1]), 1):
            if stage <= self.contexts:
                self.add_module(f"context{stage}", GlobalContext(inputs))
            self.add_module(f"up{stage}", light_block(inputs, width))
            self.add_module(f"merge{stage}", light_block(width, width, 1 if stage == 4 else 3))
            if occlusion or stage == 4:
                self.add_module(f"head{stage}", LightHead(width, classes))
            inputs = width

    def forward(self, picture: Tensor) -> list[Tensor]:
        x, skips = picture, []
        for level, residuals in enumerate(self.RESIDUALS, 1):
            x = self.layer(f"down{level}", x)
            for letter in residuals:
                x = x + self.layer(f"down{level}{letter}", x)
            skips.append(x)
        heads: list[Tensor] = []
        parts = []
        for stage, skip in enumerate(reversed(skips[:-1]), 1):
            if stage <= self.contexts:
                x = self.layer(f"context{stage}", x)
            x = self.layer(f"up{stage}", resize(x, skip))
            detail = enhance_detail(skip, heads[0]) if heads and self.occlusion else skip
            x = self.layer(f"merge{stage}", x + detail)
            if self.occlusion and stage == 3:
                parts.append(self.parts(x))
            if self.occlusion or stage == 4:
                heads.insert(0, self.layer(f"head{stage}", x))
        return [resize(heads[0], picture), *heads[1:], *parts]


class MobileSegmenter(Net):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(Affine)
        widths = (96, 64, 32, 16, 16)
        for stage, (inputs, width) in enumerate(zip(Encoder.WIDTHS[::-1], widths, strict=True)):
            self.add_module(f"skip{stage}", light_block(inputs, width, 1))
            if stage:
                self.add_module(f"up{stage}", light_block(widths[stage - 1], width))
                self.add_module(f"merge{stage}", light_block(width, width, 1 if stage == 4 else 3))
        self.context1 = GlobalContext(widths[0])
        self.head4 = LightHead(widths[-1], 2)

    def forward(self, picture: Tensor) -> list[Tensor]:
        skips = [self.layer(f"skip{i}", x) for i, x in enumerate(self.encoder(picture)[::-1])]
        x = self.context1(skips[0])
        for stage, skip in enumerate(skips[1:], 1):
            x = self.layer(f"merge{stage}", self.layer(f"up{stage}", resize(x, skip)) + skip)
        return [resize(self.head4(x), picture)]


class Twin(nn.Module):
    """Both nets of a hand model."""

    def __init__(self, architecture: str) -> None:
        super().__init__()
        paper = architecture == "paper"
        others = {"paper": PaperSegmenter, "mobile": MobileSegmenter}
        self.hand = others[architecture]() if architecture in others else Light(occlusion=False)
        self.occlusion = PaperOcclusion() if paper else Light(occlusion=True)


def load(path: Path) -> Twin:
    with safe_open(path, framework="pt") as file:
        twin = Twin(file.metadata()["architecture"])
    twin.load_state_dict(load_file(path))
    return twin
