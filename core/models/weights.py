"""Between a network in memory and a model on disk."""

import hashlib
from pathlib import Path

import safetensors.torch
import torch
from torch.utils.flop_counter import FlopCounterMode

from core.errors import InputError
from core.labels import LEAF_DISEASES, Label
from core.models.card import WEIGHTS_FILE, Card, DataSource, Model, Thresholds
from core.models.network import LeafNet

ARCHITECTURE = "leafnet-mobilenetv4"


def load_network(model: Model) -> LeafNet:
    if model.card.architecture != ARCHITECTURE:
        raise InputError(f"This version of Earleaf cannot run a {model.card.architecture} model.")
    network = LeafNet()
    network.load_state_dict(safetensors.torch.load(model.read_weights()))
    return network.eval()


def save_model(
    network: LeafNet,
    folder: Path,
    *,
    input_side: int,
    training: dict[str, str | int | float | bool],
    data: tuple[DataSource, ...],
) -> Model:
    """Writes the weights and a card without scores. The model takes its folder's name."""
    weights = safetensors.torch.save({k: v.contiguous() for k, v in network.state_dict().items()})
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, input_side, input_side, 3, dtype=torch.uint8))
    card = Card(
        name=folder.resolve().name,
        architecture=ARCHITECTURE,
        licence="AGPL-3.0-only",
        labels=(*LEAF_DISEASES, Label.FEEDING_DAMAGE, Label.STREAK_VIRUS, Label.UNIDENTIFIED),
        input_side=input_side,
        thresholds=Thresholds(),
        parameters=sum(parameter.numel() for parameter in network.parameters()),
        gflops=round(counter.get_total_flops() / 1e9, 2),
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        training=training,
        data=data,
    )
    (folder / WEIGHTS_FILE).write_bytes(weights)
    model = Model(folder, card)
    model.write_card()
    return model
