"""Tests directly, on random input, how a map file spells roads, rivers and names."""

import csv
import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from components import HexPos, River, Road, Site
from components.features import sanitize_name
from game.maps.notation import find_dead_ends, format_rivers, join_rivers, join_roads, parse_river
from tests.game.maps.map_fixtures import FORMATS, LAWN, ROW
from tests.support.map_files import export_map, open_map

PATCH = HexPos(0, 0).spiral(2)


@given(st.dictionaries(st.sampled_from(PATCH), st.booleans()))
def test_joining_is_two_sided_and_leaves_no_loose_road_cut_off_from_a_neighbour(is_loose):
    """A loose road is one that was written without its sides."""
    loose_hexes = [pos for pos in is_loose if is_loose[pos]]
    roads = join_roads(dict.fromkeys(is_loose, Road("trade")), loose_hexes)
    assert find_dead_ends(roads) == []
    linked = {pos: {pos.neighbors()[side] for side in road.sides} for pos, road in roads.items()}
    for pos in roads:
        for neighbor in roads.keys() & set(pos.neighbors()):
            is_linked = neighbor in linked[pos]
            is_linked_by_a_third = bool(linked[pos] & linked[neighbor])
            if is_loose[pos] or is_loose[neighbor]:
                assert is_linked != is_linked_by_a_third
            else:
                assert not is_linked


@given(st.dictionaries(st.sampled_from(PATCH[:7]), st.tuples(st.none() | st.integers(0, 5), st.integers(1, 3))))
def test_any_flows_last_even_round_a_circle(courses):
    rivers = {pos: River((), side, flow=flow) for pos, (side, flow) in courses.items()}
    back = join_rivers({pos: parse_river(text) for pos, text in format_rivers(rivers)})
    assert {pos: (river.outflow, river.flow) for pos, river in back} == courses


@pytest.mark.slow
@given(name=st.text("'\"=+-@;, 1a\t\n\x00\uffff<&é", max_size=6) | st.text())
@example(name='=HYPERLINK("x")')
@example(name="a;=1+1")
@example(name="'s-Hertogenbosch")
def test_any_name_lasts_as_one_line_that_no_spreadsheet_runs(tmp_path_factory, name):
    folder = tmp_path_factory.getbasetemp()
    for suffix in FORMATS:
        path = export_map(folder / f"named.{suffix}", replace(LAWN, sites=((ROW[0], Site("ruin", name)),)))
        assert open_map(path).sites == ((ROW[0], Site("ruin", sanitize_name(name))),)
    for delimiter in ",;":
        rows = csv.reader(path.read_text("utf-8").splitlines(), delimiter=delimiter)
        assert [cell for row in rows for cell in row if re.match(r"\s*[-=+@]", cell)] == []
