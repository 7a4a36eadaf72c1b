"""The record of a training run, kept beside its model."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, JsonValue

RUN_FILE = "run.json"

Rounded = Annotated[float, AfterValidator(lambda value: round(value, 4))]


class Curves(BaseModel, frozen=True):
    crops: list[int]
    """How many had been trained on at each point."""
    values: dict[str, list[Rounded]]
    seconds: Rounded


class Plan(BaseModel, frozen=True):
    """What a run was asked to do. It resumes only under the same plan."""

    recipe: dict[str, JsonValue]
    data_fingerprint: str


class Run(BaseModel, frozen=True):
    plan: Plan
    hardware: str
    libraries: dict[str, str]
    curves: Curves

    @property
    def words(self) -> str:
        minutes = self.curves.seconds / 60
        return f"{self.curves.crops[-1]:,} crops in {minutes:,.0f} minutes, on {self.hardware}"
