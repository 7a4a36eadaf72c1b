"""The record of a model's scores on one set of labelled photos."""

import numpy as np
from pydantic import BaseModel

from core.metrics import Estimate

SPEED = "Milliseconds a photo, on one core"
BIAS = "Severity bias, points"
RECALLS = np.linspace(0, 1, 101)


class Evaluation(BaseModel, frozen=True):
    data: str
    """The dataset's name and split."""
    data_fingerprint: str
    photos: int
    runtime: str
    estimates: tuple[Estimate, ...]
    precision_by_recall: dict[str, list[float]]
    """By class, at each of the `RECALLS`."""
    confusion: dict[str, dict[str, int]]

    def find(self, name: str) -> Estimate | None:
        return next((estimate for estimate in self.estimates if estimate.name == name), None)
