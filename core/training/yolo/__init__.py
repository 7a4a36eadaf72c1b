"""Training on Ultralytics."""

import core.models.yolo  # noqa: F401  (sets Ultralytics up before any module here imports it)
