"""Marks most cases of a parametrized test as slow, so that the default test run keeps only a sample."""

import pytest


def slow_after(count, values):
    """Returns the values for `parametrize`, with all but the first `count` marked as slow."""
    values = list(values)
    return [*values[:count], *(pytest.param(value, marks=pytest.mark.slow) for value in values[count:])]
