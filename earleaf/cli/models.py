"""`models list`, `train` and `evaluate`."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.errors import InputError
from earleaf.cli.console import Json, print_json, print_table, progress, say

app = typer.Typer(help="The models that Earleaf can run.", no_args_is_help=True)

Dataset = Annotated[
    Path,
    typer.Argument(
        envvar="EARLEAF_TEST_DATA", help="A folder with photos.csv; see docs/training.md."
    ),
]


@app.command("list")
def list_(json: Json = False) -> None:
    """List the shipped models and those that you trained."""
    from earleaf import models
    from earleaf.settings import read_settings

    settings = read_settings()
    columns = ("name", "architecture", "default", "parameters", "gflops")
    cards = [model.card for model in models.available(settings)]
    rows = [
        (c.name, c.architecture, c.name == settings.model, c.parameters, c.gflops) for c in cards
    ]
    if json:
        for row in rows:
            print_json(dict(zip(columns, row, strict=True)))
    else:
        print_table(columns, rows)


def train(
    dataset: Dataset,
    name: Annotated[str, typer.Option(help="The new model's name. The same command resumes.")],
    steps: Annotated[
        int | None, typer.Option(min=1, help="Default: as for the shipped model.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Pause after this long.")] = None,
    seed: int = 0,
    start: Annotated[str | None, typer.Option(help="A model to go on from, gently.")] = None,
    pretrained: Annotated[
        bool, typer.Option(help="Start from ImageNet weights, downloaded once.")
    ] = True,
) -> None:
    """Train a model of the default architecture, and score it on the validation photos."""
    from core.training.loop import FINE_TUNING, Recipe
    from earleaf import training
    from earleaf.settings import read_settings

    usual = FINE_TUNING if start else Recipe()
    recipe = replace(
        usual, steps=steps or usual.steps, seed=seed, pretrained=pretrained, start=start or ""
    )
    with progress() as bars:
        task = bars.add_task("Training", total=recipe.steps)

        def report(step: int, losses: dict[str, float]) -> None:
            bars.update(task, completed=step)
            if step % 100 == 0:
                say(f"Step {step} of {recipe.steps}: loss {sum(losses.values()):.3f}")

        seconds = math.inf if minutes is None else 60 * minutes
        model = training.train_model(read_settings(), dataset, name, recipe, seconds, report)
    if model:
        print(model.folder)
        say(f"Try it with `earleaf analyze --model {name}`; use it with EARLEAF_MODEL={name}.")
    else:
        say("The time is up. Run the same command again to go on.")


def evaluate(
    dataset: Dataset,
    model: Annotated[str | None, typer.Option(help="A model's name or folder.")] = None,
    split: Literal["test", "validation"] = "test",
    save: Annotated[
        bool, typer.Option("--save", help="Write the scores into the model's card.")
    ] = False,
    json: Json = False,
) -> None:
    """Score a model on labelled photos, through the same path as `analyze`."""
    from core.training.dataset import Split, read_dataset
    from core.training.evaluation import evaluate
    from earleaf import models
    from earleaf.settings import read_settings

    settings = read_settings()
    found = models.find(settings, model)
    if not (photos := [photo for photo in read_dataset(dataset) if photo.split == split]):
        raise InputError(f"{dataset} has no {split} photos.")
    with progress() as bars:
        scores = evaluate(
            models.load_assessor(settings, found), bars.track(photos, description="Scoring")
        )
    if save:
        found.with_scores(Split(split), scores).write_card()
    if json:
        for score in scores:
            print_json(asdict(score))
    else:
        rows = [(s.name, s.value, f"{s.low} to {s.high}", s.photos) for s in scores]
        print_table((f"{found.card.name} on {split}", "score", "95% interval", "photos"), rows)
