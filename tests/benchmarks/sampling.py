"""Times Python code alone and under `record`, in turns. It needs no GPU.

Usage: sampling.py STREAMSCOPE build/release/tests/stand-in/libcupti.so.13
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 31
PROGRAM = """
import ctypes, os, sys, time
cupti = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
if "CUDA_INJECTION64_PATH" in os.environ:
    ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
    cupti.standInCopy()
def descend(depth):
    return descend(depth - 1) if depth else sum(i * i for i in range(2000))
start = time.perf_counter()
for _ in range(8000):
    descend(30)
print(time.perf_counter() - start)
"""


def seconds_of(command: list[str]) -> float:
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def main() -> None:
    streamscope, cupti = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        script, trace = Path(folder, "work.py"), Path(folder, "work.sstrace")
        script.write_text(PROGRAM)
        alone = [sys.executable, str(script), cupti]
        recorded = [streamscope, "record", "-o", str(trace), "--", *alone]
        ratios = [seconds_of(recorded) / seconds_of(alone) for _ in range(ROUNDS)]
        records = map(json.loads, filter(str.strip, trace.read_text().splitlines()))
        if not any(record["type"] == "sample" for record in records):
            sys.exit("Nothing was sampled.")
    print(f"Recorded over alone: median {statistics.median(ratios):.3f}, 90th percentile "
          f"{statistics.quantiles(ratios, n=10, method='inclusive')[-1]:.3f}")


if __name__ == "__main__":
    main()
