"""Scores what record.py recorded. Usage: score.py STREAMSCOPE FOLDER [--held-out]

The main phase is right if it has two thirds of the labelled window's operations, and four fifths
of its time lie in that window. An estimate is scored against the time of the version fixed by hand.
"""

from __future__ import annotations

import gzip
import itertools
import json
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

OPERATIONS = {"kernel", "upload", "download", "copy", "memset"}


def operations_of(path: Path, window: list[int]) -> list[tuple[int, int]]:
    """Those within the window, timed from the trace's first record as a report's are."""
    data = path.read_bytes()
    lines = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).splitlines()
    records = map(json.loads, filter(bytes.strip, lines))
    timed = [one for one in itertools.takewhile(lambda one: "of_try" not in one, records)
             if one.get("start")]
    zero = min(one["start"] for one in timed)
    return [(one["start"] - zero, one["end"] - zero) for one in timed
            if one["type"] in OPERATIONS and window[0] <= one["start"] <= window[1]]


def span_of(operations: list[tuple[int, int]]) -> tuple[int, int]:
    return min(start for start, _ in operations), max(end for _, end in operations)


def is_right(main: dict[str, Any], operations: list[tuple[int, int]]) -> bool:
    start, end = main["start_ns"], main["start_ns"] + main["span_ns"]
    first, last = span_of(operations)
    held = sum(start <= time < end for time, _ in operations)
    return bool(held >= len(operations) * 2 / 3
                and min(end, last) - max(start, first) >= (end - start) * 4 / 5)


def main() -> None:
    streamscope, folder = sys.argv[1], Path(sys.argv[2])
    labels = json.loads(Path(__file__).with_name("labels.json").read_text())["programs"]
    windows = json.loads((folder / "windows.json").read_text())
    marks: dict[str, list[bool]] = {"phase": [], "cause": [], "both": [], "function": []}
    errors: list[float] = []
    for label in (one for one in labels if one["held_out"] == ("--held-out" in sys.argv)):
        name = label["name"]
        trace = folder / f"{name}.sstrace.gz"
        report = json.loads(subprocess.run([streamscope, "report", trace, "--json"], check=True,
                                           capture_output=True).stdout)
        phase = next(one for one in report["phases"] if one["main"])
        problems = [one for one in report["findings"] if one["kind"] == "problem"]
        operations = operations_of(trace, windows[name])
        first, last = span_of(operations)
        is_named = problems[0]["cause"] in label["first"] if problems else not label["first"]
        right = {"phase": is_right(phase, operations), "cause": is_named}
        right["both"] = all(right.values())
        if "function" in label:
            right["function"] = any(f"in {label['function']}" in one["summary"] for one in problems)
        for key, value in right.items():
            marks[key].append(value)
        estimate = ""
        cured = next((one for one in problems if one["cause"] in label["first"]), None)
        if label["fixed"] and right["phase"] and cured and cured["lost_ns"]:
            start, end = span_of(operations_of(folder / f"{name}.fixed.sstrace.gz",
                                               windows[f"{name}.fixed"]))
            errors.append(abs((last - first - cured["lost_ns"]) / (end - start) - 1))
            estimate = f"estimate off by {errors[-1]:.0%}"
        print(f"{name:22}{(last - first) / 1e6:9.1f} ms, phase {phase['span_ns'] / 1e6:7.1f} ms",
              label["first"], [one["cause"] for one in problems], estimate,
              *(f"WRONG {key}" for key, value in right.items() if not value and key != "both"))
    print(", ".join(f"{key}: {sum(values)} of {len(values)}" for key, values in marks.items()))
    if len(errors) > 1:
        print(f"{len(errors)} estimates: median error {statistics.median(errors):.1%}, 90th "
              f"percentile {statistics.quantiles(errors, n=10, method='inclusive')[-1]:.1%}")


if __name__ == "__main__":
    main()
