"""Timing a call or a whole process. A speed is always a ratio to a peer in the same run."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Process:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def timed(
    work: Callable[[], T], repeats: int = 3, before: Callable[[], object] | None = None
) -> tuple[float, T]:
    """The best time of a few, and the result. `before` runs ahead of each, untimed."""
    times = []
    for _ in range(repeats):
        if before:
            before()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def run(command: str, *arguments: object, **environment: str) -> Process:
    """Take a command's time and peak memory. A bare name is one of this virtual environment."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [Path(sys.executable).parent / command, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | environment,
    )
    output = child.stdout.read() if child.stdout else ""
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Process(
        seconds=time.perf_counter() - start,
        processor_seconds=usage.ru_utime + usage.ru_stime,
        megabytes=usage.ru_maxrss / 1024,
        output=output,
    )


def best_run(command: str, *arguments: object, **environment: str) -> Process:
    """The fastest of three runs."""
    processes = (run(command, *arguments, **environment) for _ in range(3))
    return min(processes, key=lambda process: process.seconds)


def check_equal(ours: list[float], theirs: list[float], tolerance: float = 1e-6) -> None:
    if any(abs(a - b) > tolerance for a, b in zip(ours, theirs, strict=True)):
        raise RuntimeError(f"The results differ: {ours} against {theirs}")
