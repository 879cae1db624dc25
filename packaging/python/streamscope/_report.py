"""The JSON report as objects. Every field is an attribute, and the main ones are declared."""

from __future__ import annotations

from typing import Any


class Fields:
    def __init__(self, json: dict[str, Any]) -> None:
        for key, value in json.items():
            setattr(self, key, _converted(key, value))

    def __getattr__(self, key: str) -> Any:
        raise AttributeError(f"There is no field '{key}'. There are: {', '.join(vars(self))}.")

    def plain(self) -> dict[str, Any]:
        """The fields that hold one value each."""
        return {key: value for key, value in vars(self).items()
                if not isinstance(value, (list, dict, Fields))}

    def __repr__(self) -> str:
        plain = (f"{key}={value!r}" for key, value in self.plain().items())
        return f"{type(self).__name__}({', '.join(plain)})"


class Device(Fields):
    name: str
    index: int
    kernels: int
    h2d_copies: int
    d2h_copies: int
    streams: int
    span_ns: int
    kernel_busy_ns: int
    copy_busy_ns: int
    copy_kernel_overlap_ns: int


class Finding(Fields):
    cause: str
    kind: str
    title: str
    summary: str
    fix: str
    lost_ns: int
    estimated_span_ns: int | None
    caveats: list[str]


class Phase(Fields):
    number: int
    kind: str
    name: str
    main: bool
    start_ns: int
    span_ns: int
    steps: int
    verdict: str
    devices: list[Device]
    findings: list[Finding]


def _converted(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_converted(key, item) for item in value]
    # The keys of a run's parameters have hyphens.
    if not isinstance(value, dict) or key == "parameters":
        return value
    return {"devices": Device, "findings": Finding, "phases": Phase}.get(key, Fields)(value)
