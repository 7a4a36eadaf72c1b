"""Names for the arrays that cross module lines."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""An image: (height, width, 3) RGB, or (height, width) for one plane."""

Region = NDArray[np.bool_]
"""(height, width): which pixels belong to something."""

Floats = NDArray[np.float32]
