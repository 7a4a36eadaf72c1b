"""The order of the network's outputs, shared by training and inference."""

from enum import IntEnum


class Mask(IntEnum):
    """Channels of the mask logits."""

    LESION = 0
    LEAF = 1


class Disease(IntEnum):
    """One softmax: the disease that dominates the photo."""

    LEAF_BLIGHT = 0
    GRAY_LEAF_SPOT = 1
    RUST = 2
    NONE = 3


class Sign(IntEnum):
    """Independent sigmoids: what else the photo shows."""

    FEEDING_DAMAGE = 0
    STREAK_VIRUS = 1
    INSECT = 2
    NOT_MAIZE = 3


MASK_STRIDE = 2
"""Input pixels along one side of a mask pixel."""
