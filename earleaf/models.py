"""The models that this installation can run."""

from pathlib import Path

from core.errors import NotFoundError
from core.inference.assessor import STREAMS, Assessor
from core.inference.runtime import load_runtime
from core.models.card import CARD_FILE, SHIPPED, Model, read_model
from earleaf.settings import Settings


def own_folder(settings: Settings) -> Path:
    return settings.data_dir / "models"


def available(settings: Settings) -> list[Model]:
    return [read_model(folder) for folder in _folders(settings).values()]


def find(settings: Settings, name: str | None = None) -> Model:
    """By name, or by the path of its folder. With neither, the one in use."""
    name, folders = name or settings.model, _folders(settings)
    folder = folders.get(name, Path(name))
    if not (folder / CARD_FILE).is_file():
        raise NotFoundError(f"There is no model “{name}”. The models are: {', '.join(folders)}.")
    return read_model(folder)


def load_assessor(settings: Settings, model: Model) -> Assessor:
    return Assessor(model.card, load_runtime(model, settings.device, settings.cache_dir, STREAMS))


def _folders(settings: Settings) -> dict[str, Path]:
    cards = (
        card
        for root in (own_folder(settings), SHIPPED)
        for card in sorted(root.glob(f"*/{CARD_FILE}"))
    )
    return {card.parent.name: card.parent for card in cards}
