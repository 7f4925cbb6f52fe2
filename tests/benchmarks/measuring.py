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
    """`most` is the target for ours ÷ the other, if there is one."""

    work: str
    ours: float
    other: float
    most: float | None
    unit: str = "ms"

    def __str__(self):
        ratio = self.ours / self.other
        verdict = "" if self.most is None else f"at most {self.most:g}: {'holds' if ratio <= self.most else 'MISSED'}"
        return (
            f"| {self.work} | {self.ours:,.4g} {self.unit} | {self.other:,.4g} {self.unit} | {ratio:.3g} | {verdict} |"
        )


def milliseconds(work):
    start = perf_counter()
    work()
    return 1000 * (perf_counter() - start)


def in_turns(*sides, rounds, each=1, average=median):
    """The time of each side, in milliseconds."""
    times = [[] for _ in sides]
    for _ in range(rounds):
        for side, taken in zip(sides, times, strict=True):
            taken += [milliseconds(side) for _ in range(each)]
    return [average(taken) for taken in times]


@contextmanager
def own_screen_and_home():
    """A real display is used if there is one."""
    with TemporaryDirectory() as home:
        os.environ["HEXFARER_HOME"] = home
        if "DISPLAY" in os.environ:
            yield
        else:
            with closing(Screen()) as screen:
                os.environ["DISPLAY"] = screen.display
                yield


def traced(work):
    """The bytes that some work keeps, and the most that it holds at once."""
    gc.collect()
    tracemalloc.start()
    kept = work()
    sizes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del kept
    return sizes
