"""Marks the tests that cannot run on every system."""

import sys

import pytest

NOT_ON_WINDOWS = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell, link or file name")
