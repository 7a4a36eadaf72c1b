import io
import math
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from PIL import Image

from core.errors import InputError
from core.labels import Label
from core.models.weights import load_network
from core.simulation import draw_leaf
from core.training.dataset import read_dataset
from core.training.loop import FINE_TUNING, Recipe, train
from core.training.loss import disease_loss, mask_loss, sign_loss
from earleaf import models, review
from earleaf.exports.kinds import Export, Format
from earleaf.exports.writing import write
from earleaf.seasons import season_of
from earleaf.selection import Selection
from earleaf.settings import Settings
from earleaf.training import train_model
from tests.samples import photo

HEADER = "file,split,group,label,lesion_mask,leaf_mask,severity"


@pytest.fixture
def dataset(tmp_path):
    folder, lines = tmp_path / "set", [HEADER]
    folder.mkdir()
    for n in range(8):
        leaf = draw_leaf(Label.LEAF_BLIGHT, 10 + 3 * n, np.random.default_rng(n))
        outlines = leaf.assessment.outlines
        for name, array in (
            ("photo", leaf.pixels),
            ("lesion", outlines.lesion),
            ("leaf", outlines.leaf),
        ):
            Image.fromarray(array[::4, ::4].astype(np.uint8)).save(folder / f"{name}{n}.png")
        split, severity = "test" if n == 7 else "train", leaf.assessment.result.severity
        lines.append(f"photo{n}.png,{split},{n},leaf_blight,lesion{n}.png,leaf{n}.png,{severity}")
    (folder / "photos.csv").write_text("\n".join(lines))
    return folder


def rewrite(dataset, change):
    table = dataset / "photos.csv"
    table.write_text(change(table.read_text("utf-8")), "utf-8")


def test_a_table_as_a_european_spreadsheet_saves_it_reads_the_same(dataset):
    clean = read_dataset(dataset)

    def as_saved(text):
        rows = (
            text.replace(",", ";")
            .replace(".", ",")
            .replace(",png", ".png")
            .replace("leaf_blight", "Leaf Blight")
        )
        return (
            "\ufeffMy photos;;\r\n\r\n" + rows.replace("file;split", "File; SPLIT") + "\r\n;;;\r\n"
        )

    rewrite(dataset, as_saved)
    assert read_dataset(dataset) == clean


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("test,7", "test,0", "row 9: group “0” is in both train and test"),
        ("1,leaf_blight", "1,blihgt", "row 3: label “blihgt” is not one of"),
        ("leaf2.png", "gone.png", "row 4: leaf_mask “gone.png” is not a file"),
    ],
)
def test_a_broken_row_is_named(dataset, old, new, cause):
    rewrite(dataset, lambda text: text.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_dataset(dataset)


def test_a_group_stays_on_one_side_and_its_disagreeing_labels_are_not_trusted(dataset):
    rewrite(dataset, lambda text: text.replace("1,leaf_blight", "0,rust"))
    first, second, *_ = read_dataset(dataset)
    assert (first.split, first.label, second.label) == (second.split, "disputed", "disputed")


def test_what_has_no_label_teaches_nothing():
    logits = torch.zeros(1, 4, requires_grad=True)
    sign_loss(logits, torch.tensor([[1, 0, math.nan, math.nan]])).backward()
    assert logits.grad.sign().tolist() == [[-1, 1, 0, 0]]

    logits = torch.zeros(1, 1, 2, requires_grad=True)
    mask_loss(logits, torch.ones(1, 1, 2), known=torch.tensor([[[1.0, 0]]])).backward()
    assert logits.grad.sign().tolist() == [[[-1, 0]]]

    logits = torch.zeros(1, 4, requires_grad=True)
    disease_loss(logits, allowed=torch.tensor([[1, 1, 1, 0]])).backward()
    assert logits.grad.sign().tolist() == [[-1, -1, -1, 1]]


def test_a_resumed_run_ends_with_the_same_weights_as_an_unbroken_one(dataset, tmp_path):
    photos, recipe = read_dataset(dataset), Recipe(steps=3, batch=4, side=96, pretrained=False)
    unbroken = train(photos, recipe, tmp_path / "a.pt")
    assert train(photos, recipe, tmp_path / "b.pt", seconds=0) is None
    torch.testing.assert_close(
        train(photos, recipe, tmp_path / "b.pt").state_dict(), unbroken.state_dict()
    )


def test_training_lowers_the_loss_and_gives_a_model_that_can_be_named(dataset):
    losses, recipe = [], Recipe(steps=100, batch=4, side=128, pretrained=False, learning_rate=0.01)
    train_model(
        Settings(),
        dataset,
        "mine",
        recipe,
        math.inf,
        lambda _, terms: losses.append(terms["lesion"]),
    )
    assert np.mean(losses[-10:]) < 0.6 * np.mean(losses[:10])
    card = models.find(Settings(), "mine").card
    assert sum(source.photos for source in card.data) == sum(
        p.split == "train" for p in read_dataset(dataset)
    )
    assert list(card.scores) == ["validation"]


def test_reviewed_photos_export_as_a_dataset_that_fine_tunes_the_shipped_model(
    access, add_photo, tmp_path
):
    for day in range(1, 5):
        leaf = draw_leaf(Label.RUST, 5, np.random.default_rng(day))
        add_photo(photo(when=f"2026-07-0{day} 09:00:00", pixels=leaf.pixels), leaf.assessment)
    review.confirm(access, 1)
    review.change(access, 2, [], 0)
    review.exclude(access, 3)
    data = write(access, Export.DATASET, Format.ZIP, Selection(season_of(access)))
    ZipFile(io.BytesIO(data)).extractall(tmp_path / "reviewed")
    found = {(p.label, bool(p.lesion_mask)) for p in read_dataset(tmp_path / "reviewed")}
    assert found == {("rust", True), ("healthy", False)}

    recipe = replace(FINE_TUNING, steps=2, batch=4, side=96, start="earleaf-1")
    tuned = train_model(
        Settings(), tmp_path / "reviewed", "ours", recipe, math.inf, lambda *_: None
    )
    before, after = (load_network(m).head[1].weight for m in (models.find(Settings()), tuned))
    assert 0 < (after - before).abs().max() < 0.001
