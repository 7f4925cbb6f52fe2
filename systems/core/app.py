"""The `App`, through which plugins register their systems, keys, rules and displays."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from inspect import signature
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

import esper

from components import Command, Corner, Edge, HexPos, Open, Stage, Ticks, Undo
from components.errors import UserError, suggestion
from components.playtest import Bot
from components.rules import Document, Rules, Table
from components.rules.schema import MarkKind, Schema, TableSpec, UpgradeStep
from components.rules.values import Effect
from components.saving import saved_names
from components.ui.input import Binding, Bindings, parse_keys
from components.ui.looks import Shape
from components.ui.widgets import Panel, Widget
from systems.core import undo_plugin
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
MAX_TICKS_PER_SECOND = 240
_MAX_TABLE_ENTRIES = 1000
_EMPTY_MODE_WARNING = "cannot run, so this mode has nothing to play."
# The command of the key binding that `add_undo` makes. That binding gives up its name and keys without a warning.
_OFFERED_UNDO = Undo()


class App:
    """The object that a plugin's `build(app)` function gets, to register its systems, keys, rules and displays.

        def build(app: App) -> None:
            app.add_keys("terrain", Fuel)
            app.add_system(FireSystem())
            app.bind_key("light", "F", "Light a fire", on_tile=Light)

    `build` runs for every game that begins, before that game's world exists. The `App` only records what it is given,
    so create your first entities in a system, on the command `Start`.

    A mod may use a name that the base game has too. The mod's system, key binding, generation pass or bot is then known
    as `"mod:name"`. A mod's table, rules key or effect may also have the same name as a built-in one. Always read your
    own keys with `entry.own(Model)`, because after such a clash `entry.key` gives the built-in key.
    """

    mode: str
    """The id of the mode that is beginning: `"sandbox"` for the editor, or a mode of the game or of a mod.

    A game's own `build` also runs for the title screen, with the mode `"title"`. Every mode reads the same rules files,
    so declare your tables in every mode, before any `if app.mode` check. Check the mode before you name a system that
    only one mode has. The mode `world` is built as the editor, and takes only its generation passes from a run.
    """
    has_window: bool
    """False in tests, bot games and replays. Check it before you name a system that exists only with a window."""

    def __init__(self, mode: str, *, has_window: bool) -> None:
        self.mode = mode
        self.has_window = has_window

        # The engine builds the game from the attributes below. Plugins use the methods instead.
        self.schedule = Schedule()
        self.schema = Schema()
        self.passes = GenerationPasses()
        self.bindings = Bindings()
        self.displays = Displays()
        self.saved_classes = SavedClasses()
        self.play = PlayRegistry()
        self.resources: list[object] = [self.passes, self.bindings, self.displays, self.saved_classes, self.play]
        self.warnings: list[str] = []
        self.removed_plugins: list[str] = []

        # The mod loader sets `kernel`, `building_mods` and `building_game`. `kernel` holds the names of the essential
        # plugins, which cannot be removed.
        self.kernel: Container[str] = ()
        # This becomes True once all built-in plugins have been built.
        self.building_mods = False
        # This is True while the `build` of a standalone game made with the engine is running, as opposed to a mod's.
        self.building_game = False

        self._current_plugin = ""
        self._requirements: dict[str, set[str]] = {}
        # For each plugin, every item that it has registered, paired with the list that holds the item. `remove_plugin`
        # uses these pairs to take the items out again.
        self._additions: dict[str, list[tuple[list[Any], object]]] = {}

    # Plugins

    def add_plugin(self, name: str, build: Plugin) -> None:
        """Runs `build(app)` at once as a plugin named `name`, so that others can remove it with `remove_plugin`.

        A mod is a plugin already. Use this for an optional part of a mod or of a game.
        """
        outer_plugin = self._current_plugin
        self._current_plugin = self._qualify_if_taken(name, self._additions, name)
        self._additions.setdefault(self._current_plugin, [])
        build(self)
        self._current_plugin = outer_plugin

    def require_plugins(self, *names: str) -> None:
        """Declares that the plugin being built needs the named plugins, as in `app.require_plugins("land")`.

        If one of them is removed later, the plugin being built is removed with it. If one has been removed already,
        this raises a `UserError`.
        """
        for name in names:
            self._check_plugin_exists(name)
            if name in self.removed_plugins:
                raise UserError(f'"{self._current_plugin}" needs the plugin "{name}", which has been removed.')
        self._requirements.setdefault(self._current_plugin, set()).update(names)

    def remove_plugin(self, name: str) -> None:
        """Switches off a plugin's systems, resources, keys, displays and bots, and every plugin that requires it.

        Optional plugins, such as `"actors"`, `"land"`, `"ui"`, `"debug"` and `"sandbox"`, can be removed in any
        combination. The essential plugins, called the kernel, cannot be removed, but `replace_system` can swap their
        systems.

        A removed plugin's tables, effects and generation passes stay, so that the rules files still load. If you remove
        the plugin that implements the current mode, that mode has no gameplay left.
        """
        self._check_plugin_exists(name)
        if name in self.kernel:
            raise UserError(f'"{name}" is part of the kernel. Use app.replace_system to change one of its systems.')
        if name == self.mode:
            # Removing the current mode's plugin by name is deliberate: the caller brings its own gameplay. So any
            # earlier warning that the mode has nothing to play is withdrawn.
            self.warnings = [warning for warning in self.warnings if _EMPTY_MODE_WARNING not in warning]
        if name in self.removed_plugins:
            return
        self.removed_plugins.append(name)
        self._undo_additions(name)
        for dependent, required in self._requirements.items():
            if name in required and dependent not in self.removed_plugins:
                self.remove_plugin(dependent)
                if dependent == self.mode:
                    self.warnings.append(
                        f'"{self._current_plugin}" removes "{name}". Without it, "{dependent}" {_EMPTY_MODE_WARNING}'
                    )

    # Systems and resources

    def add_system(
        self,
        system: esper.Processor,
        phase: Phase = "rules",
        *,
        before: str | Sequence[str] = (),
        after: str | Sequence[str] = (),
    ) -> None:
        """Runs `system` in every frame. Use this in place of `esper.add_processor`.

        A frame runs the phases `"input"`, `"picking"`, `"rules"`, `"generation"` and `"render"`, in that order. Only
        `"rules"` and `"generation"` run without a window, and only their systems may change the game's state.

        Within a phase, systems run in the order in which they were added, unless `before` or `after` names other
        systems. A system's name is the name of its class, and F4 lists them all. An unknown name or a cycle is an
        error. In a mod, a bare name means the mod's own system if it has one of that name.

            app.add_system(FireSystem(), after="LandSystem")
        """
        name = _system_name(system)
        existing = self.schedule.slots.get(name)
        if existing and existing.owner != self._current_plugin:
            name = f"{self._current_plugin}:{name}"
        self.schedule.add(SystemSlot(name, system, phase, _as_names(before), _as_names(after), self._current_plugin))

    def replace_system(self, name: str, system: esper.Processor) -> None:
        """Runs `system` instead of the system called `name`, under the same name and at the same point in the frame."""
        slot = self.schedule.find_slot(name, _system_name(system), self._current_plugin)
        slot.system = system
        slot.owner = self._current_plugin

    def remove_system(self, name: str) -> None:
        """Switches off the system called `name`. Other systems may still name it in `before` and `after`."""
        self.schedule.find_slot(name, "remove_system", self._current_plugin).system = None

    def add_resource(self, value: object, saved: bool = True) -> None:
        """Starts the game with `value` as a resource: a component of which the game has only one.

        `resource(type(value))` then returns it. Pass `saved=False` for state that only the interface needs, such as
        what is selected. Saves leave such a resource out, so the functions of key bindings, and systems that draw or
        take input, may change it.
        """
        if isinstance(value, type):
            raise UserError(f"A resource is an instance, not the class: add_resource({value.__name__}())")
        self._append_removable(self.resources, value)
        if not saved:
            self.saved_classes.unsaved.add(type(value))

    def declare(self, *modules: ModuleType, prefix: str = "") -> None:
        """Lets saves hold instances of the classes that these modules define.

        The modules in a mod's own folder are declared automatically, so this is for modules that lie outside it.
        `prefix` goes before each class's name in a save, to keep two classes of the same name apart.
        """
        names = self.saved_classes.names
        for module in modules:
            for kind in vars(module).values():
                if isinstance(kind, type) and kind.__module__ == module.__name__:
                    name = prefix + saved_names(kind)[0]
                    if kind not in names and name in names.values():
                        raise UserError(f"Two classes are named {name}, and a save could not tell them apart.")
                    names[kind] = name

    # Keys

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
        """Binds keys or mouse buttons to a command, or to a function that gets the map location under the pointer.

            app.bind_key("end turn", "Space Enter", "End the turn", command=EndTurn(), button="End turn")
            app.bind_key("build", "Click", "Build there", on_edge=BuildRoad, on_corner=lambda at: Open("shop", at))

        - `name` identifies the binding, for example in `unbind_key` and `key_button`.
        - `keys` are key names with spaces between them, such as `"F"`, `"Ctrl+K"`, `"Ctrl+Shift+K"`, `"Space Enter"`,
          `"Click"` or `"RightClick"`. If a key is bound already, the later binding gets it, with a warning.
        - `description` is shown in the list of keys that F1 opens.
        - `command` is sent when a key is pressed. Pass `Open(page)` to open a menu page instead.
        - `on_tile`, `on_edge` and `on_corner` take the hex, the edge or the corner under the pointer. If you give
          several, the one whose place is nearest to the pointer is called. The function returns None, or any action
          that a `Button` can have, such as a command. The keyboard's cursor moves from hex to hex, so edges and
          corners need the mouse. For the binding of `"Click"`, the place that a click would choose is highlighted.
        - `button` is the text of a button in the toolbar that does the same as the keys.
        - Normally the hex, edge or corner must touch a tile that the player has seen. `anywhere` lifts that limit.
        - With `always`, the keys also work while a modal panel is open. That does not apply to keys of one character.

        A binding may have neither a command nor a function. A system that draws or takes input can then check for the
        key with `resource(Controls).pressed(name)`. The name of such a binding must differ from the built-in names,
        such as `"pause"`.
        """
        if name == "undo":
            self._drop_offered_undo_binding()
        if not (command or on_tile or on_edge or on_corner):
            self._check_binding_name_is_free(name)
        name = self._qualify_if_taken(name, self.bindings.by_name, self._current_plugin)
        if name in self.bindings.by_name:
            raise UserError(f'Two key bindings are named "{name}". Rename one, or use app.unbind_key first.')
        if command is not None and not isinstance(command, Command | Open):
            raise UserError(f"{command!r} is not a command: pass an instance of a subclass of Command.")
        binding = Binding(
            name,
            parse_keys(keys),
            description,
            command=command,
            on_tile=on_tile,
            on_edge=on_edge,
            on_corner=on_corner,
            button=button,
            owner=self._current_plugin,
            anywhere=anywhere,
            always=always,
        )
        for key in binding.keys:
            self._take_key_from_other_binding(key, name)
        self.bindings.by_name[name] = binding

    def bind_panel_key(self, name: str, keys: str, description: str) -> None:
        """Binds keys that work only in modal panels, where they press the button whose `key` is `name`.

        The same keys may have another binding on the map. `keys` and `description` are as for `bind_key`.
        """
        binding = Binding(name, parse_keys(keys), description, owner=self._current_plugin, in_panel=True)
        self.bindings.by_name[name] = binding

    def unbind_key(self, name: str) -> None:
        """Removes the key binding called `name`, which frees its keys.

        For example, the left click is taken by the built-in bindings `"walk"` and `"use tool"`.
        """
        if name not in self.bindings.by_name:
            raise UserError(f'No key binding is named "{name}". {suggestion(name, self.bindings.by_name)}')
        del self.bindings.by_name[name]

    # Rules

    def add_table(self, name: str, model: type[Table]) -> None:
        """Lets the rules files have one table `[name]`, whose keys are the fields of `model`.

        Read the table with `rules().table(model)`.
        """
        self.schema.add(name, TableSpec((model,)), self.building_mods)

    def add_entries(self, name: str, model: type[Table]) -> None:
        """Lets the rules files have up to 1,000 tables `[name.ID]`, whose keys are the fields of `model`.

        Read one of them with `rules().entries(model)[id]`.
        """
        self.schema.add(name, TableSpec((model,), _MAX_TABLE_ENTRIES), self.building_mods)

    def add_keys(self, table: str, model: type[Table]) -> None:
        """Adds the fields of `model` as keys to a table that exists, such as `"terrain"` or `"site"`.

        Every field needs a default. Read the keys with `entry.own(model)`.

            class Fuel(Table):
                catches: Chance = 0

            app.add_keys("terrain", Fuel)  # in build
            terrain_rule_at(pos).own(Fuel).catches  # in a system
        """
        self.schema.add_keys(table, model, self.building_mods)

    def derive_rules(self, derive: Callable[[Rules], Document]) -> None:
        """Adds entries to the rules that are computed from other entries.

        `derive(rules)` returns the new entries as nested dicts, in the form that TOML would give, such as
        `{"period": {"dusk": {"every": 4, "turns": [3, 3]}}}`. A key that a rules file sets wins over a derived one.
        """
        self.schema.derivations.append(derive)

    def add_upgrade_step(
        self, patterns: str | Sequence[str], advice: str, *, when: Callable[[Rules], object] | None = None
    ) -> None:
        """Registers advice for mods whose rules files still use a key or an entry that your plugin has dropped.

        A pattern is a dotted key or entry such as `"monster.*.speed"`, a `key = value`, or the text of an exception.
        `*` stands for any text. When a mod fails with an error that matches a pattern, `advice` is shown to explain it.

        Pass `when` for keys that still load without an error. A mod that sets such a key gets `advice` as a warning if
        `when(rules)` is true.
        """
        self.schema.upgrade_steps.append(UpgradeStep(_as_names(patterns), advice, when))

    def add_effect(self, effect: type[Effect]) -> None:
        """Registers a new kind of effect. Its fields become keys that every `Effects` table in the rules may use.

        `effect` is a subclass of `Effect`. Effects apply in the order in which they were added. An effect that is added
        again moves to the end.
        """
        if not (isinstance(effect, type) and issubclass(effect, Effect)):
            raise UserError(f"{effect!r} is not an effect: pass a subclass of components.actors.Effect.")
        self.schema.add_effect(effect, self.building_mods)

    # The land

    def add_pass(
        self,
        name: str,
        run: Callable[["Land"], None],
        reach: int | Callable[[Rules], int] = 0,
        *,
        before: str | None = None,
    ) -> None:
        """Adds a step to world generation: `run(land)` edits each block of hexes once its base terrain is chosen.

        `reach` is the greatest distance, in hexes, at which the pass looks from one hex to another. It may be a
        function of the rules. A pass must look no further than its reach, and must take all random numbers from
        `land.rolls`. Otherwise the world would depend on the order in which it is explored. See `Land` for an example.

        The pass runs last, or before the pass that `before` names. The built-in ones are `"inside"`, `"rivers"`,
        `"changes"`, `"passages"`, `"sites"` and `"roads"`. Your pass does not run on tiles that grow in the map editor.
        """
        name = self._qualify_if_taken(name, self.passes.by_name, self._current_plugin)
        if name in self.passes.by_name:
            raise UserError(f'Two generation passes are named "{name}".')
        if before is not None and before not in self.passes.by_name:
            raise UserError(f'There is no pass "{before}". {suggestion(before, self.passes.by_name)}')
        new_pass = GenerationPass(run, reach if callable(reach) else lambda _: reach)
        passes = list(self.passes.by_name.items())
        index = list(self.passes.by_name).index(before) if before else len(passes)
        passes.insert(index, (name, new_pass))
        self.passes.by_name = dict(passes)

    def keep_open(self, hexes: Callable[[], Iterable[HexPos]]) -> None:
        """Protects the hexes that `hexes()` returns, so that no `[change]` rule can make them impassable.

        Hexes with a site are always protected in this way.
        """
        self._append_removable(self.play.kept_open, hexes)

    def add_mark(self, name: str, hint: str, prop: Callable[[], str | None]) -> None:
        """Adds a kind of numbered mark, called `name`, that the map editor can place on hexes with a new tool.

        `hint` is the tool's help text, and `prop()` returns the id of the `[prop]` that is drawn for a mark. A game
        that begins on a map from the editor finds the marks with `resource(Landmarks).of(name)`.
        """
        self.schema.marks[name] = MarkKind(hint, prop)
        editor_tools = [binding for binding in self.bindings.by_name.values() if binding.name.startswith("tool ")]
        if editor_tools:
            # The editor's tools are on the digit keys. Once those run out, a new tool has no key.
            free_digit = next((digit for digit in "1234567890" if not self.bindings.for_key(digit)), "")
            tool = f"tool {name}"
            self.bind_key(tool, free_digit, f"Tool: {name}")
            self.bindings.by_name[tool] = replace(self.bindings.by_name[tool], owner=editor_tools[0].owner)

    # Costs, stats, turns and time

    def adjust_cost(self, adjust: Callable[[HexPos, float], float | None]) -> None:
        """Changes the movement cost of hexes: `adjust(pos, cost)` returns the new cost, or None for impassable.

        `adjust` is not called for a hex that is impassable already, and the final cost is at least 1. `adjust` may be
        called while a game is still being set up, when `pos` may have no tile and your systems may not have seen
        `Start`.
        """
        self._append_removable(self.play.costs, adjust)

    def adjust_step(self, adjust: Callable[[int, HexPos, HexPos, float], float | None]) -> None:
        """Changes what an actor pays for a step: `adjust(entity, came_from, pos, cost)` returns the new cost, or None.

            app.adjust_step(lambda entity, came_from, pos, cost: cost + 1 if is_uphill(came_from, pos) else cost)

        `cost` is the whole cost of the step from `came_from` to its neighbour `pos`, after every `adjust_cost`. None
        forbids the step. `adjust` is not called for a step that is impossible already. The final cost is at least 1.

        Searches ask about many steps that are never taken, so `adjust` must be quick and must change nothing. The actor
        need not be standing on `came_from`, and that hex may have no tile.
        """
        self._append_removable(self.play.steps, adjust)

    def stop_moves_at(self, hexes: Callable[[int], Iterable[HexPos]]) -> None:
        """Makes the hexes that `hexes(entity)` returns end that actor's move, as a zone of control does.

            app.stop_moves_at(lambda unit: [pos for enemy in enemies_seen_by(unit) for pos in enemy.neighbors()])

        An actor that steps on such a hex loses its remaining movement points, but one that starts there may leave.
        `moves_of`, `route_to` and `walk` obey this. The player is shown the result of `moves_of`, so under fog, `hexes`
        should use only what the actor's side can see. `walk` asks again after each step.
        """
        self._append_removable(self.play.stops, hexes)

    def adjust_stat(self, name: str, adjust: Callable[[int, HexPos, float], float]) -> None:
        """Changes the stat `name` of every actor: `adjust(entity, pos, value)` returns the new value.

            app.adjust_stat("sight", lambda entity, pos, sight: sight - 2 if pos in fog_banks() else sight)

        `adjust` is called for every actor, and often, so it must be quick and must change nothing. If its result for
        `"sight"` changes, the actor's field of view is updated when the next event occurs.
        """
        self._append_removable(self.play.stats.setdefault(name, []), adjust)

    def add_stage(self, name: str, *, before: str | None = None) -> None:
        """Adds a stage: a named step that runs at the end of every turn. A system checks for it with `in_stage(name)`.

        The stage comes last, or before the stage that `before` names. The plugin `"actors"` adds `"rest"`, and after
        that the plugin `"land"` adds `"land"`. Several plugins may add the same stage, which then runs once.

            app.add_stage("storms", before="rest")
        """
        stages = self.play.stages
        if before is not None and before not in stages:
            raise UserError(f'There is no stage "{before}" here. {suggestion(before, stages)}')
        # A stage that several plugins add is listed once for each, so that it stays until all of them are removed.
        declared = self.play.declared_stages
        next_stage = name if name in stages else before
        index = declared.index(Stage(next_stage)) if next_stage else len(declared)
        self._append_removable(declared, Stage(name))
        declared.insert(index, declared.pop())

    def set_turn_word(self, word: str) -> None:
        """Sets the word that on-screen text uses in place of "turn", such as `"day"`."""
        self.play.turn_word = word

    def set_reaction_time(self, seconds: float) -> None:
        """Sets how long clicks and keys are kept from sending commands after the screen changes. The default is 0.3 s.

        This delay follows a walk, the end of a turn, an attack, and the opening or closing of a menu page. It keeps a
        hasty click from acting on a situation that the player has not seen. Pass 0 if players of your game tap keys in
        quick succession. Games in real time have no such delay.
        """
        self.play.reaction_time = seconds

    def add_tick(self, per_second: float | Callable[[], float]) -> None:
        """Makes the game run in real time: the window sends the command `Tick` at this rate, up to 240 a second.

        Your game logic must measure time in ticks and never by `dt`, so that saves and replays are the same at any
        frame rate. `resource(Ticks).count` is the number of ticks so far, including the current one.

        To vary the speed, pass a function that returns the rate. The function is called in every frame, may read the
        interface's state, and pauses the game by returning 0. Ticks also stop while a menu page or a modal panel is
        open, while the window is minimised, and once the game has its `Ending`.

        On a slow machine, several ticks run in one frame, for up to 50 ms. Beyond that, and below 10 frames a second,
        the game slows down. The systems that draw get the events of all those ticks at once, so an entity that an event
        names may be gone. In real time, a `Beat` does not wait for moving markers to stop.
        """
        if not (callable(per_second) or 0 < per_second <= MAX_TICKS_PER_SECOND):
            raise UserError(f"Ticks a second must be above 0 and at most {MAX_TICKS_PER_SECOND}, not {per_second}.")
        self._append_removable(self.play.tick_rates, per_second if callable(per_second) else lambda: per_second)
        self.add_resource(Ticks())

    # Undo

    def add_undo(self) -> None:
        """Lets the player take back commands, one by one, with the key binding `"undo"` or the command `Undo`.

        The binding gets whichever of the keys U and Ctrl+Z are free. Undo restores everything that a save holds, so
        your own components, entities, resources and tiles need no code for it. A command that changes nothing is
        skipped.

        Undo never goes back past a command that may have told the player something new. Those are the commands that end
        a turn or the game, draw from a `stream`, lift any `Fog`, generate land that the player sees, or reload the
        rules, and every `Tick`. For anything else that your game reveals, call `mark_revealed`.

        Several plugins may call this. In the map editor, which has undo already, it does nothing.
        """
        if undo_plugin.has_editor_history(self):
            return
        undo_plugin.build(self)
        self._drop_offered_undo_binding()
        if "undo" not in self.bindings.by_name:
            free_keys = [key for key in ("U", "Ctrl+Z") if not self.bindings.for_key(key)]
            self.bind_key("undo", " ".join(free_keys), "Undo", command=_OFFERED_UNDO)

    # Bots

    def add_bot(self, name: str, bot: Bot | type) -> None:
        """Adds a bot: an automatic player for `simulate --bot NAME` and `game.play_bot(name)`.

        `bot()` reads the world, changes nothing, and returns its next command. In real time it is called before each
        tick, and may return None to do nothing. It may draw from `stream` without affecting the game's own rolls. For a
        bot with a memory, pass a class with `__call__`: each game gets a new instance. The bot that is added first is
        the default.

        In a game with sides, the bot plays for `current_side()`, and each side gets its own instance of a class. To
        make the bot a person's opponent in the window, name it in `Side.bot`.
        """
        name = self._qualify_if_taken(name, dict(self.play.bots), self._current_plugin)
        self._append_removable(self.play.bots, (name, bot))

    def add_tally(self, kind: type[T], count: Callable[[T], Iterable[tuple[str, str]]]) -> None:
        """Makes the report of the `simulate` command count the events of the class `kind` in the bots' games.

        `count(event)` returns the (table, id) pairs to count for one event, and the report gains a row for each
        different pair. Ordinary games ignore tallies.

            app.add_tally(LandChanged, lambda event: [("change", event.rule)])
        """
        self._append_removable(self.play.tallies, (kind, count))

    # Displays

    def add_overlay(self, shapes: Callable[[], Iterable[Shape]]) -> None:
        """Draws the shapes that `shapes()` yields over the map. The function is called in every frame, from `Start` on.

            app.add_overlay(lambda: [Border(HexPos(0, 0).spiral(2), "accent")])

        If a mod's overlay, panel, page, tooltip or status line raises an exception, that display is switched off, and
        the game goes on.
        """
        self._append_removable(self.displays.overlays, self._guard_if_from_mod("overlay", shapes))

    def add_panel(self, panel: Callable[[], Panel | None]) -> None:
        """Shows the `Panel` that `panel()` returns, or nothing while it returns None.

        The function is called in every frame. The panel is painted again only when it differs from the last one.

            app.add_panel(lambda: Panel(Label(f"Turn {resource(Turn).number}"), "top-right"))
        """
        self._append_removable(self.displays.panels, self._guard_if_from_mod("panel", panel))

    def add_page(self, name: str, page: Callable[[], Panel | None], *, sets_up: str | None = None) -> None:
        """Adds a menu page: a panel that the action `Open(name)` opens, and that takes all input until it is closed.

        The action `Back()`, Esc, or a click beside the page closes it. The engine handles opening and closing, so a
        menu needs no command and no state of yours. While the page is open, `page()` is called in every frame, and can
        read the subject of `Open(name, subject)` from `resource(Menu).subject`. If the subject is a hex, an edge or a
        corner, it stays highlighted on the map. The other panels stay visible, unless the page's `Panel` sets `modal`.

        A page replaces any earlier page of the same name. `"end"` (`END_PAGE`) is the page after a game's ending,
        `"menu"` is the pause menu, and `"title"` is the title's menu.

        To ask the player something before a game begins, pass the mode's id as `sets_up`, and add the page both in the
        mode `"title"` and in that mode. The mode's button on the title screen then opens the page, whose own buttons
        have actions such as `NewGame("duel", setup=(YourCommand(),))`. To offer a choice of worlds on such a page, read
        the installed ones from `resource(Worlds).offered`.
        """
        self._append_removable(self.displays.page_list, Page(name, self._guard_if_from_mod("page", page), sets_up))

    def add_tooltip(self, line: Callable[[HexPos], Widget | str | None], *, in_fog: bool = False) -> None:
        """Adds a line to the tooltip of the hovered tile. `line(pos)` returns text, a widget, or None for no line.

        Where a faction's own fog hides the tile, `line` is not called, so it cannot betray what stands there. Pass
        `in_fog=True` for a line that tells no secret, such as a terrain's cover on a board that everybody knows.
        """
        guarded_line = self._guard_if_from_mod("tooltip", line)
        self._append_removable(self.displays.tooltip, guarded_line)
        if in_fog:
            self._append_removable(self.displays.tooltip_in_fog, guarded_line)

    def summarize_tooltip(self, summary: Callable[[HexPos], Widget | None]) -> None:
        """Keeps the tooltip short: it shows the widget `summary(pos)` in place of its title and its built-in lines.

        The lines that mods add with `add_tooltip` still follow. The key binding `"details"`, which is I, brings back
        the whole tooltip and the names of sites on the map. `shows_details()` says whether the player has done that.
        Put `key_label("details")` in your summary to tell the player of that key. A summary of None shows no tooltip.
        """
        self._append_removable(self.displays.tooltip_summaries, self._guard_if_from_mod("tooltip", summary))
        if "details" not in self.bindings.by_name:
            self.bind_key("details", "I", "Show or hide details")

    def add_status(self, line: Callable[[], Widget | str | None]) -> None:
        """Adds a line to the status panel at the left. `line()` returns text, a widget, or None for no line.

        In the mode `"title"`, the line is shown in the title's menu.
        """
        self._append_removable(self.displays.status, self._guard_if_from_mod("status line", line))

    def _check_plugin_exists(self, name: str) -> None:
        if name not in self._additions:
            raise UserError(f'There is no plugin "{name}". {suggestion(name, self._additions)}')

    def _qualify_if_taken(self, name: str, taken: Container[str], mod: str) -> str:
        """Returns `name`, or "mod:name" if a mod is being built and `name` is in `taken`.

        A mod therefore keeps working when a later version of the base game starts to use one of the mod's names.
        """
        return f"{mod}:{name}" if self.building_mods and name in taken else name

    def _append_removable(self, items: list[Any], item: object) -> None:
        """Appends `item` to `items`, in such a way that removing the current plugin takes the item out again."""
        items.append(item)
        self._additions.setdefault(self._current_plugin, []).append((items, item))

    def _undo_additions(self, plugin: str) -> None:
        """Switches off a plugin's systems, and removes its key bindings and the other items that it has registered."""
        for slot in self.schedule.slots.values():
            if slot.owner == plugin:
                slot.system = None
        bindings = self.bindings.by_name
        self.bindings.by_name = {name: binding for name, binding in bindings.items() if binding.owner != plugin}
        for items, added in self._additions[plugin]:
            items[:] = [item for item in items if item is not added]

    def _check_binding_name_is_free(self, name: str) -> None:
        """Reports a key binding name that another plugin uses: as a warning for a mod, and as an error for a game.

        This check is for bindings without a command or a function. Systems look those up by name, and would find the
        other plugin's binding instead.
        """
        existing = self.bindings.by_name.get(name)
        if self.building_mods and existing and existing.owner != self._current_plugin:
            message = f'A key binding is named "{name}" already ({existing.description}). Give yours another name.'
            if self.building_game:
                raise UserError(message)
            self.warnings.append(message)

    def _drop_offered_undo_binding(self) -> None:
        """Removes the key binding that `add_undo` has made, if there is one, so that another can have its name."""
        binding = self.bindings.by_name.get("undo")
        if binding and binding.command is _OFFERED_UNDO:
            self.unbind_key("undo")

    def _take_key_from_other_binding(self, key: str, new_binding: str) -> None:
        """Removes `key` from the binding that has it now, if any, so that `new_binding` can have the key."""
        other = self.bindings.for_key(key)
        if other is None:
            return
        # Warn about the clash, unless a standalone game is taking over a built-in key, which it does on purpose.
        is_deliberate = self.building_game and other.owner != self._current_plugin
        if not is_deliberate and other.command is not _OFFERED_UNDO:
            self.warnings.append(f'"{new_binding}" takes the key {key} from "{other.name}" ({other.description}).')
        remaining_keys = tuple(other_key for other_key in other.keys if other_key != key)
        self.bindings.by_name[other.name] = replace(other, keys=remaining_keys)

    def _guard_if_from_mod(self, kind: str, describe: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps a mod's display function, so that an exception in it switches off only that display."""
        if not self.building_mods:
            return describe
        display = ModDisplay(self._current_plugin, kind, describe)
        self.displays.mod_displays.append(display)
        return display


def _system_name(system: esper.Processor) -> str:
    """Returns the name of a system's class. Raises a `UserError` if the object could not run as a system."""
    if not isinstance(system, esper.Processor):
        raise UserError(f"{system!r} is not a system: pass an instance of an esper.Processor subclass.")
    name = type(system).__name__
    if type(system).process is esper.Processor.process or not signature(system.process).parameters:
        raise UserError(f"{name} needs the method process(self, dt).")
    return name


def _as_names(names: str | Sequence[str]) -> tuple[str, ...]:
    """Returns one name or several as a tuple. A class is accepted in place of its name."""
    items = [names] if isinstance(names, str | type) else names
    return tuple(getattr(item, "__name__", item) for item in items)
