"""Keeps Python's search for garbage out of the way."""

import gc
from functools import cache

_NEW_OBJECTS_BETWEEN_SEARCHES = 10_000


@cache
def collect_less() -> None:
    """For a program's start. Its modules are most of what a search would walk, and they never become garbage."""
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_SEARCHES)
