"""What a run's record says of where it ran."""

from importlib.metadata import version

import torch

from core.parallel import CORES
from core.wording import counted


def hardware() -> str:
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return f"{counted(CORES, 'core')} of {torch.cpu.get_capabilities()['cpu_name']}, no GPU"


def libraries() -> dict[str, str]:
    names = ("earleaf", "torch", "timm", "ultralytics-opencv-headless")
    return {name: version(name) for name in names}
