"""CuPy programs whose fault `streamscope try` can cure from outside."""

import cupy as cp
import cupyx
import numpy as np
from common import FIXED, dispatch, main_part

N = 1 << 22


def cupy_frames() -> float:
    """Sums frames that lie in ordinary memory."""
    frames = (cupyx.empty_pinned if FIXED else np.empty)((6, N), dtype=np.float32)
    frames[:] = np.arange(6, dtype=np.float32)[:, None]
    frame, total = cp.zeros(N, dtype=cp.float32), cp.zeros(N, dtype=cp.float32)
    total += cp.sin(frame)
    float(total.sum())
    with main_part(), cp.cuda.Stream(non_blocking=True) as stream:
        for step in range(48):
            frame.set(frames[step % 6], stream)
            total += cp.sin(frame)
        return float(total.sum())


def cupy_lockstep() -> float:
    """Waits for each of two streams before it feeds the other."""
    source = cupyx.empty_pinned(2 * N, dtype=np.float32)
    source[:] = 0.5
    relax = cp.ElementwiseKernel(
        "float32 x", "float32 y",
        "float v = x + y; for (int i = 0; i < 400; i++) v = __cosf(v); y = v"
    )
    inputs, states = cp.zeros((2, 2 * N), cp.float32), cp.zeros((2, 2 * N), cp.float32)
    streams = [cp.cuda.Stream(), cp.cuda.Stream()]
    relax(inputs[0], states[0])
    float(states.sum())
    with main_part():
        for step in range(48):
            with streams[step % 2] as stream:
                inputs[step % 2].set(source, stream)
                relax(inputs[step % 2], states[step % 2])
                if not FIXED:
                    stream.synchronize()
        return float(states.sum())


dispatch(cupy_frames, cupy_lockstep)
