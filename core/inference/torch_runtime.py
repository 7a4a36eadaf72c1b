"""The network in PyTorch: the GPU path, and the reference that the CPU path is held to."""

from collections.abc import Sequence

import torch

from core.arrays import Floats, Pixels
from core.models.card import Model
from core.models.weights import load_network


def has_cuda() -> bool:
    return torch.cuda.is_available()


class TorchRuntime:
    def __init__(self, model: Model, device: str) -> None:
        self.name = f"PyTorch on {device}"
        self._device = device
        self._network = load_network(model).to(device)

    def __call__(self, pixels: Pixels) -> Sequence[Floats]:
        with torch.inference_mode():
            outputs = self._network(torch.tensor(pixels[None], device=self._device))
            return [output[0].cpu().numpy() for output in outputs]
