"""A trace, and the ways to get one."""

from __future__ import annotations

import csv
import html
import json
import os
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Any, Mapping, Sequence, Union

from ._program import Error, call, call_aloud
from ._report import Device, Fields, Finding, Phase

Name = Union[str, "os.PathLike[str]"]


class Scratch:
    """A folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="streamscope-"))
        self.trace = self.folder / "trace.sstrace"
        self._process = os.getpid()

    def __del__(self) -> None:
        # A forked worker has a copy of this object, and must leave the folder alone.
        if self._process == os.getpid():
            shutil.rmtree(self.folder, ignore_errors=True)


class Trace(Fields):
    """Its attributes are the fields of `streamscope report --json`."""

    origin: str
    verdict: str
    complete: bool
    overlap_percent: float
    speedup: float | None
    warnings: list[str]
    devices: list[Device]
    phases: list[Phase]
    findings: list[Finding]
    exit_code: int  # of a recorded program

    def __init__(self, path: Path, report: str, scratch: Scratch | None = None,
                 part: Sequence[str] = ()) -> None:
        super().__init__(json.loads(report))
        self.path = path
        self._scratch = scratch
        self._part = part

    def export(self, path: Name, **options: object) -> None:
        """Writes a picture, a page or data. `style="print"` stands for `--style print`."""
        call("export", self.path, "-o", Path(path).absolute(), *self._part, *_flags(options))

    def save(self, path: Name) -> None:
        """Keeps a copy of its file, or with a name that ends in .sstrace, that format.

        The file of a new trace goes when the Trace does.
        """
        if str(path).endswith((".sstrace", ".sstrace.gz")):
            call("export", self.path, "-o", path)
        else:
            shutil.copyfile(self.path, path)

    def operations(self) -> list[dict[str, Any]]:
        """A row for each kernel, copy and memset, as `pandas.DataFrame` takes them."""
        scratch = Scratch()
        table = scratch.folder / "operations.csv"
        call("export", self.path, "-o", table)
        with table.open(encoding="utf-8-sig", newline="") as file:
            return [{key: _cell(key, text) for key, text in row.items()}
                    for row in csv.DictReader(file)]

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.operations())

    def __repr__(self) -> str:
        titles = "".join(f"\n  {one.title} [{one.cause}]" for one in self.findings)
        gpus = ", ".join(dict.fromkeys(device.name for device in self.devices)) or "no GPU work"
        return f"<Trace, {self.origin}, {gpus}: {self.verdict}{titles}>"

    def _repr_html_(self) -> str:
        scratch = Scratch()
        self.export(scratch.folder / "page.html")
        page = html.escape((scratch.folder / "page.html").read_text(encoding="utf-8"))
        return (f'<iframe title="Streamscope" sandbox="allow-scripts" srcdoc="{page}" '
                'style="width: 100%; height: 820px; border: 0"></iframe>')


def _cell(key: str, text: str) -> int | str | None:
    return int(text) if text.isdecimal() and key != "name" else text or None


def _flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
            for key, value in options.items() if value is not None and value is not False]


def _assignments(flag: str, values: Mapping[str, object] | None) -> list[str]:
    return [f"{flag}={key}={value}" for key, value in (values or {}).items()]


def _hyphenated(keywords: Mapping[str, object]) -> dict[str, object]:
    return {key.replace("_", "-"): value for key, value in keywords.items()}


def open(path: Name, *, phase: int | None = None) -> Trace:
    """Opens a trace of any known format. A `phase` narrows the figures and the findings."""
    file = Path(path).expanduser().absolute()
    part = _flags({"phase": phase})
    return Trace(file, call("report", file, "--json", *part), part=part)


def record(command: str | Sequence[Name], *, lines: bool = False, via: str | None = None,
           env: Mapping[str, str] | None = None) -> Trace:
    """Traces a program, whose output is printed. A string is split into words as a shell would.

    `env` has variables to add on this machine.
    """
    return _traced("record", command, {"lines": lines, "via": via}, env)


def check(command: str | Sequence[Name], *, first: int | None = None, via: str | None = None,
          env: Mapping[str, str] | None = None) -> Trace:
    """Runs a program several times to find races. See the trace's `races` and `check`."""
    trace = _traced("check", command, {"first": first, "via": via}, env)
    trace.exit_code = trace.check.exit_code
    return trace


def try_cures(command: str | Sequence[Name], *, fix: str | Finding | Sequence[str | Finding] = (),
              rounds: int | None = None, via: str | None = None,
              env: Mapping[str, str] | None = None) -> Trace:
    """Applies the findings' cures to the running program, and measures. See the trace's `tried`."""
    trace = _traced("try", command, {"rounds": rounds, "via": via}, env, *_fixes(fix))
    trace.exit_code = trace.check.exit_code
    return trace


def _fixes(fix: str | Finding | Sequence[str | Finding]) -> list[str]:
    return [f"--fix={one if isinstance(one, str) else one.cause}"
            for one in ([fix] if isinstance(fix, (str, Finding)) else fix)]


def _traced(verb: str, command: str | Sequence[Name], options: Mapping[str, object],
            env: Mapping[str, str] | None, *flags: str) -> Trace:
    words = shlex.split(command) if isinstance(command, str) else command
    scratch = Scratch()
    code = call_aloud(verb, "-o", scratch.trace, *_flags(options), *flags, "--", *words,
                      env=env or {})
    if not scratch.trace.exists():
        raise Error(f"Nothing was recorded, and the exit code was {code}. See the output above.",
                    code)
    trace = Trace(scratch.trace, call("report", scratch.trace, "--json"), scratch)
    trace.exit_code = code
    return trace


def _experiment(command: str, workload: Name, settings: Mapping[str, object],
                *flags: str) -> Trace:
    scratch = Scratch()
    if isinstance(workload, str) and (": " in workload or "\n" in workload):
        text, workload = workload, scratch.folder / "scenario.streams"
        workload.write_text(text, encoding="utf-8")
    # A scenario's params may have underscores, where a workload's keys have hyphens.
    keys = settings if str(workload).lower().endswith(".streams") else _hyphenated(settings)
    report = call(command, workload, *_assignments("--set", keys), *flags, "--json", "-o",
                  scratch.trace)
    return Trace(scratch.trace, report, scratch)


def run(workload: Name = "pipeline", *, device: int | None = None, via: str | None = None,
        **settings: object) -> Trace:
    """Runs a built-in workload, a `.streams` file or a scenario's text on the GPU."""
    return _experiment("run", workload, settings, *_flags({"device": device, "via": via}))


def predict(workload: Name = "pipeline", *, profile: Name | None = None,
            hardware: Mapping[str, object] | None = None, **settings: object) -> Trace:
    """As `run`, from a model of the GPU. It needs none."""
    return _experiment("predict", workload, settings, *_flags({"profile": profile}),
                       *_assignments("--hardware", hardware))


def what_if(trace: Trace | Name, *, fix: str | Finding | Sequence[str | Finding] = (),
            edit: Mapping[str, object] | None = None, profile: Name | None = None,
            hardware: Mapping[str, object] | None = None, phase: int | None = None,
            best_plan: bool = False, assume_independent: bool = False, **edits: object) -> Trace:
    """Simulates the trace again. `kernel_time=0.5` is short for `edit={"kernel-time": 0.5}`."""
    scratch = Scratch()
    report = call("what-if", trace.path if isinstance(trace, Trace) else Path(trace).absolute(),
                  *_fixes(fix),
                  *_assignments("--edit", {**(edit or {}), **_hyphenated(edits)}),
                  *_assignments("--hardware", hardware),
                  *_flags({"profile": profile, "phase": phase, "best_plan": best_plan,
                           "assume_independent": assume_independent}),
                  "--json", "-o", scratch.trace)
    return Trace(scratch.trace, report, scratch)
