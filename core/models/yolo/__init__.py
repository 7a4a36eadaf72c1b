"""The papers' detectors, on Ultralytics.

Ultralytics is imported here first, so that it neither uses the network nor unpickles code.
"""

import os

import platformdirs
import torch  # noqa: F401  (before Ultralytics, which would limit it to one thread)
from PIL import Image

os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false", ULTRALYTICS_SAFE_LOAD="1")
os.environ.setdefault("YOLO_VERBOSE", "false")
os.environ.setdefault("YOLO_CONFIG_DIR", platformdirs.user_cache_dir("earleaf", ensure_exists=True))

_open = Image.open
import ultralytics  # noqa: E402, F401

Image.open = _open  # its replacement answers a corrupt file by trying to install a package
