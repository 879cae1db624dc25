"""Scores `check` on this folder's programs.

A race is found if the check exits with 1 and its first race names only lines that are marked as
that race's. --peers also runs compute-sanitizer's racecheck and memcheck, or PyTorch's sanitizer.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

HERE = Path(__file__).resolve().parent


def run(command: list[str], **variables: str) -> tuple[subprocess.CompletedProcess[str], float]:
    start = time.monotonic()
    done = subprocess.run(command, input="3 5 8\n", capture_output=True, text=True, check=False,
                          errors="replace", env={**os.environ, **variables})
    return done, time.monotonic() - start


def peer_objects(command: list[str]) -> bool:
    if command[0] == sys.executable:
        return "CSAN detected" in run(command, TORCH_CUDA_SANITIZER="1")[0].stderr
    tools = (["--tool=racecheck"], ["--tool=memcheck", "--track-stream-ordered-races=all"])
    return any(run(["timeout", "20", "compute-sanitizer", "--error-exitcode=9", *tool, *command])[0]
               .returncode == 9 for tool in tools)


def judge(streamscope: str, command: list[str], marked: set[int]) -> tuple[str, str]:
    """With no marked lines, the program is correct."""
    own = run(command)[1]
    done, took = run([streamscope, "check", "--json", "--", *command])
    report = json.loads(done.stdout or "{}")
    check = report.get("check", {})
    text = report["races"][0]["text"] if done.returncode == 1 else " ".join(
        check.get("unchecked", [done.stderr[-300:]]))
    lines = {int(line) for line in re.findall(r"\(races\.\w+:(\d+)\)", text)}
    if done.returncode == 1:
        is_right = bool(lines) and lines <= marked
        outcome = "false alarm" if not marked else "found" if is_right else "other lines"
    else:
        outcome = "not checked" if done.returncode != 0 else "missed" if marked else "clean"
    return outcome, f"{check.get('runs')} runs, {took / own:.1f} times its {own:.1f} s. {text}"


def programs_in(source: str, command: list[str]) -> Iterator[tuple[list[str], set[int]]]:
    lines = (HERE / source).read_text().splitlines()
    for name, kind in map(str.split, run([*command, "list"])[0].stdout.splitlines()):
        yield [*command, name], {number for number, line in enumerate(lines, 1)
                                 if re.search(rf"race:.*\b{name}\b", line)}
        if kind == "racy":
            yield [*command, name, "fixed"], set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streamscope")
    parser.add_argument("names", nargs="*", help="programs, or files")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--jobs", type=int, default=1, help="above 1, the times mean nothing")
    given = parser.parse_intermixed_args()

    def score(command: list[str], marked: set[int]) -> list[str]:
        outcome, details = judge(given.streamscope, command, marked)
        is_seen = bool(marked) and given.peers and peer_objects(command)
        name = " ".join(word for word in command if "/" not in word)
        print(f"{name:30}{outcome:13}{'(a peer too) ' * is_seen}{details}", flush=True)
        return [outcome, *["found by a peer"] * is_seen]

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(given.jobs) as pool:
        subprocess.run(["nvcc", "-std=c++17", "-O2", "-g", "-arch=native", HERE / "races.cu", "-o",
                        f"{folder}/races", "-Xlinker", "--as-needed", "-lcublas"], check=True)
        jobs = [pool.submit(score, command, marked)
                for source, start in (("races.py", [sys.executable, str(HERE / "races.py")]),
                                      ("races.cu", [f"{folder}/races"]))
                for command, marked in programs_in(source, start)
                if not given.names or {source, *command} & set(given.names)]
        counts = Counter(outcome for job in jobs for outcome in job.result())
    print(", ".join(f"{outcome}: {count}" for outcome, count in sorted(counts.items())))


if __name__ == "__main__":
    main()
