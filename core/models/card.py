"""A model on disk: safetensors weights, and the JSON card that travels with them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from core.errors import InputError
from core.labels import Label
from core.metrics import Score

SHIPPED = Path(__file__).with_name("shipped")
DEFAULT_MODEL = "earleaf-1"
CARD_FILE = "card.json"
WEIGHTS_FILE = "weights.safetensors"


class Thresholds(BaseModel, frozen=True, extra="forbid"):
    """Where outputs become decisions. Chosen on validation photos."""

    lesion: float = 0.5
    leaf: float = 0.5
    smallest_leaf: float = 0.03
    """Share of the frame."""
    healthy: float = 0.5
    """Above this chance of no disease, a few marks on the leaf are taken for noise."""
    noise_severity: float = 3.0
    """The most that counts as a few, in percent of the leaf."""
    disease_name: float = 0.5
    feeding_damage: float = 0.5
    streak_virus: float = 0.5
    insect: float = 0.8
    not_maize: float = 0.5
    least_likeness: float = 0.65
    sure_likeness: float = 0.75
    """Between the two, a photo passes for maize only if its leaf is partly green."""
    green_share: float = 0.3


class DataSource(BaseModel, frozen=True):
    name: str
    photos: int
    credit: str | None = None


class Card(BaseModel, frozen=True):
    name: str
    architecture: str
    licence: str
    labels: tuple[Label, ...]
    input_side: int = Field(ge=64, le=2048)
    """Photos are scaled to the area of a square with this side."""
    thresholds: Thresholds
    parameters: int
    gflops: float
    weights_sha256: str = Field(pattern="^[0-9a-f]{64}$")
    training: dict[str, str | int | float | bool] = {}
    data: tuple[DataSource, ...] = ()
    scores: dict[str, tuple[Score, ...]] = {}
    """By split."""
    limits: tuple[str, ...] = ()

    @property
    def identity(self) -> str:
        """The hash of everything that decides a result. The name is not part of it."""
        deciding = self.model_dump_json(
            include={"architecture", "input_side", "thresholds", "weights_sha256"}
        )
        return hashlib.sha256(deciding.encode()).hexdigest()


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card

    def read_weights(self) -> bytes:
        path = self.folder / WEIGHTS_FILE
        try:
            weights = path.read_bytes()
        except OSError as error:
            raise InputError(f"The weights {path} cannot be read: {error.strerror}.") from error
        if hashlib.sha256(weights).hexdigest() != self.card.weights_sha256:
            raise InputError(f"The weights {path} are damaged: they do not match their card.")
        return weights

    def with_scores(self, split: str, scores: tuple[Score, ...]) -> "Model":
        return Model(
            self.folder,
            self.card.model_copy(update={"scores": {**self.card.scores, split: scores}}),
        )

    def write_card(self) -> None:
        (self.folder / CARD_FILE).write_text(self.card.model_dump_json(indent=2) + "\n", "utf-8")


def read_model(folder: Path) -> Model:
    path = folder / CARD_FILE
    try:
        return Model(folder, Card.model_validate_json(path.read_text("utf-8-sig")))
    except (OSError, UnicodeError, ValidationError) as error:
        raise InputError(f"The model card {path} cannot be read: {error}") from error
