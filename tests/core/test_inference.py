import shutil
import sys

import cv2
import numpy as np
import pytest

from core.errors import InputError
from core.inference.assessor import input_size, on_every_core
from core.inference.interpret import interpret
from core.inference.torch_runtime import TorchRuntime, has_cuda
from core.labels import Label
from core.models.card import DEFAULT_MODEL, SHIPPED, WEIGHTS_FILE, Thresholds, read_model
from core.photos.reading import resized
from core.photos.sources import PhotoFile
from core.training.dataset import read_dataset
from core.training.evaluation import evaluate
from tests.samples import leaf_pixels, photo

MODEL = read_model(SHIPPED / DEFAULT_MODEL)
RUST, UNSURE, HEALTHY = [0, 0, 9, 0], [5, 5, 5, 0], [0, 0, 0, 9]


def judged(
    lesions=(),
    disease=RUST,
    signs=(-9, -9, -9, -9),
    leaf=np.s_[:50],
    likeness=1,
    colour=(60, 140, 50),
):
    """The network's outputs for a 1000 px photo whose top half is leaf, interpreted."""
    masks = np.full((2, 100, 100), -9, np.float32)
    masks[1][leaf] = 9
    for lesion in lesions:
        masks[0][lesion] = 9
    return interpret(
        np.full((200, 200, 3), colour, np.uint8),
        [masks, np.float32(disease), np.float32(signs), np.float32(likeness)],
        Thresholds(),
        1000,
        1000,
    )


def test_severity_is_of_the_main_leaf_and_boxes_are_in_the_originals_pixels():
    found = judged([np.s_[10:20, 30:80], np.s_[80:90, 0:10]])
    assert (found.result.severity, found.result.findings) == (10, ("rust",))
    assert {detection.box for detection in found.detections} == {
        (300, 100, 800, 200),
        (0, 800, 100, 900),
    }


def test_lesions_that_cannot_be_named_are_unidentified_and_never_healthy():
    for disease in UNSURE, HEALTHY:
        assert judged([np.s_[10:20, 30:80]], disease).result.disease == "unidentified"


def test_a_few_marks_on_a_leaf_that_looks_healthy_are_noise():
    found = judged([np.s_[10:12, 30:32]], HEALTHY, signs=(9, -9, -9, -9))
    assert (found.result.severity, found.result.findings, found.detections) == (
        0,
        ("feeding_damage",),
        (),
    )


def test_an_insect_is_a_finding_with_no_severity():
    result = judged([np.s_[10:20, 30:80]], signs=(-9, -9, 9, -9)).result
    assert (result.status, result.severity, result.findings) == (
        "assessed",
        None,
        ("unidentified",),
    )


def test_another_plant_no_leaf_or_a_strange_scene_is_unassessable():
    for found in judged(signs=(-9, -9, -9, 9)), judged(leaf=np.s_[:0]), judged(likeness=0.2):
        assert (found.result.status, found.result.severity) == ("unassessable", None)


def test_a_photo_that_is_only_a_little_like_maize_passes_if_its_leaf_is_green():
    sand = (210, 170, 120)
    assert judged(likeness=0.7).result.status == judged(colour=sand).result.status == "assessed"
    assert judged(likeness=0.7, colour=sand).result.status == "unassessable"


@pytest.mark.parametrize(
    ("severity", "disease"), [(4, Label.RUST), (20, Label.LEAF_BLIGHT), (40, Label.LEAF_BLIGHT)]
)
def test_the_shipped_model_measures_a_drawn_leaf(assessor, severity, disease):
    result = assessor.assess(
        PhotoFile("a", photo(pixels=leaf_pixels(severity, disease)))
    ).assessment.result
    assert result.severity == pytest.approx(severity, rel=0.2)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (leaf_pixels() // 12, "too dark"),
        (cv2.GaussianBlur(leaf_pixels(), (0, 0), 12), "blurred"),
        (np.full((600, 800, 3), 200, np.uint8), "blank"),
        (leaf_pixels()[:1], "800 × 1 pixels"),
    ],
    ids=["dark", "blurred", "blank", "sliver"],
)
def test_a_poor_photo_is_unassessable_with_advice(assessor, pixels, cause):
    result = assessor.assess(PhotoFile("a", photo(pixels=pixels))).assessment.result
    assert result.status == "unassessable"
    assert cause in result.message


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_openvino_and_pytorch_give_the_same_logits(assessor, device):
    if device == "cuda" and not has_cuda():
        pytest.skip("there is no CUDA GPU")
    pixels = resized(leaf_pixels(), *input_size(800, 600, MODEL.card.input_side))
    for fast, reference in zip(
        assessor.runtime(pixels), TorchRuntime(MODEL, device)(pixels), strict=True
    ):
        assert np.abs(fast - reference).mean() < 0.01


@pytest.mark.usefixtures("assessor")
def test_openvinos_telemetry_is_never_loaded():
    assert [
        name
        for name, module in sys.modules.items()
        if module and name.startswith("openvino_telemetry")
    ] == []


def test_a_models_identity_follows_its_settings_and_not_its_name():
    card = MODEL.card
    assert card.model_copy(update={"name": "other"}).identity == card.identity
    assert (
        card.model_copy(update={"thresholds": Thresholds(lesion=0.123)}).identity != card.identity
    )


def test_damaged_weights_are_refused(tmp_path):
    folder = shutil.copytree(MODEL.folder, tmp_path / "copy")
    (folder / WEIGHTS_FILE).write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        read_model(folder).read_weights()


def test_parallel_work_keeps_its_order():
    assert list(on_every_core(lambda n: n * n, range(100))) == [n * n for n in range(100)]


def test_the_cards_severity_scores_come_from_the_shipped_weights(assessor, real_data):
    photos = [
        p for p in read_dataset(real_data / "maize") if p.split == "test" and p.severity is not None
    ]
    measured = {score.name: score.value for score in evaluate(assessor, photos)}
    stated = {score.name: score.value for score in MODEL.card.scores["test"]}
    for name in "Severity concordance", "Severity mean error, points":
        assert measured[name] == pytest.approx(stated[name], rel=0.01)
