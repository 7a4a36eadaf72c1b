"""Detection heads: YOLO11's, with each paper's addition, and how any of them is read."""

from collections.abc import Collection, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv, Detect

from core.models.outputs import BOX_STRIDES
from core.models.yolo.ckm import HeadLite

_QUALITY_WIDTH, _QUALITY_GROUPS = 8, 4


class AttentiveDetect(Detect):
    """YOLO11's head, with MLCA-HeadLite in front of the levels that `places` names."""

    def __init__(
        self, classes: int, widths: Sequence[int], places: Collection[str] = (), bins: int = 16
    ) -> None:
        self.legacy = False  # building an older YOLO sets this on the class
        super().__init__(classes, bins, False, tuple(widths))
        self.attention = nn.ModuleList(
            HeadLite(width) if level in places else nn.Identity()
            for level, width in zip(("p3", "p4", "p5"), widths, strict=True)
        )
        self.stride = torch.tensor(BOX_STRIDES, dtype=torch.float32)
        self.bias_init()

    def forward_head(self, x: list[Tensor], box_head: Any = None, cls_head: Any = None) -> Any:
        levels = [self.level(i, self.attention[i](features)) for i, features in enumerate(x)]
        edges, scores = (
            torch.cat([level[part].flatten(2) for level in levels], dim=2) for part in (0, 1)
        )
        return {"boxes": edges, "scores": scores, "feats": x}

    def level(self, index: int, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the box edges (N, 4 bins, H, W) and of the classes (N, classes, H, W)."""
        return self.cv2[index](features), self.cv3[index](features)


class DetectFCFQ(AttentiveDetect):
    """Detect_FCFQ: each class score is multiplied by the box's quality, from 0 to 1.

    The quality is 3 × 3, 3 × 3 and 1 × 1 convolutions of the edge distributions and of both
    branches' features.
    """

    def __init__(self, classes: int, widths: Sequence[int], places: Collection[str] = ()) -> None:
        super().__init__(classes, widths, places)
        inputs = 4 * self.reg_max + sum(b[0][-1].in_channels for b in (self.cv2, self.cv3))  # type: ignore[index]
        self.quality = nn.ModuleList()
        for _ in widths:
            last = nn.Conv2d(_QUALITY_WIDTH, 1, 1)
            last.bias = nn.Parameter(torch.tensor([2.0]))  # so that it starts as the stock head
            first = Conv(inputs, _QUALITY_WIDTH, 3, g=_QUALITY_GROUPS)
            self.quality.append(nn.Sequential(first, Conv(_QUALITY_WIDTH, _QUALITY_WIDTH, 3), last))

    def level(self, index: int, features: Tensor) -> tuple[Tensor, Tensor]:
        box_branch: Any = self.cv2[index]
        class_branch: Any = self.cv3[index]
        for_boxes, for_classes = box_branch[:-1](features), class_branch[:-1](features)
        edges, classes = box_branch[-1](for_boxes), class_branch[-1](for_classes)
        spread = edges.unflatten(1, (4, -1)).softmax(dim=2).flatten(1, 2)
        quality = self.quality[index](torch.cat([spread, for_boxes, for_classes], dim=1))
        return edges, product_logit(classes, quality.expand_as(classes))


def product_logit(first: Tensor, second: Tensor) -> Tensor:
    """The logit of sigmoid(a) sigmoid(b), which is -log(e^-a + e^-b + e^-(a + b))."""
    return -torch.stack([-first, -second, -first - second]).logsumexp(dim=0)


def read_head(head: Detect, features: list[Tensor]) -> tuple[Tensor, Tensor]:
    """For each anchor, its distances to four edges in strides (N, 4, A), and logits (N, C, A).

    Unlike the head's own decoding, this keeps no anchors between calls, so it suits any size of
    photo on any thread.
    """
    raw = head.forward_head(features, head.cv2, head.cv3)
    edges = raw["boxes"]
    if head.reg_max > 1:
        bins = torch.arange(head.reg_max, dtype=edges.dtype, device=edges.device)[:, None]
        edges = (edges.unflatten(1, (4, head.reg_max)).softmax(dim=2) * bins).sum(dim=2)
    return edges, raw["scores"]
