"""Plays a CUDA program in Python on the stand-in for CUPTI, whose path is its argument."""

import ctypes
import os
import sys
import threading
import time

cupti = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()


def prepare_größe() -> None:
    any(time.sleep(pause) for pause in [0.02])


def copy_for_ever() -> None:
    while True:
        cupti.standInCopy()


for _ in range(20):
    cupti.standInCopy()
    prepare_größe()
# These are still in their calls while Python shuts down.
for _ in range(4):
    threading.Thread(target=copy_for_ever, daemon=True).start()
time.sleep(0.02)
