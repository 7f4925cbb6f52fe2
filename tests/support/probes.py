"""Looks into a running game, in the few ways that tests need and the public names do not offer."""

import esper

from game.saves.packing import pack
from game.saves.save_file import serialize_save
from systems import inbox, resource
from systems.core.messages import MessageQueue
from systems.core.schedule import Schedule


class MessageCollector(esper.Processor):
    """A system that keeps every command and event of some classes."""

    def __init__(self, kinds):
        self.kinds = kinds
        self.messages = []

    def process(self, dt):
        self.messages += inbox(*self.kinds)


def collect_messages(game, kinds):
    """Adds a system to a game that has already started, and returns the list to which that system appends."""
    collector = MessageCollector(kinds)
    game.loaded_mods.app.add_system(collector)
    game.reschedule(view=False)
    return collector.messages


def recent_messages(kind):
    """Returns the latest commands or events of one class, oldest first. The inspector lists the same messages."""
    return [message for message in resource(MessageQueue).recent if isinstance(message, kind)]


def event_checksum():
    """Returns the checksum of the events that followed the last command. A replay compares these checksums."""
    return resource(MessageQueue).checksums[-1]


def saved_state(game):
    """Returns the bytes that a save would hold for the game's state, without the log of commands."""
    return pack(game.snapshot().state)


def save_at_next_chance(game, path):
    """Saves as an autosave does: in the first frame that allows it, even in the middle of a walk or a night."""
    while not game.can_snapshot:
        game.step()
    path.write_bytes(serialize_save(game.snapshot()))
    return path


def stop_view(desk):
    """Switches off a desk's input and view systems, so that a long series of commands runs quickly."""
    desk.game.reschedule(view=False)


def shuffle_systems(monkeypatch, rng):
    """Makes every new game run its systems in a random order that still obeys each `before` and `after`."""
    in_order = Schedule._sorted
    monkeypatch.setattr(Schedule, "_sorted", lambda self, slots: in_order(self, rng.sample(slots, len(slots))))


def folders_of_running_code(game):
    """Returns the names of the folders in systems/ from which a game has any system, panel, overlay or page."""
    app = game.loaded_mods.app
    displays = app.displays
    systems = [slot.system for slot in app.schedule.slots.values() if slot.system]
    code = [*systems, *displays.panels, *displays.overlays, *displays.tooltip, *displays.pages.values()]
    modules = [item.__module__.split(".") for item in code]
    return {parts[1] for parts in modules if parts[0] == "systems"}


def removed_plugins(game):
    return set(game.loaded_mods.app.removed_plugins)


def plugin_warnings(game):
    """Returns the warnings that arose while the game's plugins and mods were built."""
    return game.loaded_mods.app.warnings
