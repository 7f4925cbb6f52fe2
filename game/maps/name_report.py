"""Keeps track of the names that a picture of a map cannot show, so that the export can say which they are."""

from dataclasses import dataclass, field

from components import HexPos
from components.errors import list_first, quoted
from systems.view.fonts import without_missing_letters

_MAX_NAMES_LISTED = 8


@dataclass
class NameReport:
    """The names that a picture leaves out, wholly or in part."""

    no_room_advice: str = ""
    """A sentence that says how to make room for more names."""
    _without_room: list[str] = field(default_factory=list)
    _without_letters: list[str] = field(default_factory=list)

    def drawable(self, name: str, font: str, pos: HexPos | None = None) -> str:
        """Returns the part of a name that the font can draw, and records the name if any letter is missing."""
        drawable = without_missing_letters(name, font)
        if drawable != name:
            self._without_letters.append(_describe(name, pos))
        return drawable.strip()

    def leave_out(self, name: str, pos: HexPos) -> None:
        """Records that there is no room for the name of the site on `pos`."""
        self._without_room.append(_describe(name, pos))

    @property
    def notes(self) -> list[str]:
        """Warnings for the user. There are none if every name is drawn."""
        notes = []
        if self._without_room:
            count = len(self._without_room)
            names = list_first(self._without_room, _MAX_NAMES_LISTED)
            notes.append(f"There is no room for {count:,} of the names: {names}. {self.no_room_advice}".strip())
        if self._without_letters:
            notes.append(
                f"Letters that the font lacks are left out of {list_first(self._without_letters, _MAX_NAMES_LISTED)}."
            )
        return notes


def _describe(name: str, pos: HexPos | None) -> str:
    # The hex identifies a site even in a window or a terminal that cannot show the name either.
    return quoted(name) if pos is None else f"{quoted(name)} at {pos.q},{pos.r}"
