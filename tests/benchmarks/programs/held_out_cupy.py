"""Held-out CuPy programs. Do not read them while you work on the rules that they score."""

import cupy as cp
import cupyx
import numpy as np
from common import FIXED, dispatch, main_part


def cupy_satellite() -> float:
    """Calibrates the bands of an image on two streams."""
    bands = (cupyx.empty_pinned if FIXED else np.empty)((12, 2048, 2048), np.float32)
    bands[:] = np.random.default_rng(0).random((2048, 2048), dtype=np.float32)
    lanes = [(cp.cuda.Stream(), cp.zeros((2048, 2048), cp.float32)) for _ in range(2)]
    cp.log1p(lanes[0][1], out=lanes[0][1])
    cp.cuda.Device().synchronize()
    with main_part():
        for i in list(range(12)) * 5:
            stream, tile = lanes[i % 2]
            with stream:
                tile.set(bands[i], stream)
                cp.log1p(tile, out=tile)
                tile.get(stream, out=bands[i], blocking=False)
        cp.cuda.Device().synchronize()
    return float(bands.mean())


def cupy_maze() -> float:
    """Walks a table of links that lies on the GPU, one element at a time."""
    links = cp.asarray(np.random.default_rng(0).permutation(1 << 20))
    for _ in range(4):
        links = links[links]
    place = int(links[0])
    with main_part():
        for _ in range(12000):
            place = int(links[place])
    return place


dispatch(cupy_satellite, cupy_maze)
