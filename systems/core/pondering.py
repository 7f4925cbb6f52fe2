"""A bot or a forecast asks the same things of one position many times over. Here they are worked out once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
# The last is in use. There is none while the game can change.
_memories: list[dict[object, Any]] = []
_UNASKED = object()


@contextmanager
def pondering(only_if_already: bool = False) -> Iterator[None]:
    """Nothing in the game may change meanwhile. Each one starts with a fresh memory."""
    before = len(_memories)
    _memories.extend([{}] if before or not only_if_already else [])
    try:
        yield
    finally:
        del _memories[before:]


def pondered(answer: Callable[P, T]) -> Callable[P, T]:
    """While pondering, each answer is remembered, so no caller may change one."""

    @wraps(answer)
    def remembered(*args: P.args, **named: P.kwargs) -> T:
        if not _memories:
            return answer(*args, **named)
        memory, key = _memories[-1], (answer, args, *named.items())
        found: T = memory.get(key, _UNASKED)
        if found is _UNASKED:
            found = memory[key] = answer(*args, **named)
        return found

    return remembered
