"""The backbone and neck blocks of YOLO-FDLU. Equation numbers are the paper's."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, pad, silu
from torch.nn.utils import fuse_conv_bn_eval
from ultralytics.nn.modules import C3k2, Conv

_CHANNELS_A_GROUP = 16


class LADConv(nn.Module):
    """Light attention downsampling: (N, C, 2H, 2W) -> (N, C, H, W).

    Y = sum over k of a_k x_k (equation 1). The four x_k come from one grouped convolution with
    stride 2. The a_k are a softmax over each 2 × 2 block of a 1 × 1 convolution of local means.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention = Conv(channels, channels, 1)
        self.patches = Conv(channels, 4 * channels, 3, 2, g=channels // _CHANNELS_A_GROUP)

    def forward(self, x: Tensor) -> Tensor:
        # With the channels last throughout, which makes a training step a quarter faster on a CPU.
        scores: Tensor = self.attention(avg_pool2d(x, 3, 1, 1)).permute(0, 2, 3, 1)
        blocks: Tensor = (
            scores.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3).flatten(3, 4)
        )
        patches: Tensor = self.patches(x).permute(0, 2, 3, 1).unflatten(3, (-1, 4)).transpose(3, 4)
        return (blocks.softmax(dim=3) * patches).sum(dim=3).permute(0, 3, 1, 2)


class DilatedReparam(nn.Module):
    """A dilated and a plain depthwise 3 × 3, normalised and summed: (N, C, H, W) -> the same.

    Both are linear, so they fold into one kernel of side 2 rate + 1 with the same output.
    """

    def __init__(self, channels: int, rate: int) -> None:
        super().__init__()
        self.rate = rate
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(channels, channels, 3, 1, step, step, groups=channels, bias=False),
                nn.BatchNorm2d(channels),
            )
            for step in (1, rate)
        )

    def forward(self, x: Tensor) -> Tensor:
        return silu(sum((branch(x) for branch in self.branches[1:]), self.branches[0](x)))

    @torch.no_grad()
    def fold(self) -> None:
        if len(self.branches) == 1:
            return
        plain, dilated = (fuse_conv_bn_eval(*branch) for branch in self.branches.eval())  # type: ignore[misc]
        kernel = pad(plain.weight, [self.rate - 1] * 4)
        kernel[..., :: self.rate, :: self.rate] += dilated.weight
        channels = len(kernel)
        folded = nn.Conv2d(channels, channels, kernel.shape[2], 1, self.rate, groups=channels)
        folded.weight, folded.bias = nn.Parameter(kernel), nn.Parameter(plain.bias + dilated.bias)
        self.branches = nn.ModuleList([folded])


class DDC(nn.Module):
    """Y = X + conv 1 × 1 of (a 3 × 3 branch, and dilated branches at rates 3 and 5)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = channels // 4  # which brings the model to the paper's GFLOPs
        self.branches = nn.ModuleList(
            [Conv(channels, narrow, 3), DilatedReparam(channels, 3), DilatedReparam(channels, 5)]
        )
        self.merge = Conv(narrow + 2 * channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        merged: Tensor = self.merge(torch.cat([branch(x) for branch in self.branches], 1))
        return x + merged


class C3k2DDC(nn.Module):
    """Y = X + conv 1 × 1 of (X1, y1 + ... + yn), with the widths of the C3k2 that it replaces.

    X1 and X2 are the halves of a 1 × 1 convolution of X, and the y come from a chain of DDC units
    on X2. Where the widths of X and Y differ, the residual is projected.
    """

    def __init__(self, stock: C3k2) -> None:
        super().__init__()
        inputs, outputs = stock.cv1.conv.in_channels, stock.cv2.conv.out_channels
        self.cv1 = stock.cv1
        self.units = nn.ModuleList(DDC(stock.c) for _ in stock.m)
        self.merge = Conv(2 * stock.c, outputs, 1)
        self.residual = nn.Identity() if inputs == outputs else Conv(inputs, outputs, 1, act=False)

    def forward(self, x: Tensor) -> Tensor:
        shortcut, main = self.cv1(x).chunk(2, 1)
        outputs = [main := unit(main) for unit in self.units]
        merged: Tensor = self.merge(torch.cat([shortcut, sum(outputs[1:], outputs[0])], 1))
        return merged + self.residual(x)  # type: ignore[no-any-return]
