"""Both sides of a ratio are measured in turns, so that a busy machine slows them alike."""

import gc
import os
import tracemalloc
from contextlib import closing, contextmanager
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from tests.support.screen import Screen


class Figure(NamedTuple):
    """One row of the table. `max_ratio` is the target for `ours` divided by `other`, or None if there is no target."""

    work: str
    ours: float
    other: float
    max_ratio: float | None
    unit: str = "ms"

    def __str__(self):
        ratio = self.ours / self.other
        verdict = ""
        if self.max_ratio is not None:
            result = "holds" if ratio <= self.max_ratio else "MISSED"
            verdict = f"at most {self.max_ratio:g}: {result}"
        return (
            f"| {self.work} | {self.ours:,.4g} {self.unit} | {self.other:,.4g} {self.unit} | {ratio:.3g} | {verdict} |"
        )


def milliseconds(work):
    start = perf_counter()
    work()
    return 1000 * (perf_counter() - start)


def in_turns(*sides, rounds, calls_per_round=1, average=median):
    """Calls the functions in turns, and returns the average time of one call to each, in milliseconds."""
    times = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, times, strict=True):
            taken += [milliseconds(side) for _ in range(calls_per_round)]
    return [average(taken) for taken in times]


@contextmanager
def own_screen_and_home():
    """Gives the game a temporary home folder, and a virtual screen unless there is a real display."""
    with TemporaryDirectory() as home:
        os.environ["HEXFARER_HOME"] = home
        if "DISPLAY" in os.environ:
            yield
        else:
            with closing(Screen()) as screen:
                os.environ["DISPLAY"] = screen.display
                yield


def traced(work):
    """Calls `work`, and returns the bytes that it left allocated and the most that it had allocated at once."""
    gc.collect()
    tracemalloc.start()
    kept = work()
    sizes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del kept
    return sizes
