"""The one test of a place, as the rules write it. systems/terrain/places.py carries it out."""

from functools import cached_property
from typing import Annotated, ClassVar

from pydantic import Field

from components.rules.values import PAIR, WORD, Range, Table, by_type, name_in, shaped, whole_range

FURTHEST_REACH = 12

Word = Annotated[str, name_in(WORD)]
FieldId = Annotated[str, name_in("field")]
Distances = Annotated[
    dict[Word, Annotated[int, Field(ge=0, le=FURTHEST_REACH)]],
    shaped(dict, "words with distances, such as { river = 2 }"),
]
Counts = dict[Word, Annotated[list[Annotated[int, Field(ge=0, le=6)]], whole_range("[2, 6]"), PAIR]]


class PlaceTest(Table):
    """All that are given must hold. A word is a terrain's id or tag, a site's or a state's id, "river" or "road"."""

    # Whether it is asked of the land as it grows, so that `check` can tell that it never holds.
    of_wild_land: ClassVar[bool] = True

    on: list[Word] | None = Field(None, description="The hex has one of these words.")
    beside: Annotated[list[Word] | Counts, by_type(list[Word], dict=Counts)] | None = Field(
        None, description="Some neighbour has one of these words. As a table: how many neighbours have each."
    )
    near: Distances = Field({}, description="Each word is within so many hexes, this one included.")
    far_from: Distances = Field({}, description="None is within so many. With 0: it is not on this hex.")
    where: dict[FieldId, Range] = Field({}, description="For each climate field, the values that suit.")

    @cached_property
    def furthest(self) -> int:
        """How far from a hex the test looks."""
        return max([int(self.beside is not None), *self.near.values(), *self.far_from.values()])

    @property
    def words_named(self) -> set[str]:
        return {*(self.on or ()), *(self.beside or ()), *self.near, *self.far_from}

    @cached_property
    def words_needed(self) -> list[tuple[list[str], int]]:
        """Groups of words, each with a distance within which one of its words must stand."""
        needed = [] if self.on is None else [(self.on, 0)]
        if isinstance(self.beside, dict):
            needed += [([word], 1) for word, (least, _) in self.beside.items() if least]
        elif self.beside is not None:
            needed.append((self.beside, 1))
        return needed + [([word], distance) for word, distance in self.near.items()]
