"""The window stops drawing frames while nothing changes."""

import pytest

from components import HexPos
from components.expedition import WalkTo
from systems import tell
from systems.expedition import here
from tests.support.application import EXPEDITION, SANDBOX, save_captions
from tests.support.screen import eventually
from tests.support.stage import Stage


def test_a_still_screen_lets_the_window_rest_and_input_wakes_it(window):
    stage = Stage(window, first=EXPEDITION)
    stage.play(WalkTo(here() + HexPos(2, 0)))
    assert stage.host.is_awake
    for _ in range(3):
        stage.rest()
    assert not stage.host.is_awake
    with stage.without_waiting():
        stage.move_pointer(500, 300)
    stage.do(dt=0.01)
    assert stage.host.is_awake


@pytest.mark.slow
def test_a_resting_window_needs_frames_only_until_it_has_saved_and_its_notices_have_gone(window):
    stage = Stage(window, first=SANDBOX)
    assert not stage.host.needs_idle_frames
    stage.press("G")
    assert stage.host.needs_idle_frames or save_captions()
    eventually(lambda: not stage.host.needs_idle_frames, "the save", meanwhile=stage.do)
    assert save_captions()

    tell("Something")
    assert stage.host.needs_idle_frames
    stage.do(dt=10)
    assert not stage.host.needs_idle_frames

    # A mod's code may have timers of its own.
    assert Stage(window, mods=["wildfire"], first=SANDBOX).host.needs_idle_frames
