"""The rule tables, components and commands of Skirmish, and the questions that its rules, bot and view all ask."""

from dataclasses import dataclass

import esper
from pydantic import Field

from components import Color, Command, HexPos, Table
from components.actors import ActorRule, Faction, Spent, Use
from components.rules import Word
from systems import side_entity, words_at
from systems.actors import enemies_seen_by, rule_of, uses_of


class BoardRule(Table):
    villages: list[list[int]] = Field([])
    income: int = Field(1, ge=0)
    rounds: int = Field(20, ge=1)


class SideRule(Table):
    color: Color
    keep: list[int] = Field(min_length=2, max_length=2)
    gold: int = Field(0, ge=0)


class Soldier(ActorRule):
    price: int = Field(5, ge=1)
    reach: int = Field(1, ge=1)
    damage: int = Field(2, ge=1)
    cover: dict[Word, int] = Field({})


@dataclass
class Purse:
    """A component for the entity of a side."""

    gold: int


@dataclass(frozen=True)
class Flag:
    """A tag for the flag of a village or a keep. The flag's Faction, if it has one, is the owner."""


@dataclass(frozen=True)
class Recruit(Command):
    kind: str


@dataclass(frozen=True)
class Order(Command):
    """The command that has a soldier attack the enemy on `pos`, or else walk there."""

    unit: int
    pos: HexPos


def purse_of(side: str) -> Purse:
    return esper.component_for_entity(side_entity(side), Purse)


def flags_of(side: str) -> list[HexPos]:
    return sorted(pos for _, (pos, owner, _) in esper.get_components(HexPos, Faction, Flag) if owner.id == side)


def cover_at(unit: int, pos: HexPos) -> int:
    return max((cover for word, cover in rule_of(unit).cover.items() if word in words_at(pos)), default=0)


def zones_of_control(unit: int) -> list[HexPos]:
    return [pos for enemy in enemies_seen_by(unit) for pos in enemy.neighbors()]


def attacks_of(unit: int) -> dict[HexPos, Use]:
    """Returns the attacks that a soldier can make now, keyed by the hex of the target."""
    return {} if esper.has_component(unit, Spent) else {use.pos: use for use in uses_of(unit, "attack")}
