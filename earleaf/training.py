"""A training run, from a dataset folder to a model that `--model` can name."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from core.errors import InputError
from core.models.card import CARD_FILE, SHIPPED, DataSource, Model
from core.models.weights import save_model
from core.training.dataset import Split, read_dataset
from core.training.evaluation import evaluate
from core.training.loop import Recipe, train
from earleaf import models
from earleaf.settings import Settings


def train_model(
    settings: Settings,
    dataset: Path,
    name: str,
    recipe: Recipe,
    seconds: float,
    on_step: Callable[[int, dict[str, float]], None],
) -> Model | None:
    """None if the time ran out first. Its checkpoint stays in the model's folder."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError("A model's name may hold letters, digits, dots, dashes and underscores.")
    folder = models.own_folder(settings) / name
    if (folder / CARD_FILE).exists() or (SHIPPED / name).exists():
        raise InputError(f"There is already a model named “{name}”.")
    start = models.find(settings, recipe.start) if recipe.start else None
    photos = read_dataset(dataset)
    if not (training := [photo for photo in photos if photo.split is Split.TRAIN]):
        raise InputError(f"{dataset} has no train photos, once validation photos are set aside.")

    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    network = train(
        training, recipe, folder / "checkpoint.pt", start=start, seconds=seconds, on_step=on_step
    )
    if network is None:
        return None
    sources = Counter(photo.source for photo in training)
    data = tuple(DataSource(name=source, photos=count) for source, count in sorted(sources.items()))
    model = save_model(network, folder, input_side=recipe.side, training=asdict(recipe), data=data)
    validation = [photo for photo in photos if photo.split is Split.VALIDATION]
    model = model.with_scores(
        Split.VALIDATION, evaluate(models.load_assessor(settings, model), validation)
    )
    model.write_card()
    return model
