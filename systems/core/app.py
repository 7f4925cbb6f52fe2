"""What a plugin's `build(app)` is given. It only takes notes: `Game` puts them into an esper world."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from inspect import signature
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import esper

from components import Command, Corner, Edge, HexPos, Open, Stage, Ticks
from components.errors import UserError, suggestion
from components.playtest import Bot
from components.rules import Document, Rules, Table
from components.rules.effects import Effect
from components.rules.schema import MarkKind, Schema, TableSpec, UpgradeStep
from components.saving import saved_names
from components.ui.bindings import Binding, Bindings, parse_keys
from components.ui.looks import Shape
from components.ui.widgets import Panel, Widget
from systems.core.registries import (
    Displays,
    GenerationPass,
    GenerationPasses,
    ModDisplay,
    Page,
    PlayRegistry,
    SavedClasses,
)
from systems.core.schedule import Phase, Schedule, SystemSlot

if TYPE_CHECKING:
    from systems.terrain.land import Land

Plugin = Callable[["App"], None]
T = TypeVar("T")
MOST_ENTRIES = 1000
MAX_TICKS_PER_SECOND = 240
_EMPTY_MODE = "cannot run, so this mode has nothing to play."


class App:
    """`mode` is the game's or a mod's, "sandbox" or "title". `has_window` is False in tests, bot games and replays."""

    def __init__(self, mode: str, *, has_window: bool) -> None:
        self.mode = mode
        self.has_window = has_window
        self.schedule = Schedule()
        self.schema = Schema()
        self.passes, self.bindings, self.displays = GenerationPasses(), Bindings(), Displays()
        self.saved_classes, self.play = SavedClasses(), PlayRegistry()
        self.resources: list[object] = [self.passes, self.bindings, self.displays, self.saved_classes, self.play]
        self.warnings: list[str] = []
        self.removed_plugins: list[str] = []
        # These plugins cannot be removed.
        self.kernel: Container[str] = ()
        self._required: dict[str, set[str]] = {}
        # The first is set once the built-in plugins have been built, and the second while a game's own code is.
        self.building_mods = self.building_game = False
        self._owner = ""
        self._listed: dict[str, list[tuple[list[Any], object]]] = {}

    def add_plugin(self, name: str, build: Plugin) -> None:
        """Run a plugin's `build`, and remember what it adds."""
        outer, self._owner = self._owner, self._own_name(name, self._listed, name)
        self._listed.setdefault(self._owner, [])
        build(self)
        self._owner = outer

    def require_plugins(self, *names: str) -> None:
        """Say that the plugin being built needs these others. It is then removed along with any of them."""
        for name in names:
            self._check_plugin(name)
            if name in self.removed_plugins:
                raise UserError(f'"{self._owner}" needs the plugin "{name}", which has been removed.')
        self._required.setdefault(self._owner, set()).update(names)

    def remove_plugin(self, name: str) -> None:
        """Switch off a plugin's systems, resources, keys, displays and bots, and the plugins that require it.

        Its tables, effects and passes stay, so that the rules still load.
        """
        self._check_plugin(name)
        if name in self.kernel:
            raise UserError(f'"{name}" is part of the kernel. Use app.replace_system to change one of its systems.')
        # A game that removes its mode's plugin by name means to bring its own rules.
        self.warnings = [warning for warning in self.warnings if name != self.mode or _EMPTY_MODE not in warning]
        if name in self.removed_plugins:
            return
        self.removed_plugins.append(name)
        for slot in self.schedule.slots.values():
            if slot.owner == name:
                slot.system = None
        self.bindings.by_name = {key: each for key, each in self.bindings.by_name.items() if each.owner != name}
        for items, gone in self._listed[name]:
            items[:] = [item for item in items if item is not gone]
        for dependent, required in self._required.items():
            if name in required and dependent not in self.removed_plugins:
                self.remove_plugin(dependent)
                if dependent == self.mode:
                    self.warnings.append(f'"{self._owner}" removes "{name}". Without it, "{dependent}" {_EMPTY_MODE}')

    def add_system(
        self,
        system: esper.Processor,
        phase: Phase = "rules",
        *,
        before: str | Sequence[str] = (),
        after: str | Sequence[str] = (),
    ) -> None:
        """Run a system each frame. Its name is its class's."""
        name = _name_of(system)
        if name in self.schedule.slots and self.schedule.slots[name].owner != self._owner:
            name = f"{self._owner}:{name}"
        self.schedule.add(SystemSlot(name, system, phase, _names(before), _names(after), self._owner))

    def replace_system(self, name: str, system: esper.Processor) -> None:
        """Run another system in this one's place, and under its name."""
        slot = self.schedule.named(name, _name_of(system), self._owner)
        slot.system, slot.owner = system, self._owner

    def remove_system(self, name: str) -> None:
        self.schedule.named(name, "remove_system", self._owner).system = None

    def add_resource(self, value: object, saved: bool = True) -> None:
        """Start the game with this value, which `resource(its type)` then finds."""
        if isinstance(value, type):
            raise UserError(f"A resource is an instance, not the class: add_resource({value.__name__}())")
        self._list(self.resources, value)
        if not saved:
            self.saved_classes.unsaved.add(type(value))

    def declare(self, *modules: ModuleType, prefix: str = "") -> None:
        """Let saves hold the classes that these modules define. A mod's own are declared for it."""
        for module in modules:
            for kind in vars(module).values():
                if isinstance(kind, type) and kind.__module__ == module.__name__:
                    names, name = self.saved_classes.names, prefix + saved_names(kind)[0]
                    if kind not in names and name in names.values():
                        raise UserError(f"Two classes are named {name}, and a save could not tell them apart.")
                    names[kind] = name

    def bind_key(
        self,
        name: str,
        keys: str,
        description: str,
        *,
        command: Command | Open | None = None,
        on_tile: Callable[[HexPos], object] | None = None,
        on_edge: Callable[[Edge], object] | None = None,
        on_corner: Callable[[Corner], object] | None = None,
        button: str | None = None,
        anywhere: bool = False,
        always: bool = False,
    ) -> None:
        """Have keys send `command`, or `on_tile(the hovered tile)`. `button` puts it in the toolbar too.

        Of a tile, an edge and a corner, the nearest that has a function is taken. That returns what a Button would do.
        With `anywhere`, they get unknown places too. With `always`, the key works over a modal panel.
        A key that is bound already goes to the later binding, with a warning.
        """
        taken, is_bare = self.bindings.by_name.get(name), not (command or on_tile or on_edge or on_corner)
        if is_bare and self.building_mods and taken and taken.owner != self._owner:
            # Such a binding is only ever asked for by name, and that would mean the other.
            clash = f'A key binding is named "{name}" already ({taken.description}). Give yours another name.'
            if self.building_game:
                raise UserError(clash)
            self.warnings.append(clash)
        name = self._own_name(name, self.bindings.by_name, self._owner)
        if name in self.bindings.by_name:
            raise UserError(f'Two key bindings are named "{name}". Rename one, or use app.unbind_key first.')
        if command is not None and not isinstance(command, Command | Open):
            raise UserError(f"{command!r} is not a command: pass an instance of a subclass of Command.")
        binding = Binding(name, parse_keys(keys), description, command, on_tile, button, self._owner, anywhere, always)
        binding = replace(binding, on_edge=on_edge, on_corner=on_corner)
        for key in binding.keys:
            if loser := self.bindings.for_key(key):
                # A game's players need not hear that it has taken a built-in key.
                if not self.building_game or loser.owner == self._owner:
                    self.warnings.append(f'"{name}" takes the key {key} from "{loser.name}" ({loser.description}).')
                kept = tuple(other for other in loser.keys if other != key)
                self.bindings.by_name[loser.name] = replace(loser, keys=kept)
        self.bindings.by_name[name] = binding

    def bind_panel_key(self, name: str, keys: str, description: str) -> None:
        """Have keys press whichever button of a modal panel has this name as its `key`."""
        self.bindings.by_name[name] = Binding(name, parse_keys(keys), description, owner=self._owner, in_panel=True)

    def unbind_key(self, name: str) -> None:
        if name not in self.bindings.by_name:
            raise UserError(f'No key binding is named "{name}". {suggestion(name, self.bindings.by_name)}')
        del self.bindings.by_name[name]

    def add_table(self, name: str, model: type[Table]) -> None:
        """Declare `[name]`. Read it with `rules().table(model)`."""
        self.schema.add(name, TableSpec((model,)), self.building_mods)

    def add_entries(self, name: str, model: type[Table]) -> None:
        """Declare `[name.ID]`, any number of times. Read them with `rules().entries(model)`."""
        self.schema.add(name, TableSpec((model,), MOST_ENTRIES), self.building_mods)

    def add_keys(self, table: str, model: type[Table]) -> None:
        """Add keys to a table that exists, such as "terrain". Read them with `entry.own(model)`."""
        self.schema.add_keys(table, model, self.building_mods)

    def derive_rules(self, derive: Callable[[Rules], Document]) -> None:
        """Add entries that follow from others: `derive(rules)` returns them as TOML would. A file's own keys win."""
        self.schema.derivations.append(derive)

    def add_upgrade_step(
        self, patterns: str | Sequence[str], advice: str, *, when: Callable[[Rules], object] | None = None
    ) -> None:
        """Tell older mods what to do about a dropped key or entry, such as "monster.*.speed". See UpgradeStep."""
        self.schema.upgrade_steps.append(UpgradeStep(_names(patterns), advice, when))

    def add_pass(
        self,
        name: str,
        run: Callable[["Land"], None],
        reach: int | Callable[[Rules], int] = 0,
        *,
        before: str | None = None,
    ) -> None:
        """Add a generation pass. What it does to a hex may depend on nothing more than `reach` hexes away."""
        name = self._own_name(name, self.passes.by_name, self._owner)
        if name in self.passes.by_name:
            raise UserError(f'Two generation passes are named "{name}".')
        if before is not None and before not in self.passes.by_name:
            raise UserError(f'There is no pass "{before}". {suggestion(before, self.passes.by_name)}')
        passes = list(self.passes.by_name.items())
        place = list(self.passes.by_name).index(before) if before else len(passes)
        passes.insert(place, (name, GenerationPass(run, reach if callable(reach) else lambda _: reach)))
        self.passes.by_name = dict(passes)

    def keep_open(self, hexes: Callable[[], Iterable[HexPos]]) -> None:
        """No `[change]` makes the ground impassable on the hexes that this gives, as none does under a site."""
        self._list(self.play.kept_open, hexes)

    def adjust_cost(self, adjust: Callable[[HexPos, float], float | None]) -> None:
        """Have a say in what entering a hex costs: return the new cost, or None to close it."""
        self._list(self.play.costs, adjust)

    def adjust_stat(self, name: str, adjust: Callable[[int, HexPos, float], float]) -> None:
        """Have a say in a stat, such as "sight": `adjust(entity, pos, value)` returns the new value."""
        self._list(self.play.stats.setdefault(name, []), adjust)

    def add_effect(self, effect: type[Effect]) -> None:
        """Let every `Effects` table of the rules have this one's keys."""
        if not (isinstance(effect, type) and issubclass(effect, Effect)):
            raise UserError(f"{effect!r} is not an effect: pass a subclass of components.actors.Effect.")
        self.schema.add_effect(effect, self.building_mods)

    def add_stage(self, name: str, *, before: str | None = None) -> None:
        """Have each turn's end emit `Stage(name)`: before another stage, or else last. Plugins may share a stage."""
        stages = self.play.stages
        if before is not None and before not in stages:
            raise UserError(f'There is no stage "{before}" here. {suggestion(before, stages)}')
        # A shared stage is listed once for each plugin, so that it stays in its place until the last is removed.
        declared = self.play.declared_stages
        following = name if name in stages else before
        place = declared.index(Stage(following)) if following else len(declared)
        self._list(declared, Stage(name))
        declared.insert(place, declared.pop())

    def set_turn_word(self, word: str) -> None:
        """Have the player read this word for a turn, such as "day"."""
        self.play.turn_word = word

    def set_reaction_time(self, seconds: float) -> None:
        """For so long after a walk or a turn has been shown, input gives no command. 0 suits a key that is tapped."""
        self.play.reaction_time = seconds

    def add_tick(self, per_second: float | Callable[[], float]) -> None:
        """Play in real time: the window sends Tick so often. A function is asked each frame, and 0 pauses."""
        if not (callable(per_second) or 0 < per_second <= MAX_TICKS_PER_SECOND):
            raise UserError(f"Ticks a second must be above 0 and at most {MAX_TICKS_PER_SECOND}, not {per_second}.")
        self._list(self.play.tick_rates, per_second if callable(per_second) else lambda: per_second)
        self.add_resource(Ticks())

    def add_bot(self, name: str, bot: Bot | type) -> None:
        """`bot()` returns its next command. For a bot with a memory, pass a class: each game gets an instance."""
        self._list(self.play.bots, (self._own_name(name, dict(self.play.bots), self._owner), bot))

    def add_tally(self, kind: type[T], count: Callable[[T], Iterable[tuple[str, str]]]) -> None:
        """In `simulate`, count each (table, id) that `count` gives for an event of this kind."""
        self._list(self.play.tallies, (kind, count))

    def add_mark(self, name: str, hint: str, prop: Callable[[], str | None]) -> None:
        """Let maps have numbered marks of this name, and the editor a tool that places them."""
        self.schema.marks[name] = MarkKind(hint, prop)
        # The editor's tools are on the digits, as far as those go.
        if tools := [each for key, each in self.bindings.by_name.items() if key.startswith("tool ")]:
            free = next((digit for digit in "1234567890" if not self.bindings.for_key(digit)), "")
            self.bind_key(tool := f"tool {name}", free, f"Tool: {name}")
            self.bindings.by_name[tool] = replace(self.bindings.by_name[tool], owner=tools[0].owner)

    def add_overlay(self, shapes: Callable[[], Iterable[Shape]]) -> None:
        """Draw these shapes over the map, each frame."""
        self._list(self.displays.overlays, self._guarded("overlay", shapes))

    def add_panel(self, panel: Callable[[], Panel | None]) -> None:
        self._list(self.displays.panels, self._guarded("panel", panel))

    def add_page(self, name: str, page: Callable[[], Panel | None], *, sets_up: str | None = None) -> None:
        """A panel that `Open(name)` shows, and that takes all input until `Back()`. It replaces one of that name."""
        self._list(self.displays.page_list, Page(name, self._guarded("page", page), sets_up))

    def add_tooltip(self, line: Callable[[HexPos], Widget | str | None]) -> None:
        """Add a line about the hovered tile."""
        self._list(self.displays.tooltip, self._guarded("tooltip", line))

    def add_status(self, line: Callable[[], Widget | str | None]) -> None:
        """Add a line to the HUD."""
        self._list(self.displays.status, self._guarded("status line", line))

    def _check_plugin(self, name: str) -> None:
        if name not in self._listed:
            raise UserError(f'There is no plugin "{name}". {suggestion(name, self._listed)}')

    def _own_name(self, name: str, taken: Container[str], mod: str) -> str:
        """The base game may take a name that a mod already uses. The mod's is then "mod:name"."""
        return f"{mod}:{name}" if self.building_mods and name in taken else name

    def _guarded(self, kind: str, describe: Callable[..., Any]) -> Callable[..., Any]:
        if self.building_mods:
            self.displays.of_mods.append(describe := ModDisplay(self._owner, kind, describe))
        return describe

    def _list(self, items: list[Any], item: object) -> None:
        items.append(item)
        self._listed.setdefault(self._owner, []).append((items, item))


def _name_of(system: esper.Processor) -> str:
    if not isinstance(system, esper.Processor):
        raise UserError(f"{system!r} is not a system: pass an instance of an esper.Processor subclass.")
    name = type(system).__name__
    if type(system).process is esper.Processor.process or not signature(system.process).parameters:
        raise UserError(f"{name} needs the method process(self, dt).")
    return name


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    several = [names] if isinstance(names, str | type) else names
    return tuple(getattr(name, "__name__", name) for name in several)
