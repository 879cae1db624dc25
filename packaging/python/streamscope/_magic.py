"""%%streamscope: records the cell, be it CUDA C++, Python or a scenario, and shows its trace."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial
from typing import Any, Callable, NoReturn

from ._program import NO_GPU, Error, call
from ._trace import Scratch, Trace, check, example, predict, record, run, try_cures


class _Options(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}\n{self.format_usage()}")


def _parse(line: str) -> argparse.Namespace:
    options = _Options(prog="%%streamscope", add_help=False)
    options.add_argument("language", nargs="?", choices=["cuda", "python", "scenario"])
    options.add_argument("--name", metavar="VARIABLE")
    options.add_argument("--nvcc", metavar="'FLAGS'", default="")
    options.add_argument("--profile", metavar="GPU")
    options.add_argument("--otherwise", metavar="RECORDING")
    reruns = options.add_mutually_exclusive_group()
    reruns.add_argument("--check", action="store_const", dest="way", const=check)
    reruns.add_argument("--try", action="store_const", dest="way", const=try_cures)
    options.set_defaults(way=partial(record, lines=True))
    return options.parse_args(shlex.split(line))


def _language_of(cell: str) -> str:
    # Python comes first, since it may hold a kernel's source in a string.
    if re.search(r"^(import \w|from [\w.]+ import )", cell, re.MULTILINE):
        return "python"
    return "cuda" if re.search(r"__global__|#\s*include\b|\bmain\s*\(", cell) else "scenario"


def _record_cuda(text: str, flags: str, way: Callable[..., Trace]) -> Trace:
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    nvcc = shutil.which("nvcc") or shutil.which("nvcc", path=f"{toolkit}/bin")
    if nvcc is None:
        raise Error(_why_no_gpu() or
                    "There is no nvcc. Install the CUDA toolkit, and put nvcc on the PATH.")
    scratch = Scratch()
    source, program = scratch.folder / "cell.cu", scratch.folder / "cell"
    source.write_text(text, encoding="utf-8")
    # Code for the GPU at hand needs no compiling by a driver that may be older than nvcc.
    target = [] if re.search("-arch|-gencode|--gpu-arch", flags) else ["-arch=native"]
    done = subprocess.run([nvcc, "-O2", "-g", "-I.", *target, str(source), "-o", str(program),
                           *shlex.split(flags)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          encoding="utf-8", errors="replace")
    messages = done.stdout.replace(f"{scratch.folder}/", "")
    if done.returncode != 0:
        raise Error(messages)
    print(messages, end="", file=sys.stderr)
    if obstacle := _why_no_gpu():
        raise Error(obstacle, NO_GPU)
    return way([program])


def _record_python(text: str, way: Callable[..., Trace]) -> Trace:
    scratch = Scratch()
    script = scratch.folder / "cell.py"
    script.write_text(text, encoding="utf-8")
    # The cell may import what lies beside the notebook.
    path = os.pathsep.join(filter(None, [os.curdir, os.environ.get("PYTHONPATH")]))
    return way([sys.executable, "-u", str(script)], env={"PYTHONPATH": path})


def _run_scenario(text: str, profile: str | None) -> Trace:
    if profile is None:
        try:
            return run(text)
        except Error as error:
            if error.code != NO_GPU:
                raise
            print(f"{error} So this is a prediction.", file=sys.stderr)
    return predict(text, profile=profile)


def _why_no_gpu() -> str:
    try:
        call("device")
    except Error as error:
        if error.code == NO_GPU:
            return f"There is no GPU to run this on. {error}"
    return ""


def load_ipython_extension(shell: Any) -> None:
    def streamscope(line: str, cell: str) -> Trace:
        """%%streamscope [cuda|python|scenario] [--name VARIABLE] [--nvcc='FLAGS'] [--profile GPU]

        Records the cell as a program of its own, and shows its timeline and findings. With
        --check, it also runs the program in other orders to find races; with --try, with the
        cures of its findings.
        """
        options = _parse(line)
        language = options.language or _language_of(cell)
        text = "\n" + cell  # so that lines have the numbers which they have in the cell
        obstacle = _why_no_gpu() if options.otherwise else ""
        if obstacle:
            trace = example(options.otherwise)
            print(f"{obstacle} So this is a bundled recording from an {trace.devices[0].name}, "
                  "and changes to the cell do not show in it.", file=sys.stderr)
        elif language == "cuda":
            trace = _record_cuda(text, options.nvcc, options.way)
        elif language == "python":
            trace = _record_python(text, options.way)
        else:
            trace = _run_scenario(text, options.profile)
        if options.name:
            shell.user_ns[options.name] = trace
        return trace

    if shell is not None:
        shell.register_magic_function(streamscope, "cell")
