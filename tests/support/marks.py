"""Keeps a sample of a long parametrized test in the quick run."""

import pytest


def slow_after(count, cases):
    """Returns the cases of a parametrized test, with all but the first `count` marked as slow."""
    cases = list(cases)
    # A subclass of tuple, such as HexPos, is one argument and not several.
    rest = [case if type(case) is tuple else (case,) for case in cases[count:]]
    return cases[:count] + [pytest.param(*case, marks=pytest.mark.slow) for case in rest]
