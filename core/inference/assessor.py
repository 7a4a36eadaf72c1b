"""The one path from a photo's bytes to its assessment, for the CLI, the worker and scoring."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import cv2

from core.arrays import Pixels
from core.assessment import Assessment, failed, unassessable
from core.errors import InputError
from core.inference import quality
from core.inference.interpret import interpret
from core.inference.runtime import Runtime
from core.models.card import Card
from core.photos.reading import PhotoFacts, decode, read_facts, resized
from core.photos.sources import PhotoFile

Item = TypeVar("Item")
Done = TypeVar("Done")

STREAMS = min(
    8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
"""Photos in work at once: one a core, capped because each holds a decoded photo in memory."""

cv2.setNumThreads(0)  # the cores are already busy, with a photo each


@dataclass(frozen=True)
class AssessedPhoto:
    name: str
    assessment: Assessment
    facts: PhotoFacts | None = None
    pixels: Pixels | None = None
    """The reduced decode, kept so that previews need no second one."""


class Assessor:
    def __init__(self, card: Card, runtime: Runtime) -> None:
        self.card = card
        self.runtime = runtime

    def assess(self, file: PhotoFile) -> AssessedPhoto:
        """A bad file gives an assessment with the status `error`; it raises nothing."""
        facts = None
        try:
            facts = read_facts(file.read())
            pixels = decode(file.read())
        except InputError as error:
            return AssessedPhoto(file.name, failed(str(error)), facts)
        seen = resized(pixels, *input_size(facts.width, facts.height, self.card.input_side))
        if fault := quality.fault(seen, facts.width, facts.height):
            assessment = unassessable(fault)
        else:
            outputs = self.runtime(seen)
            assessment = interpret(seen, outputs, self.card.thresholds, facts.width, facts.height)
        return AssessedPhoto(file.name, assessment, facts, pixels)


def input_size(width: int, height: int, side: int) -> tuple[int, int]:
    """The area of a square of `side`, in the photo's shape (to 4:1), in multiples of 32."""
    stretch = min(2.0, max(0.5, math.sqrt(width / height)))
    return 32 * round(side * stretch / 32), 32 * round(side / stretch / 32)


def on_every_core(work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
    """Results in order. It reads only a few items ahead, so memory stays flat."""
    with ThreadPoolExecutor(STREAMS) as pool:
        ahead: deque[Future[Done]] = deque()
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * STREAMS:
                yield ahead.popleft().result()
        for future in ahead:
            yield future.result()
