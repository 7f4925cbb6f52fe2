"""Where one game is saved. It writes over no file but the one that it loaded or wrote itself."""

import re
import shutil
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Self

from game.saves.save_file import previous_of
from game.storage.files import atomic_write, file_stamp, make_folder, user_folder


class Slot:
    def __init__(self, path: Path) -> None:
        self.path = path
        # The file that holds the game as it was last opened or saved, and the stamp that it had then.
        self._last_copy: tuple[Path, object] | None = None

    @classmethod
    def new(cls, mode: str) -> Self:
        return cls(user_folder("saves") / f"{mode}-{datetime.now():%Y-%m-%d-%H%M}-{token_hex(3)}.json")

    def note_copy(self, path: Path) -> None:
        """Remembers that this file holds the game as it is now."""
        self._last_copy = (path, file_stamp(path))

    @property
    def copy_is_lost(self) -> bool:
        """Whether something else has deleted or replaced the file that held the game."""
        if self._last_copy is None:
            return False
        path, stamp = self._last_copy
        return file_stamp(path) != stamp

    def write(self, data: bytes) -> Path:
        found = file_stamp(self.path)
        # A previous save is the way back from a damaged one, so play never goes on in that file.
        is_own = self._last_copy == (self.path, found) and not self.path.stem.endswith(".previous")
        if found is not None and not is_own:
            stem = re.sub(r"(-[0-9a-f]{6})?(\.previous)?$", "", self.path.stem, count=1)
            self.path, found = self.path.with_name(f"{stem}-{token_hex(3)}{self.path.suffix}"), None
        make_folder(self.path.parent)
        with atomic_write(self.path) as file:
            file.write(data)
            # Only now, so that a full disk costs neither of the two.
            file.flush()
            if found is not None:
                with atomic_write(previous_of(self.path)) as previous, self.path.open("rb") as current:
                    shutil.copyfileobj(current, previous)
        self.note_copy(self.path)
        return self.path
