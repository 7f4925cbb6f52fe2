"""Where one game is saved. It writes over no file but the one that it loaded or wrote itself."""

import re
import shutil
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Self

from game.saves.save_file import previous_of
from game.storage.files import make_folder, replacing, stamp_of
from game.storage.folders import user_folder


class Slot:
    def __init__(self, path: Path, *, loaded: bool = False) -> None:
        self.path = path
        # The file that a previous save came from is kept as it is, damaged or not. So is that previous save.
        self._stamp = stamp_of(path) if loaded and not path.stem.endswith(".previous") else None

    @classmethod
    def new(cls, mode: str) -> Self:
        return cls(user_folder("saves") / f"{mode}-{datetime.now():%Y-%m-%d-%H%M}-{token_hex(3)}.json")

    def write(self, data: bytes) -> Path:
        found = stamp_of(self.path)
        if found is not None and found != self._stamp:
            stem = re.sub(r"(-[0-9a-f]{6})?(\.previous)?$", "", self.path.stem, count=1)
            self.path, found = self.path.with_name(f"{stem}-{token_hex(3)}{self.path.suffix}"), None
        make_folder(self.path.parent)
        with replacing(self.path) as file:
            file.write(data)
            # Only now, so that a full disk costs neither of the two.
            file.flush()
            if found is not None:
                with replacing(previous_of(self.path)) as previous, self.path.open("rb") as current:
                    shutil.copyfileobj(current, previous)
        self._stamp = stamp_of(self.path)
        return self.path
