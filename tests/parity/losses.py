"""The losses of a joint training step in PyTorch: Eq. 2 to 6, and the segmenter's own."""

import torch
from torch import Tensor
from torch.nn import functional

from parity.tuples import HAND_SEEN, IN_HAND, IN_OBJECT, PART_UNIT
from parity.twin import PARTS, Twin

GREEN, BLUE = (78, 178, 119), (0, 4, 118)
TERMS = ("hand", "deep", "focus", "smooth", "parts", "dice")


def scaled(levels: Tensor) -> Tensor:
    return levels / 127.5 - 1


def colour(rgb: tuple[int, int, int], like: Tensor) -> Tensor:
    return scaled(like.new_tensor(rgb)).view(1, 3, 1, 1)


def sobel(x: Tensor) -> tuple[Tensor, Tensor]:
    """Across and down, for all but the border."""
    across, down = x[:, :, 2:] - x[:, :, :-2], x[:, 2:] - x[:, :-2]
    return (
        across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:],
        down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:],
    )


def smoothness(logits: Tensor, classes: Tensor) -> Tensor:
    shares = (100 * logits).softmax(dim=1)
    px, py = sobel(shares[:, 1] + 2 * shares[:, 2])
    tx, ty = sobel(classes.to(logits.dtype))
    directed = (px * px + py * py >= 0.25) & (tx * tx + ty * ty >= 0.25)
    cross = torch.where(directed, px * ty - py * tx, 0)
    dot = torch.where(directed, px * tx + py * ty, 1)
    return torch.atan2(cross, dot).square().sum() / classes.numel()


def nearest(classes: Tensor, like: Tensor) -> Tensor:
    rows, columns = (
        (2 * torch.arange(small) + 1) * large // (2 * small)
        for small, large in zip(like.shape[2:], classes.shape[1:], strict=True)
    )
    return classes[:, rows[:, None], columns]


def deep_loss(logits: Tensor, classes: Tensor, weights: Tensor | None) -> Tensor:
    if weights is None:
        return functional.cross_entropy(logits, nearest(classes, logits))
    each = functional.cross_entropy(logits, nearest(classes, logits), reduction="none")
    return (nearest(weights, logits) * each).mean()


def parts_loss(logits: Tensor, truth: Tensor) -> Tensor:
    parts = nearest(truth, logits).long() // PART_UNIT - 1
    return functional.cross_entropy(logits, parts, ignore_index=-1, reduction="none").mean()


def dice_loss(logits: Tensor, wanted: Tensor, region: Tensor) -> Tensor:
    """Of the second of two logits against the first."""
    shares, wanted, floor = logits.softmax(dim=1)[:, 1] * region, wanted & region, wanted[0].numel()
    shared, sizes = (shares * wanted).sum((1, 2)), (shares + wanted).sum((1, 2))
    return (1 - (2 * shared + floor / 1000) / (sizes + floor / 1000)).mean()


def joint_losses(
    twin: Twin, image: Tensor, truth: Tensor, progress: Tensor, overlap: float = 0
) -> Tensor:
    """The weighted TERMS. `image` is (N, H, W, 3) levels, and `truth` is (N, H, W) bytes.

    A pixel of the overlap counts 1 + `overlap` times in "deep" and "focus", and "dice" weighs
    `overlap` / 10; the paper has 0.
    """
    picture = scaled(image).permute(0, 3, 1, 2)
    in_hand, in_object = truth & IN_HAND != 0, truth & IN_OBJECT != 0
    classes = torch.where(truth & HAND_SEEN != 0, 2, in_object.long())

    (hand_logits,) = twin.hand(picture)
    hand = hand_logits.softmax(dim=1)[:, 1:]
    matted = hand * picture + (1 - hand) * colour(GREEN, picture)
    covered = torch.where(in_object[:, None], colour(BLUE, picture), matted)
    both = torch.cat([matted, covered], dim=1).contiguous(memory_format=torch.channels_last)
    logits, *coarser = twin.occlusion(both)
    has_parts = coarser[-1].shape[1] == PARTS
    parts = parts_loss(coarser.pop(), truth) if has_parts else logits.new_zeros(())

    weights = 1 + overlap * (in_hand & in_object) if overlap else None
    deep = torch.stack([deep_loss(x, classes, weights) for x in coarser]).sum()
    emphasis = 1 + progress**0.8 * (0.4 * (in_hand & in_object) - 0.2)
    if weights is not None:
        emphasis = emphasis * weights
    focus = (emphasis * functional.cross_entropy(logits, classes, reduction="none")).mean()
    own = functional.cross_entropy(hand_logits, in_hand.long())
    dice = logits.new_zeros(())
    if overlap:
        dice = dice_loss(hand_logits, in_hand, torch.ones_like(in_hand))
        dice = overlap / 10 * (dice + dice_loss(logits[:, 1:], classes == 2, in_hand & in_object))
    smooth = smoothness(logits, classes) / 30
    return torch.stack([own, 0.2 * deep, 0.2 * focus, smooth, parts, dice])
