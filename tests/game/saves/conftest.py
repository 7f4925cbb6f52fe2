"""The fixtures that the tests of saves share."""

from pathlib import Path

import pytest

from tests.support.mod_loading import mod_options
from tests.support.saves import released_bytes


@pytest.fixture
def assert_replays(hexfarer):
    """Checks that `hexfarer replay` reaches the state in a save, and returns what the command printed."""

    def replay(save, mods=()):
        result = hexfarer("replay", save, *mod_options(mods))
        assert result.code == 0, result.err
        return result.out

    return replay


@pytest.fixture
def released_save(mod):
    """Copies a release's save, such as "0.2.0/road", into the test's folder, and returns the copy's path."""

    def unpack(name):
        return mod(released_bytes(name), f"{Path(name).name}.json")

    return unpack
