"""The training loss. Every term leaves out what a photo has no label for."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, softplus

from core.models.network import LeafNet
from core.models.outputs import MASK_STRIDE, Mask
from core.training.augment import UNLABELLED
from core.training.batches import BOX, Batch

_SMOOTHING = 0.02
_LESION_SHARE_OF_BOX = 0.08


def mask_loss(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy plus soft Dice over the known pixels of (N, H, W) planes."""
    entropy = binary_cross_entropy_with_logits(logits, truth, known, reduction="sum")
    predicted, truth = logits.sigmoid() * known, truth * known
    dice = (2 * (predicted * truth).sum() + 1) / (predicted.sum() + truth.sum() + 1)
    return entropy / known.sum().clamp(min=1) + 1 - dice


def area_loss(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    """Each photo's error in covered share, which is what severity is made of."""
    excess = ((logits.sigmoid() - truth) * known).sum((1, 2))
    return (excess.abs() / known.sum((1, 2)).clamp(min=1)).mean()


def box_loss(logits: Tensor, boxed: Tensor) -> Tensor:
    """A loose box says only that some of it is lesion, so its most likely pixels must be."""
    loss = logits.new_zeros(())
    for plane, box in zip(logits, boxed, strict=True):
        if count := int(box.sum() * _LESION_SHARE_OF_BOX):
            loss = loss + softplus(-plane[box].topk(count).values).mean()
    return loss / len(logits)


def disease_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """-log of the probability given to the answers that count as right."""
    log_odds = logits.log_softmax(dim=1)
    right = log_odds.masked_fill(allowed == 0, -torch.inf).logsumexp(dim=1)
    return -(right + 3 * _SMOOTHING * log_odds.mean(dim=1)).mean()


def sign_loss(logits: Tensor, truth: Tensor) -> Tensor:
    softened = truth.nan_to_num() * (1 - _SMOOTHING) + _SMOOTHING / 2
    return binary_cross_entropy_with_logits(logits, softened, truth.isfinite().float())


def batch_losses(network: LeafNet, batch: Batch) -> dict[str, Tensor]:
    """The weighted terms, whose sum is minimised."""
    pixels, masks, diseases, signs = (
        torch.from_numpy(array).to(network.mean.device)
        for array in (batch.pixels, batch.masks, batch.diseases, batch.signs)
    )
    features = network.features(pixels)
    disease_logits, sign_logits = network.classify(features[-1])
    losses = {
        "disease": 0.4 * disease_loss(disease_logits, diseases),
        "signs": 1.2 * sign_loss(sign_logits, signs),
    }
    masked = (masks != UNLABELLED).flatten(1).any(dim=1)
    if masked.sum() > 1:  # batch normalisation needs company
        logits = network.decoder([level[masked] for level in features])
        planes = masks[masked].permute(0, 3, 1, 2)
        truth = avg_pool2d((planes == 1).float(), MASK_STRIDE)
        known = avg_pool2d((planes != UNLABELLED).float(), MASK_STRIDE).floor()
        for plane, weight in (Mask.LESION, 1.5), (Mask.LEAF, 0.7):
            losses[plane.name.lower()] = weight * mask_loss(
                logits[:, plane], truth[:, plane], known[:, plane]
            )
        lesion = np.s_[:, Mask.LESION]
        losses["area"] = 3 * area_loss(logits[lesion], truth[lesion], known[lesion])
        losses["box"] = 0.2 * box_loss(logits[lesion], truth[:, BOX] == 1)
    return losses
