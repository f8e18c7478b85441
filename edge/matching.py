"""One-to-one assignment."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge.arrays import Floats, Ints


def best_pairs(gain: Floats) -> tuple[Ints, Ints]:
    """The rows and columns of the pairing with the most total gain. Only a gain above 0 pairs."""
    rows, columns = linear_sum_assignment(np.fmax(gain, 0), maximize=True)
    worthwhile = gain[rows, columns] > 0
    return rows[worthwhile], columns[worthwhile]
