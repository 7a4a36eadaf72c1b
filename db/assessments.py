"""Assessments and the models that made them. An assessment is never overwritten."""

import io
from typing import Any

import numpy as np
from PIL import Image
from sqlalchemy import insert, select, update

from core.assessment import Assessment, Detection, Outlines
from core.labels import Label
from db import corrections
from db.database import Connection, now
from db.tables import assessments, models, outlines, photos

_LEAF, _LESION = np.uint8(1), np.uint8(2)


def register_model(connection: Connection, identity: str, name: str, card: dict[str, Any]) -> int:
    found: int | None = connection.scalar(select(models.c.id).where(models.c.identity == identity))
    statement = insert(models).values(identity=identity, name=name, card=card)
    return found or connection.execute(statement.returning(models.c.id)).scalar_one()


def record(connection: Connection, photo_id: int, model_id: int, assessment: Assessment) -> None:
    """Makes it the photo's assessment in use. Recording it a second time changes nothing."""
    key = {"photo_id": photo_id, "model_id": model_id}
    if connection.scalar(select(assessments.c.id).filter_by(**key)):
        return
    row = {**key, **corrections.result_values(assessment.result), "made_at": now()}
    added = connection.execute(insert(assessments).returning(assessments.c.id), row).scalar_one()
    if drawn := assessment.outlines:
        masks = io.BytesIO()
        Image.fromarray(drawn.leaf * _LEAF | drawn.lesion * _LESION).save(
            masks, "PNG", compress_level=3
        )
        detections = [[d.label, d.confidence, *d.box] for d in drawn.detections]
        connection.execute(
            insert(outlines),
            {"assessment_id": added, "detections": detections, "masks": masks.getvalue()},
        )
    connection.execute(update(photos).where(photos.c.id == photo_id).values(assessment_id=added))
    corrections.refresh(connection, photo_id)


def outlines_of(connection: Connection, photo_id: int) -> Outlines | None:
    query = select(outlines).join(photos, photos.c.assessment_id == outlines.c.assessment_id)
    if not (row := connection.execute(query.where(photos.c.id == photo_id)).first()):
        return None
    masks = np.asarray(Image.open(io.BytesIO(row.masks)))
    detections = tuple(
        Detection(Label(label), odds, tuple(box)) for label, odds, *box in row.detections
    )
    return Outlines(masks & _LEAF > 0, masks & _LESION > 0, detections)
