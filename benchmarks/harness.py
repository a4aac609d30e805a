"""Timing one piece of work in several libraries, each in a fresh process of its own.

A suite is a module with a list `ROWS`. Run suites with `python -m benchmarks [SUITE …]`.
"""

import multiprocessing
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

Work = Callable[[], Any]
"""The part that is timed. It returns a small answer, by which the libraries are compared."""

Setup = Callable[[], Work]
"""Imports a library and prepares its inputs, untimed. A module-level function, or its partial."""

_TURNS = 5
_TURN_SECONDS = 0.3
_REST_SECONDS = 0.2  # for the last library's idle threads to stop spinning
_LONG_SECONDS = 5
_PROCESSES = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN


def close(rtol: float = 1e-5) -> Callable[[Any, Any], bool]:
    """Two answers agree if they differ by at most `rtol` of the largest entry."""
    return lambda ours, theirs: bool(
        np.abs(np.subtract(ours, theirs)).max() <= rtol * np.abs(theirs).max()
    )


@dataclass(frozen=True)
class Row:
    """One piece of work. `target` is the speed-up over the fastest peer that we aim for.

    A row without peers only records gplib's time and memory. `agree(ours, theirs)` must hold for
    each peer. `remark(answers)` may put into words what the libraries' answers were.
    """

    title: str
    gplib: Setup
    peers: Mapping[str, Setup] = field(default_factory=dict)
    target: float | None = None
    agree: Callable[[Any, Any], bool] = field(default_factory=close)
    remark: Callable[[Mapping[str, Any]], str] | None = None


@dataclass(frozen=True)
class Measurement:
    """The median time, the peak resident memory of the whole process, and the answer."""

    seconds: float
    megabytes: float
    answer: Any


def measure(setups: Sequence[Setup]) -> list[Measurement]:
    """Each runs in its own process. They take turns, so that all meet the same disturbances."""
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        pools = [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in setups]
        turns: list[list[Measurement]] = [[] for _ in setups]
        for _ in range(_TURNS):
            for index, (pool, taken) in enumerate(zip(pools, turns, strict=True)):
                if not taken or taken[0].seconds < _LONG_SECONDS:
                    setup = None if taken else setups[index]
                    taken.append(pool.submit(_take_turn, setup).result())
    return [replace(t[-1], seconds=statistics.median(m.seconds for m in t)) for t in turns]


_work: list[Work] = []


def _take_turn(setup: Setup | None) -> Measurement:
    warnings.simplefilter("ignore")
    _work.extend([setup()] if setup else [])
    time.sleep(_REST_SECONDS)
    times: list[float] = []
    while sum(times) < _TURN_SECONDS or (len(times) == 1 and times[0] < _LONG_SECONDS):
        start = time.perf_counter()
        answer = _work[0]()
        times.append(time.perf_counter() - start)
    peak = max(resource.getrusage(who).ru_maxrss for who in _PROCESSES)
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    # The first call warms caches, and counts only if it was too long to repeat.
    return Measurement(statistics.median(times[1:] or times), megabytes, answer)
