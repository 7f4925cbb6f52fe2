"""Looks inside saves, edits the saves of old releases, and lowers the limits on a save's size."""

import gzip
import json
from base64 import b64decode, b64encode
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from components import HexPos
from components.messages import ReloadRules
from game import Game
from game.saves import command_log, packing, save_file
from game.saves.migrations import from_version_1, from_version_2
from game.saves.save_file import list_saves, read_save
from systems import resource, rules
from systems.core.messages import MessageQueue

SAVES = Path(__file__).parents[1] / "game/saves"


def save_bytes(game):
    """Returns the bytes that a save would have now. Unlike `Game.save`, this finishes no command and writes no file."""
    return save_file.serialize_save(game.snapshot())


def save_in_mid_command(game, path):
    """Runs frames until a command of several steps is under way, and saves the game there, as an autosave may."""
    while not (resource(MessageQueue).beats and game.can_snapshot):
        game.step()
    path.write_bytes(save_bytes(game))
    return path


def log_length(game):
    """Returns the number of entries in the log of commands that the game would save."""
    return len(game.snapshot().log.commands)


def mods_stored_by(game):
    """Returns the ids of the mods whose rules the game would save, with "base" first."""
    return [mod.id for mod in game.loaded_mods.stored]


def reloading_rules(**tables):
    """Returns the command that reloads the active game's rules, with these tables in place of its own."""
    return ReloadRules(rules().document | tables)


def saves_page_rows():
    """Returns the caption of each save on the Saves page, and whether its game has ended."""
    return [(save.caption, save.finished) for save in list_saves()]


def limit_written_saves(monkeypatch, byte_count):
    monkeypatch.setattr(packing, "MAX_SAVE_BYTES", byte_count)


def limit_opened_saves(monkeypatch, byte_count):
    monkeypatch.setattr(save_file, "MAX_SAVE_BYTES", byte_count)


def limit_command_log(monkeypatch, value_count):
    monkeypatch.setattr(command_log, "MAX_LOG_VALUES", value_count)


def released_bytes(name):
    """Returns a save that a release made. `name` is the release and the save, such as "0.2.0/road"."""
    return gzip.decompress((SAVES / f"release-{name}.json.gz").read_bytes())


@contextmanager
def editing_version_1(path):
    """Yields the game in a save of version 1 as plain data, and then writes it back with a correct checksum."""
    save = json.loads(path.read_text())
    yield save["game"]
    save["checksum"] = crc32(json.dumps(save["game"], separators=(",", ":")).encode())
    path.write_text(json.dumps(save))


class OldSave:
    """A copy of a release's save as plain data in format 2, which a test may edit to make a rare case."""

    def __init__(self, name):
        contents = json.loads(released_bytes(name))
        if contents["version"] == 2:
            self.data = packing.unpack(b64decode(contents["game"]))
        else:
            self.data = from_version_1.read(contents)
            from_version_1.upgrade(self.data)
        self.state = self.data["state"]

    def components(self, saved_name):
        """Returns the fields of every component of one kind, by the entity that has it."""
        return from_version_2.fields_by_entity(self.data, saved_name)

    def positions(self):
        """Returns the hex of every entity that has one."""
        return {entity: HexPos(*pos) for entity, pos in from_version_2.hexes_by_entity(self.data).items()}

    def terrains(self):
        """Returns the id of the terrain on each hex."""
        tiles = self.state["tiles"]
        positions = self.positions()
        rows = zip(tiles["entity"], tiles["terrain"], strict=True)
        return {positions[tile]: tiles["terrains"][index] for tile, index in rows}

    def copies_of_table(self, name):
        """Returns a table of the merged rules, and the same table in the save's copy of the base game's files."""
        base_files = self.data["mods"][0]["sheets"]
        in_base_game = next(file[name] for file in base_files if name in file)
        return [self.state["rules"][name], in_base_game]

    def add_component(self, entity, saved_name, **fields):
        self.state["components"].append([{"type": saved_name, "fields": fields}, [entity]])

    def remove_entity(self, entity):
        from_version_2.remove_entity(self.data, entity)

    def write(self, folder):
        """Writes the save into a folder, and returns its path."""
        contents = {"format": "hexfarer-save", "version": 2, "game": b64encode(packing.pack(self.data)).decode()}
        path = folder / "edited.json"
        path.write_text(json.dumps(contents))
        return path


def save_without_its_map_command(game):
    """Saves an expedition on a drawn map as old releases did, without the command that laid the map."""
    with Game(1) as generated:
        game._packed_setup = generated._packed_setup
    return game.save()


def logged_values(path):
    """Returns a save's log of commands as it is stored. A number there stands for that many ticks."""
    return read_save(path).log.commands
