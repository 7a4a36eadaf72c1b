"""The default model's network: one backbone, a mask decoder and a photo-level head."""

import timm
import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, normalize

from core.models.outputs import Disease, Mask, Sign

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
PROTOTYPES = 256

_WIDTH = 48
_FINE_WIDTH = 16


def _conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _separable(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(_conv(inputs, inputs, kernel, groups=inputs), _conv(inputs, outputs))


def _double(features: Tensor) -> Tensor:
    return interpolate(features, scale_factor=2.0, mode="bilinear")


class MaskDecoder(nn.Module):
    """Top-down decoder: features at strides 2 to 32 -> (N, 2, H/2, W/2) logits.

    P32 = conv(lateral(C32) + context(mean C32)), then Ps = conv(lateral(Cs) + up(P2s)). The
    context term lets a pixel know which leaf dominates the frame. Stride 2 only adds a
    correction to the stride-4 logits: enough for a rust pustule, at little cost.
    """

    def __init__(self, channels: list[int]) -> None:
        super().__init__()
        c2, c4, c8, c16, c32 = channels
        self.context = nn.Conv2d(c32, _WIDTH, 1)
        self.top = _conv(c32, _WIDTH)
        self.spread = nn.Sequential(_conv(_WIDTH, _WIDTH, 5), _conv(_WIDTH, _WIDTH, 3))
        self.laterals = nn.ModuleList(_conv(c, _WIDTH) for c in (c16, c8, c4))
        self.merges = nn.ModuleList(
            [
                _conv(_WIDTH, _WIDTH, 3),
                _conv(_WIDTH, _WIDTH, 3),
                _separable(_WIDTH, _FINE_WIDTH, 3),
            ]
        )
        self.coarse = nn.Conv2d(_FINE_WIDTH, len(Mask), 1)
        self.fine_lateral = nn.Conv2d(c2, _FINE_WIDTH, 1)
        self.fine = nn.Conv2d(_FINE_WIDTH, len(Mask), 1)

    def forward(self, features: list[Tensor]) -> Tensor:
        c2, c4, c8, c16, c32 = features
        merged = self.spread(self.top(c32) + self.context(c32.mean((2, 3), keepdim=True)))
        for lateral, merge, skip in zip(self.laterals, self.merges, (c16, c8, c4), strict=True):
            merged = merge(lateral(skip) + _double(merged))
        detail = torch.relu(self.fine_lateral(c2) + interpolate(merged, scale_factor=2.0))
        logits: Tensor = _double(self.coarse(merged)) + self.fine(detail)
        return logits


class LeafNet(nn.Module):
    """(N, H, W, 3) RGB bytes -> masks (N, 2, H/2, W/2), disease (N, 4), signs (N, 4), likeness (N).

    The first three are logits. Likeness is the cosine between a photo's features and the nearest
    prototype of maize: a classifier alone gives confident answers about beaches and buses.
    H and W are multiples of 32. Normalisation is inside, so every runtime gets the same input.
    """

    prototypes: Tensor
    mean: Tensor
    deviation: Tensor

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = timm.create_model(BACKBONE, pretrained=pretrained, features_only=True)
        channels = self.backbone.feature_info.channels()  # type: ignore[operator, union-attr]
        self.decoder = MaskDecoder(channels)
        self.head = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(2 * channels[-1], len(Disease) + len(Sign))
        )
        self.register_buffer("prototypes", torch.zeros(PROTOTYPES, channels[-1]))
        for name, imagenet in ("mean", (0.485, 0.456, 0.406)), ("deviation", (0.229, 0.224, 0.225)):
            self.register_buffer(name, 255 * torch.tensor(imagenet).view(1, 3, 1, 1))

    def features(self, pixels: Tensor) -> list[Tensor]:
        normalised = (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.deviation
        return list(self.backbone(normalised))

    def classify(self, deepest: Tensor) -> tuple[Tensor, Tensor]:
        # The maximum keeps one hole or one larva from being averaged away. It runs about five
        # times larger than the mean, hence the weight.
        logits = self.head(torch.cat([deepest.mean((2, 3)), 0.2 * deepest.amax((2, 3))], dim=1))
        return logits[:, : len(Disease)], logits[:, len(Disease) :]

    def embed(self, deepest: Tensor) -> Tensor:
        return normalize(deepest.mean((2, 3)))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        features = self.features(pixels)
        likeness = (self.embed(features[-1]) @ self.prototypes.T).amax(dim=1)
        return self.decoder(features), *self.classify(features[-1]), likeness
