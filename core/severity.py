"""Severity, the percent of the main leaf under lesions, and its grade."""

from enum import StrEnum

import numpy as np

from core.arrays import Region

# From section 3.6 of the CKM-YOLO11 paper. They describe a leaf; they are not spray thresholds.
MILD_UP_TO = 10.0
MODERATE_UP_TO = 35.0


class Grade(StrEnum):
    NONE = "none"
    MILD = "mild"
    MODERATE = "moderate"
    SEVERE = "severe"


def measure(lesion: Region, leaf: Region) -> float:
    """To one decimal, so that the figure shown and its grade always agree.

    A speck never rounds down to 0, which would grade the leaf as clean.
    """
    covered = int(np.count_nonzero(lesion & leaf))
    return max(0.1, round(100 * covered / int(np.count_nonzero(leaf)), 1)) if covered else 0.0


def grade(severity: float) -> Grade:
    if severity == 0:
        return Grade.NONE
    if severity <= MILD_UP_TO:
        return Grade.MILD
    return Grade.MODERATE if severity <= MODERATE_UP_TO else Grade.SEVERE
