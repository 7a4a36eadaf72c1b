"""The UIoU loss of YOLO-FDLU."""

from typing import Any

import torch
from torch import Tensor
from ultralytics.utils.loss import BboxLoss


def box_scale(progress: float) -> float:
    """Equation 2, 2 - 0.005 epoch over 400 epochs, for a run of any length. Its floor is 0.5."""
    return max(2 - 2 * progress, 0.5)


def scaled(boxes: Tensor, ratio: float) -> Tensor:
    """(x1, y1, x2, y2) boxes, about their centres."""
    starts, ends = boxes.chunk(2, dim=-1)
    margin = (ends - starts) * (ratio - 1) / 2
    return torch.cat([starts - margin, ends + margin], dim=-1)


class UIoULoss(BboxLoss):
    """CIoU between scaled boxes: lenient early, strict late. The edge loss is left as it is."""

    ratio = 1.0

    def forward(
        self, edges: Tensor, found: Tensor, anchors: Tensor, truth: Tensor, *rest: Any
    ) -> tuple[Tensor, Tensor]:
        overlap, _ = super().forward(
            edges, scaled(found, self.ratio), anchors, scaled(truth, self.ratio), *rest
        )
        return overlap, super().forward(edges, found, anchors, truth, *rest)[1]
