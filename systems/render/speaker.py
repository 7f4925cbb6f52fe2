"""Plays sounds. pyglet and soundfile are imported only when the first sound is loaded."""

import sys
from contextlib import suppress
from io import BytesIO
from typing import Any

import esper

from components import Sound
from components.errors import UserError, suggestion
from components.ui.settings import Settings
from components.ui.view_state import Notices
from systems import cached, inbox, resource
from systems.view.media import Sounds
from systems.view.presentation import tell
from systems.view.viewer import is_for_viewer


class SoundSystem(esper.Processor):
    """Plays the sounds of `Sound` events and those queued in `Notices`. A sound plays at most once in a frame."""

    def process(self, dt: float) -> None:
        notices = resource(Notices)
        names = notices.sounds + [sound.name for sound in inbox(Sound) if is_for_viewer(sound)]
        notices.sounds = []
        volume = resource(Settings).volume
        if not volume:
            return
        for name in dict.fromkeys(names):
            source = _try_load_sound(name, volume)
            if source:
                _play(source)


def _play(source: Any) -> None:
    """Plays a sound, or does nothing while there is no sound device."""
    # Each of pyglet's drivers fails in its own way when its device has been unplugged.
    with suppress(Exception):
        if sys.platform == "win32":
            _switch_off_positional_sound()
        source.play()


def _switch_off_positional_sound() -> None:
    """Keeps pyglet's XAudio2 driver from tracking positions, for which it uses freed memory once a device has gone."""
    from pyglet.media.drivers.xaudio2.interface import XAudio2Driver

    XAudio2Driver.allow_3d = False


@cached(Sounds)
def _try_load_sound(name: str, volume: float) -> Any:
    """Returns a playable sound, or tells the player why it cannot be loaded and returns None.

    The None is cached too, so the player is told only once.
    """
    try:
        return _load_sound(name, gain=volume**2)
    except UserError as error:
        tell(str(error))
        return None


def _load_sound(name: str, gain: float) -> Any:
    """Reads the sound file `name`, multiplies its samples by `gain`, and returns it as a pyglet source."""
    import soundfile
    from pyglet import media

    files = resource(Sounds).by_name
    if name not in files:
        raise UserError(f'No folder "sounds" has a file named "{name}". {suggestion(name, files)}')
    # Plain WAV is the only format that pyglet can read on every system, so the sound is converted to it.
    samples, rate = files[name].samples()
    wav = BytesIO()
    soundfile.write(wav, (samples * gain).clip(-1, 1), rate, "PCM_16", format="WAV")
    wav.seek(0)
    return media.load("sound.wav", wav, streaming=False)
