"""Effects: what a move, an event or the ground can do to an actor, such as healing it. Plugins add kinds of effect."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar

from pydantic import Field

from components.grid import HexPos
from components.rules.values import Chance, Table, Text


@dataclass(frozen=True)
class Hit:
    """The circumstances in which effects reach a target. `Effect.inflict` and `Effect.foresee` receive one.

    `source`, `origin`, `pos` and `taken` are filled in only when the effects come from an actor's move.
    """

    target: int
    """The entity that the effects apply to."""
    cause: str = "mishap"
    """A word for what brought the effects about, such as "battle" or the id of a terrain."""
    source: int | None = None
    """The entity from which the effects come."""
    origin: HexPos | None = None
    """The hex of the source."""
    pos: HexPos | None = None
    """The hex of the target."""
    taken: tuple[HexPos, ...] = ()
    """The hexes on which all other actors stand."""
    times: int = 1
    """How many times the effects apply, such as once for each point of a move's power."""


@dataclass(frozen=True)
class Foreseen:
    """A prediction of what one effect would do. `Effect.foresee` returns it, for previews and for bots."""

    text: str
    """A few words for the preview."""
    worth: float = 0
    """The value of the effect to the target's side, in coins. Harm is negative."""
    wounds: int = 0
    """How much health the target would lose."""
    path: tuple[HexPos, ...] = ()
    """The hexes along which the target would be moved."""


class Effect(Table):
    """The base class for one kind of effect. Subclass it, override `apply`, and pass the class to `app.add_effect`.

    The fields become keys of every `Effects` table. They need defaults, and the effect applies wherever at least one
    of them differs from its default.

        class Drain(Effect):
            drain: int = Field(0, ge=0, description="Movement points lost.")

            def apply(self, target: int) -> None:
                esper.component_for_entity(target, Mover).points -= self.drain
    """

    needs: ClassVar[type | None] = None
    """A component class. If it is set, the effect skips any target that lacks this component."""

    def apply(self, target: int) -> None:
        """Carries out the effect once, on the entity `target`."""
        raise NotImplementedError(f"{type(self).__name__} needs the method apply(self, target)")

    def inflict(self, hit: Hit) -> None:
        """Calls `apply` `hit.times` times. Override this instead of `apply` if you need the cause or the attacker."""
        for _ in range(hit.times):
            self.apply(hit.target)

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """Predicts the effect without applying it, for a move's preview and for bots.

        The default uses `describe` and `worth`. Override it if the effect wounds or moves its target, or depends on
        the place.
        """
        text = self.describe()
        if hit.times > 1:
            text = f"{hit.times} × {text}"
        return Foreseen(text, self.worth(hit.target, turn_worth) * hit.times)

    def describe(self) -> str:
        """Returns a few words for a list of effects, such as "+2 gold"."""
        return ", ".join(f"{key} {value}" for key, value in self)

    def worth(self, target: int, turn_worth: float) -> float:
        """Returns what a bot on the target's side would pay for the effect, in coins. A turn is worth `turn_worth`."""
        return 0

    def in_vain(self, target: int) -> str | None:
        """Returns a sentence that says why the effect would do nothing to this target now, or None if it would work.

        The player cannot take a choice that costs something and has only such useless effects.
        """
        return None


EffectKind = TypeVar("EffectKind", bound=Effect)


class Effects(Table):
    """A table of things that happen to an actor, such as `{ health = -1, text = "A thorn pricks you." }`.

    Numbers may be negative, except where noted. In Python, give a field of your own table this type, and it accepts
    the keys of every effect that was added with `app.add_effect`. Emit `ApplyEffects` to make them happen.
    """

    text: Text = Field("", description="The text that the player reads after the effects have happened.")

    @cached_property
    def given(self) -> list[Effect]:
        """Returns the effects that this table sets, in the order in which their kinds were added to the app."""
        effects = []
        # `_combined_model` in schema.py lists the kinds of effect in `__added__`.
        for kind in getattr(type(self), "__added__", ()):
            values = {key: getattr(self.own(kind), key) for key in kind.model_fields}
            defaults = {key: info.get_default(call_default_factory=True) for key, info in kind.model_fields.items()}
            if values != defaults:
                effects.append(kind.model_construct(**values))
        return effects

    def find(self, kind: type[EffectKind]) -> EffectKind | None:
        """Returns the effect of this class, or None if the table does not set it."""
        return next((effect for effect in self.given if isinstance(effect, kind)), None)


class ChanceEffects(Effects):
    """A table that takes all the keys of Effects, and also the chance that they happen.

    Effects that suit only a party skip other actors. If you use this type in a table of your own, your code must roll
    the chance.
    """

    chance: Chance = Field(
        1, description="The probability that the effects happen. A party rolls once for all its heroes."
    )
