"""Effects: what an event, or anything else in the rules, can do to an actor. Plugins add to the list."""

from functools import cached_property
from typing import ClassVar, TypeVar

from pydantic import Field

from components.rules.values import Chance, Table, Text


class Effect(Table):
    """Base of one kind of effect. Its fields are its TOML keys, and it applies when one differs from its default."""

    # It passes by a target that lacks this component.
    needs: ClassVar[type | None] = None

    def apply(self, target: int) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs the method apply(self, target)")

    def inflict(self, target: int, cause: str) -> None:
        """Override it in place of `apply` to learn what brought the effect about."""
        self.apply(target)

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
