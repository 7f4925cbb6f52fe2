"""Tests the analysis of a `PlaceTest` directly: its verdicts must agree with `suits` on generated land."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components import HexPos, PlaceTest
from game.mods.place_analysis import PlaceTestAnalysis
from systems import suits
from tests.support.worlds import world_of

WORDS = st.sampled_from(["grass", "forest", "ocean", "open", "land", "water", "wooded", "fertile", "river", "ruin"])
WORD_LISTS = st.lists(WORDS, min_size=1, max_size=2)
DISTANCES = st.dictionaries(WORDS, st.integers(0, 2), max_size=2)
COUNTS = st.dictionaries(WORDS, st.lists(st.integers(0, 6), min_size=2, max_size=2).map(sorted), max_size=3)


@cache
def base_land():
    return world_of(seed="7").generate(HexPos(-30, -30), 60, 60)


@pytest.mark.slow
@settings(max_examples=400)
@given(on=st.none() | WORD_LISTS, beside=st.none() | WORD_LISTS | COUNTS, near=DISTANCES, far_from=DISTANCES)
def test_the_engine_agrees_with_every_verdict(on, beside, near, far_from):
    land = base_land()
    written = {"on": on, "beside": beside, "near": near, "far_from": far_from}
    test = PlaceTest.model_construct(**written)
    analysis = PlaceTestAnalysis(land.rules, test, "x")
    if analysis.why_impossible():
        assert not suits(test, land).any()
        return
    for finding in analysis.redundant_conditions():
        table, word = finding.keys[0]
        written[table] = {other: value for other, value in written[table].items() if other != word}
    assert (suits(PlaceTest.model_construct(**written), land) == suits(test, land)).all()
