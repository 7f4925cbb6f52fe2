"""Effects: what an event, or anything else in the rules, can do to an actor. Plugins add to the list."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeVar

from pydantic import Field

from components.grid import HexPos
from components.rules.values import Chance, Table, Text


@dataclass(frozen=True)
class Hit:
    """Effects on their way to a target. In an action, `source` does it from `origin`, to a target on `pos`.

    `times` is how often they count, and `taken` has the hexes of the other actors.
    """

    target: int
    cause: str = "mishap"
    source: int | None = None
    origin: HexPos | None = None
    pos: HexPos | None = None
    taken: tuple[HexPos, ...] = ()
    times: int = 1


@dataclass(frozen=True)
class Foreseen:
    """What an effect would do. `worth` is in coins, to the target's side. `path` is where the target would go."""

    text: str
    worth: float = 0
    wounds: int = 0
    path: tuple[HexPos, ...] = ()


class Effect(Table):
    """Base of one kind of effect. Its fields are its TOML keys, and it applies when one differs from its default."""

    # It passes by a target that lacks this component.
    needs: ClassVar[type | None] = None

    def apply(self, target: int) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs the method apply(self, target)")

    def inflict(self, hit: Hit) -> None:
        """Override it in place of `apply` to learn what brought the effect about."""
        for _ in range(hit.times):
            self.apply(hit.target)

    def foresee(self, hit: Hit, turn_worth: float) -> Foreseen:
        """For an action's preview and for bots. Override it if the effect wounds, moves, or depends on the place."""
        return Foreseen(
            f"{hit.times} × " * (hit.times > 1) + self.describe(), self.worth(hit.target, turn_worth) * hit.times
        )

    def describe(self) -> str:
        """How it reads in a list, such as "+2 gold"."""
        return ", ".join(f"{key} {value}" for key, value in self)

    def worth(self, target: int, turn_worth: float) -> float:
        """What a bot would pay for it, in coins. It would pay `turn_worth` for a turn."""
        return 0

    def in_vain(self, target: int) -> str | None:
        """Why it would do nothing now, so that it is not for sale."""
        return None


E = TypeVar("E", bound=Effect)


class Effects(Table):
    """What happens. Numbers may be negative, except where noted."""

    text: Text = Field("", description="What the player reads afterwards.")

    @cached_property
    def given(self) -> list[Effect]:
        """In the order in which their kinds were added."""
        found = []
        for kind in getattr(type(self), "__added__", ()):
            values = {key: getattr(self.own(kind), key) for key in kind.model_fields}
            defaults = {key: info.get_default(call_default_factory=True) for key, info in kind.model_fields.items()}
            if values != defaults:
                found.append(kind.model_construct(**values))
        return found

    def find(self, kind: type[E]) -> E | None:
        return next((effect for effect in self.given if isinstance(effect, kind)), None)


class ChanceEffects(Effects):
    """Any effects, and how likely they are. Those that only a party can take pass others by."""

    chance: Chance = Field(1, description="That they happen. A party rolls once for all its heroes.")
