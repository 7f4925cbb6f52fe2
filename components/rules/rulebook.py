"""The loaded and validated rules of a game."""

from functools import cached_property
from typing import Any, TypeVar

from components.errors import suggestion
from components.grid import Orientation
from components.rules.land_rules import (
    AnimationRule,
    ChangeRule,
    EdgeRule,
    PeriodRule,
    PropRule,
    StateRule,
    TerrainRule,
)
from components.rules.schema import Schema, shadow_key
from components.rules.values import SLOPES, Effect, Effects, Keys, Table, Toward
from components.rules.world_rules import (
    FIELD_PICTURES,
    FieldPicture,
    FieldRule,
    GenerationRule,
    RiverRule,
    RoadRule,
    SiteRule,
    WorldRule,
)

Document = dict[str, Any]
"""Rules as plain dicts and lists, as a TOML parser gives them: `{"terrain": {"forest": {"move_cost": 2}}}`."""

T = TypeVar("T", bound=Table)
_COMPASS_POINTS = Toward.model_fields.keys() - SLOPES


class Catalog(dict[str, T]):
    """The entries of one rule table, such as all terrains, as a dict by id. `Rules.entries` returns one.

    An entry is retired when a reload removes it from the rules. Tiles and actors may still refer to it, so
    `catalog[id]` also finds the entries in `retired`. Iteration, `in` and `get` see only the current entries.
    """

    def __init__(self, entries: dict[str, T], retired: dict[str, T]) -> None:
        super().__init__(entries)
        self.retired = retired

    def __missing__(self, key: str) -> T:
        if key in self.retired:
            return self.retired[key]
        raise KeyError(f'The rules have no "{key}". {suggestion(key, self)}')

    def defines(self, key: str) -> bool:
        """Returns whether there is a current or a retired entry with this id."""
        return key in self or key in self.retired

    def own(self, keys: type[Keys]) -> "Catalog[Keys]":
        """Returns the same entries, seen through the model `keys` that `app.add_keys` added. See `Table.own`."""
        current = {key: entry.own(keys) for key, entry in self.items()}
        retired = {key: entry.own(keys) for key, entry in self.retired.items()}
        return Catalog(current, retired)

    def name_of(self, key: str) -> str:
        """Returns the name that players see for an entry: its `name`, or else its id with a capital letter."""
        return getattr(self[key], "name", "") or (key[0].upper() + key[1:]).replace("_", " ")


class Rules:
    """A complete, validated set of rules.

    `rules()` returns the set in force. Call it each time that you need a value, because a reload replaces the object.

    The built-in tables are attributes. `generation`, `world` and `rivers` are single tables. `field`, `terrain`,
    `prop`, `site`, `change`, `period`, `state`, `edge`, `road` and `animation` are each a `Catalog` of entries by id.
    Read a table that a plugin has declared with `table` or `entries`.

        rules().terrain["forest"].move_cost
        rules().world.hexes
        rules().entries(Beast)["goat"].health

    `document` holds all the rules files, parsed and merged, and `schema` says which tables it may have. `retired`
    holds, in the same form, the entries that a reload has removed during this game.
    """

    def __init__(self, schema: Schema, document: Document, retired: Document | None = None) -> None:
        self.schema = schema
        self.document = document
        self.retired = retired or {}
        # Each rule table is stored under its TOML name, and also under every model class that declares keys for it.
        self._tables: dict[type[Table] | str, Any] = {}
        self._load_tables()
        self.generation = self.table(GenerationRule)
        self.world = self.table(WorldRule)
        self.rivers = self.table(RiverRule)
        self.field = self.entries(FieldRule)
        self.terrain = self.entries(TerrainRule)
        self.prop = self.entries(PropRule)
        self.site = self.entries(SiteRule)
        self.change = self.entries(ChangeRule)
        self.period = self.entries(PeriodRule)
        self.state = self.entries(StateRule)
        self.edge = self.entries(EdgeRule)
        self.road = self.entries(RoadRule)
        self.animation = self.entries(AnimationRule)
        self._add_derived_entries()

    def _load_tables(self) -> None:
        """Validates the parsed TOML, and fills `_tables` with a model instance or a Catalog for each table."""
        # Unknown keys belong to mods whose code is not running. They are ignored here, but stay in `self.document`.
        validated = self.schema.model.model_validate(self.document, extra="ignore")
        for (name, spec), (_, table) in zip(self.schema.tables.items(), validated, strict=True):
            if spec.max_entries:
                model = self.schema.model_of(name)
                retired = self.retired.get(name, {})
                table = Catalog(table, {key: model.model_validate(retired[key], extra="ignore") for key in retired})
            self._tables[name] = table
            for keys in spec.models:
                self._tables[keys] = table
            for keys in spec.shadowing:
                self._tables[keys] = table.own(keys)

    def _add_derived_entries(self) -> None:
        """Adds the entries that `app.derive_rules` computes.

        They are not put in `self.document`, so saves omit them.
        """
        for derive in self.schema.derivations:
            for name, entries in derive(self).items():
                for key, derived in entries.items():
                    written = self.document.get(name, {}).get(key, {})
                    model = self.schema.model_of(name)
                    self._tables[name][key] = model.model_validate(derived | written, extra="ignore")

    def table(self, model: type[T]) -> T:
        """Returns a single rule table, such as `[world]`, by a `model` given to `app.add_table` or `app.add_keys`."""
        table: T = self._declared(model)
        return table

    def entries(self, model: type[T]) -> Catalog[T]:
        """Returns a rule table's entries, keyed by id, for a `model` given to `app.add_entries` or `app.add_keys`."""
        catalog: Catalog[T] = self._declared(model)
        return catalog

    def named(self, table: str) -> Any:
        """Returns the rules under one TOML heading, or None if no loaded plugin or mod has declared that heading.

        A heading such as `[world]` gives one object. A heading with ids, such as `[terrain.ID]`, gives a `Catalog`.
        If you know the heading's Python class, prefer the methods `table` and `entries`, whose results are typed.
        """
        return self._tables.get(table)

    def _declared(self, model: type[Table]) -> Any:
        try:
            return self._tables[model]
        except KeyError:
            raise LookupError(f"{model.__name__} was not declared with app.add_table or app.add_entries") from None

    def effects(self, *own: Effect, **keys: Any) -> Effects:
        """Builds an `Effects` table in code, as in `rules().effects(Curse(curse=2), wounds=1)`.

        Pass your own effects as instances, and the built-in ones by their keys.
        """
        for effect in own:
            if type(effect) in self.schema.effects.shadowing:
                keys[shadow_key(type(effect))] = dict(effect)
            else:
                keys.update(dict(effect))
        effects: Effects = self.schema.effects_model.model_validate(keys)
        return effects

    def followed_by(self, document: Document) -> "Rules":
        """For the engine's own use.

        Returns new Rules made from `document`, the parsed TOML of a reload. Entries that `document` no longer has are
        kept in `retired`, because tiles and actors may still refer to them.
        """
        retired = dict(self.retired)
        for name, spec in self.schema.tables.items():
            if spec.max_entries:
                before = self.retired.get(name, {}) | self.document.get(name, {})
                retired[name] = {key: entry for key, entry in before.items() if key not in document.get(name, {})}
        return Rules(self.schema, document, {name: entries for name, entries in retired.items() if entries})

    @cached_property
    def orientation(self) -> Orientation | None:
        """Returns the hex orientation that this world requires, or None if the player's setting may decide.

        A world that has a north is "pointy" by default. It has one if it is a rectangle, if its climate depends on
        latitude or comes from a picture, or if a rule names a compass point.
        """
        if self.world.orientation:
            return self.world.orientation
        climate_has_north = any(rule.shape == "latitude" or rule.picture for rule in self.field.values())
        has_north = self.world.size or climate_has_north or _names_compass_point(self.document)
        return "pointy" if has_north else None

    @cached_property
    def field_pictures(self) -> dict[str, FieldPicture]:
        """For the engine's own use. Returns the pixels of each climate field's `picture`, keyed by the field's id."""
        stored = self.document.get(FIELD_PICTURES, {})
        return {name: FieldPicture.model_validate(picture) for name, picture in stored.items()}

    @cached_property
    def whole_world_keys(self) -> list[tuple[str, ...]]:
        """For the engine's own use. Returns the path of each key that needs the whole world to be generated at once."""
        keys: list[tuple[str, ...]] = [("world", "connected")] if self.world.connected else []
        keys += [("change", name, "count") for name, rule in self.change.items() if rule.count]
        keys += [("site", name, "count") for name, rule in self.site.items() if rule.count]
        return keys

    @cached_property
    def no_terrain(self) -> TerrainRule:
        """For the engine's own use.

        Returns an impassable placeholder terrain for hexes beyond the rim of a finite world. Any keys that plugins have
        added to terrains have their default values.
        """
        keys = {"color": "#000000", "weight": 0, "passable": False}
        return self.schema.model_of("terrain").model_validate(keys).own(TerrainRule)

    @cached_property
    def terrain_words(self) -> set[str]:
        """For the engine's own use. Returns the ids and the tags of all terrains."""
        return {word for terrain, rule in self.terrain.items() for word in (terrain, *rule.tags)}

    def terrains_named(self, name: str) -> list[str]:
        """Returns `[name]` if that is a terrain's id, and otherwise the ids of all terrains with the tag `name`."""
        if name in self.terrain:
            return [name]
        return [terrain for terrain, rule in self.terrain.items() if name in rule.tags]

    def outcome_terrains(self, names: str | list[str] | None) -> list[str]:
        """Returns the ids of the terrains that an `Outcome`, such as `to` in a `[change.ID]` rule, can give.

        The result follows the order of `names`. The terrains of one tag are sorted by `weight`, greatest first.
        """
        if isinstance(names, str):
            names = [names]
        terrains = []
        for name in names or ():
            named = self.terrains_named(name)
            # An enclave terrain (one with the key `inside`, such as an oasis) would fit any climate, so it is listed
            # only if the name matches no ordinary terrain.
            ordinary = [terrain for terrain in named if self.terrain[terrain].inside is None]
            terrains += sorted(ordinary or named, key=lambda terrain: -self.terrain[terrain].weight)
        return terrains

    @cached_property
    def bans(self) -> dict[str, list[str]]:
        """For the engine's own use.

        Returns a dict from each terrain's id to the ids in its `never_beside`, with tags expanded to ids.
        """
        return {
            terrain: [other for name in rule.never_beside for other in self.terrains_named(name)]
            for terrain, rule in self.terrain.items()
        }

    @property
    def possible_fallbacks(self) -> list[str]:
        """For the engine's own use.

        Returns the ids of the terrains that could be the `fallback`, because they may grow beside any other.
        """
        restricted = set()
        for terrain, others in self.bans.items():
            if others:
                restricted.update([terrain, *others])
        return [terrain for terrain, rule in self.terrain.items() if terrain not in restricted and rule.inside is None]

    @cached_property
    def fallback(self) -> str:
        """Returns the id of the terrain that grows where no other fits."""
        return self.generation.fallback or self.possible_fallbacks[0]


def _names_compass_point(table: Document) -> bool:
    """Returns whether a key `toward` at any depth of some parsed TOML names a compass point."""
    for key, value in table.items():
        for child in value if isinstance(value, list) else [value]:
            if not isinstance(child, dict):
                continue
            is_compass_test = key == "toward" and not _COMPASS_POINTS.isdisjoint(child)
            if is_compass_test or _names_compass_point(child):
                return True
    return False
