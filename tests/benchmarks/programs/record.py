"""Records the labelled programs. Usage: record.py STREAMSCOPE FOLDER [NAME]...

FOLDER gets NAME.sstrace.gz, NAME.fixed.sstrace.gz and windows.json. That file maps NAME and
NAME.fixed to the start and end of the main work, in nanoseconds of CLOCK_REALTIME.
"""

from __future__ import annotations

import fcntl
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
NVCC = ["nvcc", "-std=c++17", "-O2", "-g", "-arch=native", "-Xlinker", "--as-needed"]
LIBRARIES = ["-lcublas", "-lcufft", "-lcurand"]
PYTHONS_AT_ONCE = 4
SETTINGS = {
    "OMP_NUM_THREADS": "4",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}


class Recorder:
    def __init__(self, streamscope: str, folder: Path, lock: Path) -> None:
        self.streamscope, self.folder = streamscope, folder
        self.environment = {**os.environ, **SETTINGS, "GPU_LOCK": str(lock)}
        self.index = folder / "windows.json"
        self.windows = json.loads(self.index.read_text()) if self.index.exists() else {}
        self.results: dict[str, list[float]] = {}
        self.failed: list[str] = []
        self.guard = threading.Lock()
        self.start = time.monotonic()

    def record(self, command: list[str], arguments: list[str]) -> None:
        key = ".".join(arguments)
        trace = str(self.folder / f"{key}.sstrace.gz")
        run = subprocess.run(
            [self.streamscope, "record", "-o", trace, "--", *command, *arguments],
            env=self.environment,
            capture_output=True,
            text=True,
        )
        window = re.search(r"^main (\d+) (\d+)$", run.stdout, re.M)
        with self.guard:
            if run.returncode == 0 and window:
                start, end = self.windows[key] = [int(each) for each in window.groups()]
                results = re.findall(r"^result (\S+)$", run.stdout, re.M)
                self.results[key] = [float(each) for each in results]
                outcome = f"{(end - start) / 1e6:.1f} ms"
            else:
                self.windows.pop(key, None)
                self.failed.append(key)
                outcome = f"exit code {run.returncode}\n{run.stderr[-1000:]}"
            self.index.write_text(json.dumps(self.windows, indent=1, sort_keys=True) + "\n")
            print(f"{time.monotonic() - self.start:4.0f} s  {key}: {outcome}", flush=True)

    def compare_results(self) -> None:
        """A cure must keep the result, and a result must be a number."""
        for key, results in self.results.items():
            pairs = zip(results, self.results.get(f"{key}.fixed", results))
            if not all(math.isclose(a, b, rel_tol=1e-4) for a, b in pairs):
                self.failed.append(f"{key} (result)")


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, names = Path(sys.argv[2]), set(sys.argv[3:])
    programs = json.loads((HERE / "labels.json").read_text())["programs"]
    if unknown := names - {program["name"] for program in programs}:
        sys.exit(f"No such program: {', '.join(sorted(unknown))}")
    runs = [
        (program["file"], [program["name"], *version])
        for program in programs
        if not names or program["name"] in names
        for version in ([[], ["fixed"]] if program["fixed"] else [[]])
    ]
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(PYTHONS_AT_ONCE) as pool:
        binaries = {file: f"{scratch}/{file[:-3]}" for file, _ in runs if file.endswith(".cu")}
        builds = {
            file: subprocess.Popen([*NVCC, "-o", binary, str(HERE / file), *LIBRARIES])
            for file, binary in binaries.items()
        }
        recorder = Recorder(sys.argv[1], folder, Path(scratch, "lock"))
        # The C++ programs go first, so the link's rates are measured on an idle GPU.
        # Meanwhile the first Python programs import and then wait for the lock.
        with Path(scratch, "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            pythons = [
                pool.submit(recorder.record, [sys.executable, str(HERE / file)], arguments)
                for file, arguments in runs
                if file not in binaries
            ]
            for file, arguments in runs:
                if file in binaries and builds[file].wait() == 0:
                    recorder.record([binaries[file]], arguments)
                elif file in binaries:
                    recorder.failed.append(f"{'.'.join(arguments)} (build)")
        for python in pythons:
            python.result()
    recorder.compare_results()
    print(f"{len(runs)} runs. Failed: {', '.join(recorder.failed) or 'none'}")
    return 1 if recorder.failed else 0


if __name__ == "__main__":
    sys.exit(main())
