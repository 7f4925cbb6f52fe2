"""Writes the editor's poster while the game goes on."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from components.errors import UserError
from components.messages import LayTiles
from components.resources import Seed
from components.rules import Rules
from components.ui.settings import Settings
from components.ui.view_state import Notices
from game.terminal import warn
from systems import resource, rules
from systems.generation.bulk_tiles import tiles_as_drawn_map
from systems.view.media import Pictures
from systems.view.notifications import tell


class PosterExport:
    """Of the current game's tiles, as they are now. Its thread only waits, and touches no esper world."""

    def __init__(self, path: Path) -> None:
        self._path, self._done, self._stopping, self._line = path, 0.0, False, ""
        self._orientation, self._pictures = resource(Settings).orientation, resource(Pictures)
        self._thread = ThreadPoolExecutor(1)
        self._result = self._thread.submit(self._write, tiles_as_drawn_map(), rules(), resource(Seed).text)
        self._thread.shutdown(wait=False)

    def report(self) -> bool:
        """Tells the player how far it is, and returns whether it has ended. If it failed, this raises."""
        passing, line = resource(Notices).passing, f"Painting the poster: {self._done:.0%}"
        if self._result.done():
            passing.pop(self._line, None)
            tell(" ".join([f"Exported as {self._path}", *self._result.result()]))
            return True
        if line != self._line or line not in passing:
            passing.pop(self._line, None)
            tell(line)
            self._line = line
        return False

    def stop(self) -> None:
        """An unfinished poster leaves no file."""
        self._stopping = True
        if error := self._result.exception():
            warn(str(error))

    def _write(self, tiles: LayTiles, rules: Rules, seed: str) -> list[str]:
        from game.maps.map_array import array_of_drawn_map
        from game.maps.poster_file import write_poster

        land = array_of_drawn_map(tiles, rules, seed, f"Seed {seed[:40]}")
        return write_poster(land, self._path, self._orientation, None, self._pictures, self._progress).notes

    def _progress(self, steps: Sequence[Any], title: str) -> Iterator[Any]:
        for done, step in enumerate(steps):
            if self._stopping:
                raise UserError("The poster was not finished, since the game was closed.")
            self._done = done / len(steps)
            yield step
