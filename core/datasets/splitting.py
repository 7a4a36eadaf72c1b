"""Which photos train, validate and test. A scene is never on two sides."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.datasets.photo import Split
from core.wording import plain

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), Split.TRAIN),
    **dict.fromkeys(("val", "valid", "validation"), Split.VALIDATION),
    **dict.fromkeys(("test", "testing"), Split.TEST),
}


def given_split(file: Path) -> Split | None:
    """The one that a folder above it names, such as `valid` or `train2017`."""
    folders = (plain(part).rstrip("0123456789") for part in file.parent.parts)
    return next((SPLIT_NAMES[name] for name in folders if name in SPLIT_NAMES), None)


def split_scenes(
    scenes: Sequence[int], labels: Sequence[str], shares: Sequence[float], seed: int
) -> list[Split]:
    """Each label is divided by the `shares` of train, validation and test, as nearly as can be."""
    sizes, kinds = Counter(scenes), defaultdict(list)
    for scene in np.random.default_rng(seed).permutation(sorted(sizes)).tolist():
        kinds[labels[scene]].append(scene)
    wanted, chosen = np.array(shares) / sum(shares), {}
    for kind in kinds.values():
        filled = np.zeros(len(Split))
        for scene in kind:
            # Every split gets one scene before any gets a second.
            lack = wanted * (filled.sum() + sizes[scene]) - filled + 1e9 * wanted * (filled == 0)
            chosen[scene] = list(Split)[lack.argmax()]
            filled[lack.argmax()] += sizes[scene]
    return [chosen[scene] for scene in scenes]


def leaks(files: Sequence[Path], scenes: Sequence[int], splits: Sequence[Split]) -> list[str]:
    return [
        f"{file} ({split}) shows the same scene as {files[scene]} ({splits[scene]})."
        for file, scene, split in zip(files, scenes, splits, strict=True)
        if split is not splits[scene]
    ]
