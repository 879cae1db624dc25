"""Streamscope in a script or a notebook. Importing it in one also adds the %%streamscope magic."""

import sys

from ._program import Error
from ._report import Device, Finding, Phase
from ._trace import (
    Sweep,
    Trace,
    check,
    example,
    open,
    predict,
    record,
    run,
    sweep,
    try_cures,
    what_if,
)

__all__ = ["Device", "Error", "Finding", "Phase", "Sweep", "Trace", "check", "example", "open",
           "predict", "record", "run", "sweep", "try_cures", "what_if"]

if "IPython" in sys.modules:
    from ._magic import load_ipython_extension

    load_ipython_extension(sys.modules["IPython"].get_ipython())
