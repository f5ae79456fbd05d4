"""Exact search over vectors held at one byte a component.

A scan is bound by memory, so a quarter of the bytes is over twice as fast. Whole numbers also add up the same in any
order, so a row's score cannot depend on where it sits.
"""

import numkong
import numpy as np
from numpy.typing import NDArray

from memoryhub.search.packing import Vectors

Coarse = NDArray[np.int8]

# A unit vector's components seldom pass 0.3. This moves a cosine by about 0.002.
SCALE = 256


def coarsen(vectors: Vectors) -> Coarse:
    coarse: Coarse = np.rint(vectors * SCALE).clip(-127, 127).astype(np.int8)
    return coarse


def cosines(rows: Coarse, vector: Coarse) -> NDArray[np.float32]:
    products = np.asarray(numkong.cdist(rows, vector[None], metric="dot"))
    return products.ravel().astype(np.float32) / np.float32(SCALE**2)
