"""The part of saving that can wait until the frame is over, and is done in another thread."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from components import HexPos

T = TypeVar("T")

_WORK_SECONDS = 0.0003
_CHUNK = 1000
_thread = threading.local()


class Later:
    """Stands in a snapshot for what `work` will return. That may read only what play can no longer change."""

    def __init__(self, work: Callable[[], Any]) -> None:
        self._work = work

    @classmethod
    def of(cls, value: Any) -> "Later":
        return cls(lambda: value)

    @cached_property
    def value(self) -> Any:
        return self._work()


def give_way() -> None:
    """Each of a frame's many OpenGL calls lets go of the interpreter, and a busy thread would keep it for 5 ms."""
    if time.perf_counter() > getattr(_thread, "until", 0) and threading.current_thread() is not threading.main_thread():
        time.sleep(_WORK_SECONDS)
        _thread.until = time.perf_counter() + _WORK_SECONDS


def noted(items: Collection[T]) -> Sequence[T]:
    """A copy that the garbage collector, unlike a list, will not walk during a frame."""
    return cast(Sequence[T], np.fromiter(items, object, len(items)))


def in_chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), _CHUNK):
        give_way()
        yield items[start : start + _CHUNK]


def number_array(numbers: Sequence[int]) -> NDArray[np.int64]:
    return np.concatenate([np.empty(0, np.int64), *(np.array(chunk, np.int64) for chunk in in_chunks(numbers))])


def hex_array(hexes: Sequence[HexPos]) -> NDArray[np.int64]:
    chunks = (np.fromiter(chain.from_iterable(chunk), np.int64) for chunk in in_chunks(hexes))
    return np.concatenate([np.empty(0, np.int64), *chunks]).reshape(-1, 2)
