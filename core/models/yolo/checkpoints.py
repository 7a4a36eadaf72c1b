"""Ultralytics' own `.pt` files, read without running any code that they may hold."""

from pathlib import Path
from typing import Any

import torch
from ultralytics.nn.tasks import DetectionModel, torch_safe_load

from core.errors import InputError
from core.models.design import STOCK
from core.models.yolo.detector import BoxNet, Detector


def read_checkpoint(file: Path) -> Any:
    """The detection model in it."""
    if not file.is_file():  # Ultralytics would try to download it
        raise InputError(f"There is no file {file}.")
    try:
        checkpoint, _ = torch_safe_load(str(file.resolve()), safe_only=True)
        model = checkpoint.get("ema") or checkpoint["model"]
    except Exception as error:
        raise InputError(
            f"{file} cannot be loaded safely as an Ultralytics model: it is damaged, is another "
            "kind of file, or holds code of its own."
        ) from error
    if type(model) not in (DetectionModel, Detector):
        raise InputError(f"{file} holds a {type(model).__name__}, not a detection model.")
    return model.float().eval()


def rebuild(model: Any) -> tuple[str, Detector]:
    """The stock architecture that behaves as `model` does, with its weights."""
    stem = Path(str(model.yaml.get("yaml_file", ""))).stem
    names = [name for name in (stem, f"{stem}{model.yaml.get('scale')}") if name in STOCK]
    pixels = torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    for name in names:
        detector = Detector(name, len(model.names)).eval()
        try:
            detector.load_state_dict(model.state_dict())
        except RuntimeError:
            continue
        with torch.no_grad():
            if torch.allclose(BoxNet(detector)(pixels)[1], BoxNet(model)(pixels)[1], atol=1e-3):
                return name, detector
    raise InputError(
        f"The model ({stem or 'unnamed'}) is not one of Ultralytics' stock detectors, or its "
        "layers were changed or fused after training."
    )
