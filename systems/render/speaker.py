"""Plays the sounds that play and the view have asked for."""

from io import BytesIO
from typing import Any

import esper

from components import Sound
from components.errors import UserError, suggestion
from components.ui.settings import Settings
from components.ui.view_state import Notices
from systems import cached, inbox, resource
from systems.view.media import Sounds
from systems.view.notifications import tell


class SoundSystem(esper.Processor):
    """Reads Sound events, the Notices' sounds, and the volume."""

    def process(self, dt: float) -> None:
        board, volume = resource(Notices), resource(Settings).volume
        names, board.sounds = [*board.sounds, *(sound.name for sound in inbox(Sound))], []
        for name in dict.fromkeys(names) if volume else ():
            source = _source(name, volume)
            if source:
                source.play()


@cached(Sounds)
def _source(name: str, volume: float) -> Any:
    """A sound that cannot be played gives None, so that the player is told only once."""
    try:
        return _load(name, volume**2)
    except UserError as error:
        tell(str(error))
        return None


def _load(name: str, gain: float) -> Any:
    import soundfile
    from pyglet import media

    files = resource(Sounds).by_name
    if name not in files:
        raise UserError(f'No folder "sounds" has a file named "{name}". {suggestion(name, files)}')
    # Of all these formats, pyglet reads only plain WAV on every system.
    samples, rate = files[name].samples()
    soundfile.write(wav := BytesIO(), (samples * gain).clip(-1, 1), rate, "PCM_16", format="WAV")
    wav.seek(0)
    return media.load("sound.wav", wav, streaming=False)
