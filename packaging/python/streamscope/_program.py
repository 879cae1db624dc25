"""Runs the program that the wheel carries. All the work is done there."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).parent / "program" / "bin" / "streamscope"
CHECK_FAILED = 1
NO_GPU = 3


class Error(Exception):
    """Says what went wrong and the way out. `code` is the exit code of the command."""

    def __init__(self, message: str, code: int = 2) -> None:
        super().__init__(message)
        self.code = code

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the module."""
        return str(self).splitlines()


def call(*arguments: object) -> str:
    """Gives the command's standard output. A run with a wrong result still has its report."""
    done = subprocess.run([PROGRAM, *map(str, arguments)], stdin=subprocess.DEVNULL,
                          capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode not in (0, CHECK_FAILED):
        message = done.stderr.partition("streamscope: ")[2] or done.stderr
        raise Error(message.strip() or "Streamscope was ended by a signal.", done.returncode)
    return done.stdout


def call_aloud(*arguments: object, env: Mapping[str, str]) -> int:
    """Prints the command's output as it comes, which a notebook shows only of Python's own."""
    with subprocess.Popen([PROGRAM, *map(str, arguments)], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace",
                          env={**os.environ, **env}) as child:
        try:
            for line in child.stdout or ():
                if not line.startswith("streamscope: Saved "):
                    print(line, end="", flush=True)
        except KeyboardInterrupt:
            child.terminate()
            raise
    return child.returncode


def main() -> NoReturn:
    """The `streamscope` command."""
    # Python ignores these, and a recorded program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, ["streamscope", *sys.argv[1:]])
