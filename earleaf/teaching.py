"""Completing a dataset's labels with teacher models."""

from collections.abc import Callable
from pathlib import Path

from core.datasets.layout import read_dataset, write_dataset
from core.datasets.photo import LabelledPhoto
from core.errors import InputError
from earleaf import models
from earleaf.assessors import load_assessor
from earleaf.datasets import new_dataset
from earleaf.settings import Settings


def label_dataset(
    settings: Settings,
    dataset: Path,
    target: Path,
    first: str | None,
    on_progress: Callable[[float], None] = lambda done: None,
) -> list[LabelledPhoto]:
    """`first` names the model that says where lesions and leaves are."""
    if (model := models.find(settings, first)).card.boxes_only:
        raise InputError(f"{model.card.name} gives only boxes, so it cannot outline lesions.")
    with new_dataset(target):
        photos = read_dataset(dataset)
        try:
            from core.training.teaching.labelling import complete_labels, hire

            teachers = hire(load_assessor(settings, model), target / "cache")
        except ModuleNotFoundError as error:
            raise InputError(f"Labelling needs {error.name}: install earleaf[teachers].") from error
        taught = complete_labels(photos, teachers, target, on_progress)
        write_dataset(target, taught)
    return taught
