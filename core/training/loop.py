"""The training loop: seeded, resumable, and bounded by steps and by time."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from core.errors import InputError
from core.models.card import Model
from core.models.network import LeafNet
from core.models.weights import load_network
from core.training.batches import BatchMaker
from core.training.dataset import LabelledPhoto
from core.training.loss import batch_losses
from core.training.prototypes import fit_prototypes

_SECONDS_BETWEEN_CHECKPOINTS = 60


@dataclass(frozen=True)
class Recipe:
    steps: int = 4000
    batch: int = 16
    side: int = 448
    """Photos are assessed at the area of a square with this side."""
    learning_rate: float = 2e-3
    seed: int = 0
    pretrained: bool = True
    start: str = ""
    """The name of the model that it goes on from, if any."""

    def crop(self, step: int) -> int:
        """Small crops are cheap. The last steps see nearly whole photos, as inference does."""
        done = step / self.steps
        share = 4 / 7 if done < 0.6 else 5 / 7 if done < 0.9 else 6 / 7
        return max(64, round(self.side * share / 32) * 32)

    def pace(self, step: int) -> float:
        """The share of the learning rate in use: a short warm-up, then a cosine."""
        done = (step + 1) / self.steps
        return min(1.0, done / 0.02) * (0.02 + 0.49 * (1 + math.cos(math.pi * done)))


FINE_TUNING = Recipe(steps=400, learning_rate=3e-4)
"""Short and gentle, so that a few hundred photos do not wash out what a model knows."""


def train(
    photos: list[LabelledPhoto],
    recipe: Recipe,
    checkpoint: Path,
    *,
    start: Model | None = None,
    seconds: float = math.inf,
    on_step: Callable[[int, dict[str, float]], None] = lambda step, losses: None,
) -> LeafNet | None:
    """Trains from the checkpoint, or else from `start`. None if the time ran out first."""
    torch.manual_seed(recipe.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    download = recipe.pretrained and not checkpoint.exists()
    network = load_network(start).train() if start else LeafNet(pretrained=download)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    blend = get_ema_multi_avg_fn(1 - min(0.5, 20 / recipe.steps))  # type: ignore[no-untyped-call]
    average = AveragedModel(network, multi_avg_fn=blend, use_buffers=True)
    fresh = [*network.decoder.parameters(), *network.head.parameters()]
    groups = [{"params": list(network.backbone.parameters())}, {"params": fresh}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    parts: dict[str, torch.nn.Module | torch.optim.Optimizer] = {
        "network": network,
        "average": average,
        "optimiser": optimiser,
    }

    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        if saved["recipe"] != asdict(recipe):
            raise InputError(f"{checkpoint} was made with other settings: {saved['recipe']}.")
        first = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    batches = BatchMaker(photos)
    started = saved_at = time.monotonic()
    for step in range(first, recipe.steps):
        # Seeding each step makes a resumed run the same as an unbroken one.
        rng = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        # The backbone moves slowly, to keep what ImageNet taught it.
        for group, share in zip(optimiser.param_groups, (0.2, 1.0), strict=True):
            group["lr"] = recipe.learning_rate * recipe.pace(step) * share
        batch = batches.make(recipe.batch, recipe.side, recipe.crop(step), rng)
        losses = batch_losses(network, batch)
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        average.update_parameters(network)
        on_step(step + 1, {name: loss.item() for name, loss in losses.items()})

        now = time.monotonic()
        finished, out_of_time = step + 1 == recipe.steps, now - started >= seconds
        if finished or out_of_time or now - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            state = {name: part.state_dict() for name, part in parts.items()}
            partial = checkpoint.with_suffix(".partial")
            torch.save({"recipe": asdict(recipe), "step": step + 1, **state}, partial)
            partial.replace(checkpoint)
            saved_at = now
        if out_of_time and not finished:
            return None
    network.load_state_dict(average.module.state_dict())
    fit_prototypes(network.cpu().eval(), photos, recipe.side)
    return network
