"""Names for the array types that signatures use."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs and numpy's arithmetic both lose the element type, so these document, not check.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[Any]
Image = NDArray[Any]
"""8 bits a channel; RGB where there are three."""
