"""Times rivals side by side, in turns, so that a busy machine slows each alike."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Timing:
    cpu: float
    """Seconds on all threads, and in child processes that have ended."""
    wall: float
    answer: Any


def side_by_side(rivals: dict[str, Callable[[], Any]], repeats: int = 3) -> dict[str, Timing]:
    """The fastest run of each."""
    rounds = [{name: _timed(work) for name, work in rivals.items()} for _ in range(repeats)]
    return {name: min((each[name] for each in rounds), key=lambda run: run.cpu) for name in rivals}


def report(title: str, timings: dict[str, Timing]) -> None:
    """Prints each time, and its ratio to the first."""
    first = next(iter(timings.values()))
    print(title)
    for name, timing in timings.items():
        print(
            f"  {name:<34} {timing.cpu:9.4f} s CPU ({timing.cpu / first.cpu:7.1f}×)"
            f" {timing.wall:9.4f} s wall ({timing.wall / first.wall:7.1f}×)"
        )


def _timed(work: Callable[[], Any]) -> Timing:
    cpu, wall = _cpu(), time.perf_counter()
    answer = work()
    return Timing(_cpu() - cpu, time.perf_counter() - wall, answer)


def _cpu() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
