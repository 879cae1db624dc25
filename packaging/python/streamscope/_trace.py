"""A trace, and the ways to get one."""

from __future__ import annotations

import base64
import csv
import html
import json
import os
import shlex
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence, Union

from ._program import PROGRAM, Error, call, call_aloud
from ._report import Device, Fields, Finding, Phase

Name = Union[str, "os.PathLike[str]"]
_WHOLE = (".csv", ".csv.gz", ".json", ".json.gz")  # exports that hold all of a trace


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
    races: list[Fields]
    exit_code: int  # of a recorded program

    def __init__(self, path: Path, report: str, scratch: Scratch | None = None,
                 phase: int | None = None) -> None:
        super().__init__(json.loads(report))
        self.path = path
        self._scratch = scratch
        self._phase = phase

    def export(self, path: Name, **options: object) -> None:
        """Writes a picture, a page or data. `style="print"` stands for `--style print`."""
        call("export", self.path, "-o", Path(path).absolute(), *_flags(
            {"phase": None if str(path).endswith(_WHOLE) else self._phase, **options}))

    def save(self, path: Name) -> None:
        """Keeps a copy of its file, or with a name that ends in .sstrace, that format.

        The file of a new trace goes when the Trace does.
        """
        if str(path).endswith((".sstrace", ".sstrace.gz")):
            call("export", self.path, "-o", path)
        else:
            shutil.copyfile(self.path, path)

    def _rows(self, **options: object) -> list[dict[str, Any]]:
        scratch = Scratch()
        table = scratch.folder / "table.csv"
        self.export(table, **options)
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = [{key: _cell(key, text) for key, text in row.items()}
                    for row in csv.DictReader(file)]
        return [row for row in rows if self._phase in (None, row["phase"])]

    def operations(self) -> list[dict[str, Any]]:
        """A row for each kernel, copy and memset, as `pandas.DataFrame` takes them."""
        return self._rows()

    def calls(self) -> list[dict[str, Any]]:
        """The same for the host's calls."""
        return self._rows(calls=True)

    def to_pandas(self, table: str = "operations") -> Any:
        """A data frame of its "operations", "calls", "findings" or "phases"."""
        tables: dict[str, Callable[[], list[dict[str, Any]]]] = {
            "operations": self.operations, "calls": self.calls,
            "findings": lambda: [one.plain() for one in self.findings],
            "phases": lambda: [one.plain() for one in self.phases]}
        if table not in tables:
            raise Error(f"There is no table '{table}'. There are: {', '.join(tables)}.")
        import pandas

        return pandas.DataFrame(tables[table]())

    def __repr__(self) -> str:
        scope = f", {self.phases[self._phase - 1].name}" if self._phase else ""
        races = "".join(f"\n  RACE: {one.text}" for one in self.races
                        if one.certainty != "possible")
        titles = "".join(f"\n  {one.title} [{one.cause}]" for one in self.findings)
        gpus = ", ".join(dict.fromkeys(device.name for device in self.devices)) or "no GPU work"
        return f"<Trace, {self.origin}, {gpus}{scope}: {self.verdict}{races}{titles}>"

    def _repr_html_(self) -> str:
        """An untrusted notebook loses the frame and the style, which leaves the picture."""
        scratch = Scratch()
        self.export(scratch.folder / "page.html")
        self.export(scratch.folder / "chart.png", size=900, hide="findings")
        page = html.escape((scratch.folder / "page.html").read_text(encoding="utf-8"))
        picture = base64.b64encode((scratch.folder / "chart.png").read_bytes()).decode()
        name = f"still-{uuid.uuid4().hex}"
        return (f'<style>.{name} {{ display: none }}</style><div class="{name}">'
                f'<img alt="Timeline" src="data:image/png;base64,{picture}">'
                f"<pre>{html.escape(repr(self))}</pre></div>"
                f'<iframe title="Streamscope" sandbox="allow-scripts" srcdoc="{page}" '
                'style="width: 100%; height: 820px; border: 0"></iframe>')


class Sweep(Fields):
    """Its attributes are the fields of `streamscope sweep --json`."""

    origin: str
    advice: list[str]
    points: list[Fields]

    def __init__(self, report: str, picture: bytes) -> None:
        super().__init__(json.loads(report))
        self._picture = picture

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame([{**point.parameters, **point.plain()} for point in self.points])

    def __repr__(self) -> str:
        return f"<Sweep, {self.origin}: {' '.join(self.advice)}>"

    def _repr_png_(self) -> bytes:
        return self._picture


def _cell(key: str, text: str) -> int | str | None:
    return int(text) if text.isdecimal() and key != "name" else text or None


def _flags(options: Mapping[str, object]) -> list[str]:
    return [f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
            for key, value in options.items() if value is not None and value is not False]


def _assignments(flag: str, values: Mapping[str, object] | None) -> list[str]:
    return [f"{flag}={key}={value}" for key, value in (values or {}).items()]


def _hyphenated(keywords: Mapping[str, object]) -> dict[str, object]:
    return {key.replace("_", "-"): value for key, value in keywords.items()}


def _numbered(phases: Sequence[Phase], phase: int | str) -> int:
    if isinstance(phase, int):
        return phase
    for one in phases:
        if phase.casefold() == one.name.casefold() or (phase == "main" and one.main):
            return one.number
    raise Error(f"There is no phase '{phase}'. There are: "
                f"{', '.join(one.name for one in phases)}.")


def open(path: Name, *, phase: int | str | None = None) -> Trace:
    """Opens a trace of any known format. A `phase`, by number or name, narrows all that it has."""
    file = Path(path).expanduser().absolute()
    number = _numbered(open(file).phases, phase) if isinstance(phase, str) else phase
    return Trace(file, call("report", file, "--json", *_flags({"phase": number})), phase=number)


def example(name: str) -> Trace:
    """Opens a bundled recording, such as "lab" or "pipeline-pageable"."""
    files = {file.name.partition(".")[0]: file for folder in ("lessons", "recordings") for file in
             sorted((PROGRAM.resolve().parents[1] / "share/streamscope" / folder).glob("*.gz"))}
    if name not in files:
        raise Error(f"There is no recording '{name}'. There are: {', '.join(files)}.")
    return open(files[name])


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
    report = call(command, *_workload(workload, settings, scratch), *flags, "--json", "-o",
                  scratch.trace)
    return Trace(scratch.trace, report, scratch)


def _workload(workload: Name, settings: Mapping[str, object], scratch: Scratch) -> list[Name]:
    if isinstance(workload, str) and (": " in workload or "\n" in workload):
        text, workload = workload, scratch.folder / "scenario.streams"
        workload.write_text(text, encoding="utf-8")
    # A scenario's params may have underscores, where a workload's keys have hyphens.
    keys = settings if str(workload).lower().endswith(".streams") else _hyphenated(settings)
    return [workload, *_assignments("--set", keys)]


def run(workload: Name = "pipeline", *, device: int | None = None, via: str | None = None,
        **settings: object) -> Trace:
    """Runs a built-in workload, a `.streams` file or a scenario's text on the GPU."""
    return _experiment("run", workload, settings, *_flags({"device": device, "via": via}))


def predict(workload: Name = "pipeline", *, profile: Name | None = None,
            hardware: Mapping[str, object] | None = None, **settings: object) -> Trace:
    """As `run`, from a model of the GPU. It needs none."""
    return _experiment("predict", workload, settings, *_flags({"profile": profile}),
                       *_assignments("--hardware", hardware))


def sweep(workload: Name = "pipeline", *, vary: Mapping[str, Sequence[object]],
          profile: Name | None = None, hardware: Mapping[str, object] | None = None,
          **settings: object) -> Sweep:
    """Tries each value of one or two settings, as in `vary={"streams": [1, 2, 4]}`."""
    scratch = Scratch()
    picture = scratch.folder / "sweep.png"
    lists = {key: ",".join(map(str, values)) for key, values in vary.items()}
    report = call("sweep", *_workload(workload, settings, scratch), *_assignments("--vary", lists),
                  *_flags({"profile": profile}), *_assignments("--hardware", hardware), "--json",
                  "-o", picture)
    return Sweep(report, picture.read_bytes())


def what_if(trace: Trace | Name, *, fix: str | Finding | Sequence[str | Finding] = (),
            edit: Mapping[str, object] | None = None, profile: Name | None = None,
            hardware: Mapping[str, object] | None = None, phase: int | str | None = None,
            best_plan: bool = False, assume_independent: bool = False, **edits: object) -> Trace:
    """Simulates the trace again. `kernel_time=0.5` is short for `edit={"kernel-time": 0.5}`.

    It is of the `phase`, or else of the trace's own, or else of the main one. "all" is the whole.
    """
    original = trace if isinstance(trace, Trace) else open(trace)
    phase = phase or original._phase or ("main" if len(original.phases) > 1 else "all")
    number = None if phase == "all" else _numbered(original.phases, phase)
    scratch = Scratch()
    report = call("what-if", original.path, *_fixes(fix),
                  *_assignments("--edit", {**(edit or {}), **_hyphenated(edits)}),
                  *_assignments("--hardware", hardware),
                  *_flags({"profile": profile, "phase": number, "best_plan": best_plan,
                           "assume_independent": assume_independent}),
                  "--json", "-o", scratch.trace)
    return Trace(scratch.trace, report, scratch, number)
