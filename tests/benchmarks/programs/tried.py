"""Compares `streamscope try` with fixes by hand. Usage: tried.py STREAMSCOPE FOLDER [NAME]...

FOLDER gets each trial's trace. The version fixed by hand is recorded as often as a trial times
each version. Its time is the median span of as many operations as the tried phase has, from the
same one on; or, where the fix changes their number, of those in its labelled window.
"""

from __future__ import annotations

import fcntl
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from record import HERE, LIBRARIES, NVCC, SETTINGS
from score import operations_of, span_of

ROUNDS = 3
ALWAYS = [0, 1 << 63]
# By file: each program, and the cause that its fix by hand cures.
PAIRS = {
    "curable.cu": {"careful_tiles": "host-sync", "relay": "event-chain", "telemetry": "priority",
                   "many_chains": "queue-sharing", "cleared_chunks": "default-stream",
                   "workspace": "allocation", "eager_fetch": "blocking-copy"},
    "plain.cu": {"video_frames": "pageable-memory", "option_chunks": "default-stream",
                 "packets": "allocation", "ensemble": "small-grid", "one_photo": "lazy-loading"},
    "libraries.cu": {"quantiles": "allocation", "project_batches": "blocking-copy"},
    "held_out.cu": {"erosion": "allocation", "three_versions": "host-sync",
                    "seismic": "pageable-memory"},
    "curable_torch.py": {"torch_pageable": "pageable-memory", "torch_timed_steps": "host-sync",
                         "torch_empty_cache": "allocation"},
    "curable_cupy.py": {"cupy_frames": "pageable-memory", "cupy_lockstep": "host-sync"},
    "with_cupy.py": {"cupy_logistic": "allocation"},
}


def compare(command: list[str], cause: str,
            variables: dict[str, str]) -> tuple[float, float] | None:
    """The errors of the tried time against the fix by hand, and of the prediction against it."""
    name = command[-1]
    trace = Path(sys.argv[2], f"{name}.sstrace.gz")

    def run(*words: object) -> str:
        return subprocess.run([sys.argv[1], *map(str, words)], env=variables, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout

    def by_hand() -> int:
        fixed = trace.with_name(f"{name}.fixed.sstrace.gz")
        window = re.findall(r"^main (\d+) (\d+)$",
                            run("record", "-o", fixed, "--", *command, "fixed"), re.M)[0]
        own, original = (sorted(operations_of(path, ALWAYS)) for path in (fixed, trace))
        phase = next(one for one in report["phases"] if one["main"])
        start, end = span_of(
            [same for same, (time, _) in zip(own, original)
             if 0 <= time - phase["start_ns"] < phase["span_ns"]]
            if len(own) == len(original) else operations_of(fixed, [int(time) for time in window]))
        return end - start

    report = json.loads(run("try", "--json", "--rounds", ROUNDS, "--fix", cause, "-o", trace, "--",
                            *command) or "{}")
    tried = (report.get("tried") or [{}])[0]
    if not tried.get("after_ns"):
        print(f"{name:18} no time: {tried.get('refusal') or tried.get('reason')}", flush=True)
        return None
    hand = statistics.median(by_hand() for _ in range(ROUNDS))
    before, after, predicted = (tried[f"{key}_ns"] for key in ("before", "after", "predicted"))
    print(f"{name:18}{before / 1e6:8.2f} ms, tried {after / 1e6:.2f}, by hand {hand / 1e6:.2f},",
          f"predicted {predicted / 1e6:.2f};", "same" if tried["same_result"] else tried["reason"],
          flush=True)
    return abs(after / hand - 1), abs(predicted / after - 1)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    chosen = [(file, name, cause) for file, programs in PAIRS.items()
              for name, cause in programs.items() if name in (sys.argv[3:] or [name])]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(chosen)) as pool:
        lock = Path(scratch, "lock")
        variables = {**os.environ, **SETTINGS, "GPU_LOCK": str(lock)}
        builds = {file: subprocess.Popen([*NVCC, "-o", f"{scratch}/{file[:-3]}", str(HERE / file),
                                          *LIBRARIES])
                  for file in {file for file, _, _ in chosen if file.endswith(".cu")}}
        # Python programs import side by side, and take the GPU one at a time.
        with lock.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            pythons = [pool.submit(compare, [sys.executable, str(HERE / file), name], cause,
                                   variables)
                       for file, name, cause in chosen if file not in builds]
            results = [compare([f"{scratch}/{file[:-3]}", name], cause, variables)
                       for file, name, cause in chosen
                       if file in builds and builds[file].wait() == 0]
        errors = [one for one in results + [job.result() for job in pythons] if one]
    print(f"{len(errors)} of {len(chosen)} have a time.")
    for label, values in zip(("Tried against by hand", "Predicted against tried"), zip(*errors)):
        ninetieth = statistics.quantiles(values, n=10, method="inclusive")[-1] if values[1:] else 0
        print(f"{label}: median {statistics.median(values):.1%}, 90th percentile {ninetieth:.1%},",
              f"worst {max(values):.1%}")


if __name__ == "__main__":
    main()
