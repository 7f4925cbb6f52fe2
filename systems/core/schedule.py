"""The order of systems in a frame: by phase, then by named dependencies, then as they were added."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import esper

from components.errors import UserError, suggestion
from systems.core.mail import CollectionSystem, DeliverySystem

Phase = Literal["input", "picking", "rules", "generation", "render"]
PHASES: tuple[Phase, ...] = get_args(Phase)
PLAY_PHASES: tuple[Phase, ...] = ("rules", "generation")


@dataclass
class Slot:
    """A named place in the frame. It outlasts its system, so that others can still be ordered by it."""

    name: str
    system: esper.Processor | None
    phase: Phase
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    owner: str = ""


@dataclass
class Schedule:
    slots: dict[str, Slot] = field(default_factory=dict)

    def add(self, slot: Slot) -> None:
        if slot.phase not in PHASES:
            raise UserError(f'{slot.name}: there is no phase "{slot.phase}". {suggestion(str(slot.phase), PHASES)}')
        if slot.name in self.slots:
            raise UserError(f"Two systems are named {slot.name}. Rename one, or use app.replace_system.")
        self.slots[slot.name] = slot

    def named(self, name: str, wanted_by: str, mod: str) -> Slot:
        """A system whose name was taken is "mod:Name". By a bare name, a mod means its own if it has one."""
        name = f"{mod}:{name}" if f"{mod}:{name}" in self.slots else name
        if name in ("DeliverySystem", "CollectionSystem"):
            raise UserError(f"{name} carries the mail around the play phases, and cannot be moved or named.")
        if name not in self.slots:
            raise UserError(f'{wanted_by} names "{name}", which is not a system here. {suggestion(name, self.slots)}')
        return self.slots[name]

    def ordered(self, phases: tuple[Phase, ...]) -> list[Slot]:
        """The filled slots of these phases in running order, with the mail around the play phases."""
        slots = self._sorted([slot for slot in self.slots.values() if slot.phase in phases])
        running = []
        for phase in phases:
            if phase == "rules":
                running.append(Slot("DeliverySystem", DeliverySystem(), phase))
            running += [slot for slot in slots if slot.phase == phase and slot.system]
            if phase == "generation":
                running.append(Slot("CollectionSystem", CollectionSystem(), phase))
        return running

    def _sorted(self, slots: list[Slot]) -> list[Slot]:
        earlier: dict[str, list[Slot]] = {name: [] for name in self.slots}
        for slot in slots:
            pairs = [(self.named(name, slot.name, slot.owner), slot) for name in slot.after]
            pairs += [(slot, self.named(name, slot.name, slot.owner)) for name in slot.before]
            for first, second in pairs:
                if PHASES.index(first.phase) > PHASES.index(second.phase):
                    raise UserError(
                        f"{first.name} cannot run before {second.name}: "
                        f"the {first.phase} phase comes after the {second.phase} phase."
                    )
                earlier[second.name].append(first)

        placed: dict[str, Slot] = {}

        def place(slot: Slot, waiting: tuple[str, ...]) -> None:
            if slot.name in waiting:
                cycle = (*waiting[waiting.index(slot.name) :], slot.name)
                raise UserError(f"These systems wait for each other: {' after '.join(cycle)}.")
            if slot.name not in placed:
                for other in earlier[slot.name]:
                    place(other, (*waiting, slot.name))
                placed[slot.name] = slot

        for slot in slots:
            place(slot, ())
        return list(placed.values())
