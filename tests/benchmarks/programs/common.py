"""What the Python programs share. Usage of each file: FILE NAME [fixed]"""

import fcntl
import os
import sys
import time
from contextlib import contextmanager
from typing import Callable, Iterator

FIXED = sys.argv[2:] == ["fixed"]


@contextmanager
def main_part() -> Iterator[None]:
    """Prints the window of the main work. The body must end with a wait for the GPU."""
    start = time.time_ns()
    yield
    print("main", start, time.time_ns())


def dispatch(*programs: Callable[[], float]) -> None:
    """Waits for the GPU's lock and runs the named program. The lock is held until the exit."""
    program = {each.__name__: each for each in programs}[sys.argv[1]]
    if "GPU_LOCK" in os.environ:
        fcntl.flock(os.open(os.environ["GPU_LOCK"], os.O_RDWR), fcntl.LOCK_EX)
    print("result", program())
