"""Roads, states and the flow of rivers, in every format."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from components import HexPos, Layout, River, Road, Site, States, UserError
from tests.game.maps.map_fixtures import FORMATS, LAWN, ROW, as_written_and_as_tiled_saves_it, layer, rgba, run_tiled
from tests.support.map_files import BASE_RULES, export_map, import_map, limit_tiled_layers, open_map
from tests.support.mod_loading import rules_of
from tests.support.worlds import world_of

MORE_KINDS = '[road."route 1"]\ncolor = "#ff00ff"\n[state.wet]\nlasts = 2\ncolor = "#0000ff"\n[state."a+b"]'


def read_csv_column(mod, column, cells, rules=BASE_RULES):
    """Imports a CSV map of grass with one more column. `cells` has that column's text for each hex."""
    rows = "".join(f'{q},{r},grass,"{cell}"\n' for (q, r), cell in cells.items())
    return import_map(mod(f"q,r,terrain,{column}\n{rows}", "typed.csv"), rules)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_part_of_the_world_keeps_its_roads_names_and_flows(hexfarer, suffix):
    assert hexfarer("map", "--seed", 7, "--radius", 45, "-o", f"w.{suffix}").code == 0
    world = world_of(seed="7")
    hexes = HexPos(0, 0).spiral(45)

    def generated(component_class):
        found = {pos: world.land_at(pos).attached[component_class].get(pos) for pos in hexes}
        return {pos: component for pos, component in found.items() if component}

    roads = generated(Road)
    sites = generated(Site)
    rivers = generated(River)
    assert roads
    assert max(river.flow for river in rivers.values()) > 1
    for path in as_written_and_as_tiled_saves_it(Path(f"w.{suffix}")):
        imported = import_map(path)
        drawn = imported.drawn
        assert dict(drawn.roads) == roads
        assert dict(drawn.sites) == sites
        assert imported.notes == []
        assert {pos: river.flow for pos, river in drawn.rivers} == {pos: river.flow for pos, river in rivers.items()}


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_shape_of_road_and_mix_of_states_lasts(mod, tmp_path, suffix):
    rules = rules_of(mod(MORE_KINDS))
    hexes = [HexPos(2 * (bits // 8), 2 * (bits % 8)) for bits in range(64)]
    # The six bits of a number say which sides a road has.
    shapes = [tuple(side for side in range(6) if bits >> side & 1) for bits in range(64)]
    roads = tuple(zip(hexes, map(Road, ["trade", "route 1"] * 32, shapes), strict=True))
    states = ((hexes[0], States(("a+b", "burning"), (("burning", 1),))), (hexes[1], States(("wet",), (("wet", 2),))))
    drawn = replace(LAWN, tiles=tuple((pos, "grass") for pos in hexes), roads=roads, states=states)
    for path in as_written_and_as_tiled_saves_it(export_map(tmp_path / f"m.{suffix}", drawn, rules)):
        imported = import_map(path, rules)
        assert imported.drawn.roads == roads
        assert imported.drawn.states == states
        assert imported.notes == []


def test_a_map_with_none_of_them_gains_only_the_road_column(tmp_path):
    timer_only = replace(LAWN, states=((ROW[0], States((), (("burning", 3),))),))
    header, first, *_ = export_map(tmp_path / "m.csv", timer_only).read_text().splitlines()
    assert header == "q,r,terrain,site,river,mark,name,road"
    assert first == "0,0,grass,,,,,"
    document = json.loads(export_map(tmp_path / "m.tmj", timer_only).read_text())
    assert [tiled_layer["name"] for tiled_layer in document["layers"]] == ["Terrain", "Sites", "Rivers"]
    assert [path.name for path in tmp_path.glob("*.png")] == ["m-tiles.png"]


@pytest.mark.parametrize("cell", ["trade", " TRADE ", "x", "TRUE", "1", "road"])
def test_a_bare_road_joins_its_neighbours_and_a_spur_makes_no_triangle(mod, cell):
    imported = read_csv_column(
        mod, "road", dict.fromkeys([*ROW[:4], HexPos(1, 1)], cell) | {ROW[4]: "FALSE", ROW[5]: "0"}
    )
    sides = {pos: road.sides for pos, road in imported.drawn.roads}
    assert sides == {ROW[0]: (0,), ROW[1]: (0, 1, 3), ROW[2]: (0, 3), ROW[3]: (3,), (1, 1): (4,)}
    assert imported.notes == []


@pytest.mark.parametrize("cell", ["trade to 0 3", "Trade 3,0", "trade: 0+3", "to 03", "x 0 3"])
def test_sides_can_be_typed_in_several_ways(mod, cell):
    assert read_csv_column(mod, "road", {ROW[0]: cell}).drawn.roads == ((ROW[0], Road("trade", (0, 3))),)


def test_a_one_sided_link_stays_as_written_and_is_listed_unless_it_leads_off_the_map(mod):
    imported = read_csv_column(mod, "road", {ROW[0]: "trade to 0 3", ROW[1]: "trade to 0", ROW[2]: "trade"})
    assert [road.sides for _, road in imported.drawn.roads] == [(0, 3), (0,), (3,)]
    assert [note.rpartition(": ")[2] for note in imported.notes] == ["0,0 to 1,0."]


def test_a_mere_mark_is_the_first_kind_of_road_and_says_so_if_there_are_several(mod):
    imported = read_csv_column(mod, "road", {ROW[0]: "x", ROW[2]: "route 1"}, rules_of(mod(MORE_KINDS)))
    assert [road.id for _, road in imported.drawn.roads] == ["trade", "route 1"]
    assert 'are taken for "trade": "x"' in imported.notes[0]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("road", "trad to 0 3", 'line 2: there is no road "trad". Did you mean "trade"'),
        ("road", "trade to 0 6", "line 2: the sides of a road are 0 to 5"),
        ("road", "3", 'line 2: there is no road "3"'),
        ("state", "planted + burnin", 'line 2: there is no state "burnin". Did you mean "burning"'),
        ("river", "to 3 flow 0", 'line 2: a river is .* not "to 3 flow 0"'),
    ],
)
def test_a_cell_that_means_nothing_is_refused_by_its_line(mod, column, cell, cause):
    with pytest.raises(UserError, match=cause):
        read_csv_column(mod, column, {ROW[0]: cell})


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_road_or_a_state_that_had_left_the_rules_is_listed_or_opens_once_it_is_back(mod, tmp_path, suffix):
    before = rules_of(mod(MORE_KINDS))
    drawn = replace(
        LAWN,
        roads=((ROW[0], Road("route 1", (3,))),),
        states=((ROW[1], States(("a+b", "burning"), (("burning", 1),))),),
    )
    path = export_map(tmp_path / f"m.{suffix}", drawn, before.followed_by(BASE_RULES.document))
    assert import_map(path, before).drawn == drawn
    imported = import_map(path)
    assert imported.drawn.roads == ()
    assert imported.drawn.states == ((ROW[1], States(("burning",), (("burning", 1),))),)
    assert 'road "route 1" is left out' in imported.notes[0]
    assert 'state "a+b" is left out' in imported.notes[0]


def test_a_drawn_river_widens_where_its_branches_join(mod):
    cells = {ROW[0]: "to 0", (1, -1): "to 1", ROW[1]: "to 0", ROW[2]: "to 0 flow 5", (3, -1): "to 1", ROW[3]: "pond"}
    flows = {pos: river.flow for pos, river in read_csv_column(mod, "river", cells).drawn.rivers}
    assert flows == {ROW[0]: 1, (1, -1): 1, ROW[1]: 2, ROW[2]: 5, (3, -1): 1, ROW[3]: 6}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_drawn_state_acts_runs_out_and_is_written_again(hexfarer, mod, suffix):
    rules = mod(MORE_KINDS + '\n[change.seep]\nbeside = ["wet"]\nset = "a+b"')
    source = mod("q,r,terrain,state\n0,0,desert,Wet\n1,0,desert,\n2,0,desert,", "wet.csv")
    for turns, states in ((1, {(0, 0): ("wet",), (1, 0): ("a+b",)}), (2, {(1, 0): ("a+b",)})):
        assert hexfarer("map", "--mod", rules, "--map", source, "--turns", turns, "-o", f"m.{suffix}").code == 0
        drawn = import_map(Path(f"m.{suffix}"), rules_of(rules)).drawn
        assert {pos: on_hex.ids for pos, on_hex in drawn.states} == states


def test_an_object_whose_class_is_a_state_lays_it_on_any_tiled_map(draw):
    path = draw(f'{layer([1] * 6)}<objectgroup><object type="Burning" x="16" y="16"/></objectgroup>')
    assert open_map(path).states == ((HexPos(0, 0), States(("burning",), (("burning", 1),))),)


def repainted_export(hexfarer, mod, orientation, classes_and_flips):
    """Returns the JSON of an exported 9 by 9 map, with its layer of roads repainted as a user would in Tiled."""
    offset = "odd-q" if orientation == "flat" else "odd-r"
    hexes = [HexPos.from_offset(col, row, offset) for col in range(9) for row in range(9)]
    source = mod("q,r,terrain,road\n" + "".join(f"{q},{r},grass,x\n" for q, r in hexes), "lawn.csv")
    hexfarer("map", "--map", source, "--orientation", orientation, "-o", "m.tmj")
    document = json.loads(Path("m.tmj").read_text())
    roads = document["layers"][1]
    tileset = document["tilesets"][1]
    gids = {tile["type"]: tileset["firstgid"] + tile["id"] for tile in tileset["tiles"]}
    data = [0] * (roads["width"] * roads["height"])
    for (col, row), (text, flips) in classes_and_flips.items():
        data[row * roads["width"] + col] = gids[text] | flips << 28
    roads.update(data=data, encoding="csv", compression="")
    return document


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_a_flipped_or_turned_road_leads_where_tiled_draws_it(hexfarer, mod, orientation):
    cells = {(1 + flips // 4 * 2, 1 + flips % 4 * 2): ("trade to 0 1 3", flips) for flips in range(16)}
    path = mod(json.dumps(repainted_export(hexfarer, mod, orientation, cells)), "m.tmj")
    run_tiled("tmxrasterizer", path, "tiled.png")
    drawn = open_map(path)
    image = Image.open("tiled.png").convert("RGBA")
    layout = Layout("flat", 64, 56) if orientation == "flat" else Layout("pointy", 56, 64)
    xs, ys = layout.to_pixels(*np.array([pos for pos, _ in drawn.tiles]).T)
    left = image.getbbox()[0] + layout.width / 2 - xs.min()
    top = image.getbbox()[1] + layout.height / 2 + ys.max()
    assert len({road.sides for _, road in drawn.roads}) == 12
    for pos, road in drawn.roads:
        ends = 0.8 * np.array(layout.edge_midpoints(pos)) + 0.2 * np.array(layout.center(pos))
        paved = [image.getpixel((left + x, top - y)) == rgba(BASE_RULES.road["trade"].color) for x, y in ends]
        assert tuple(np.flatnonzero(paved)) == road.sides


def test_the_joining_tile_joins_and_one_on_no_ground_is_listed(hexfarer, mod):
    document = repainted_export(hexfarer, mod, "pointy", dict.fromkeys([(2, 2), (3, 2), (4, 2)], ("trade", 0)))
    assert [road.sides for _, road in open_map(mod(json.dumps(document), "m.tmj")).roads] == [(0,), (0, 3), (3,)]
    ground = document["layers"][0]
    ground.update(data=[1] + [0] * (ground["width"] * ground["height"] - 1), encoding="csv", compression="")
    imported = import_map(mod(json.dumps(document), "m.tmj"))
    assert imported.drawn.roads == ()
    assert "have no tile, so what is on them is left out" in imported.notes[0]


def test_an_export_whose_ground_just_fits_the_limit_opens_with_its_roads_and_states(monkeypatch, tmp_path):
    drawn = replace(LAWN, roads=((ROW[0], Road("trade")),), states=((ROW[0], States(("burning",), (("burning", 1),))),))
    path = export_map(tmp_path / "m.tmj", drawn)
    document = json.loads(path.read_text())
    limit_tiled_layers(monkeypatch, document["width"] * document["height"])
    assert open_map(path) == drawn


@pytest.mark.parametrize(
    "more",
    [
        {"roads": ((ROW[1], Road("trade", (0, 3))),)},
        {"states": ((ROW[1], States(("burning",), (("burning", 1),))),)},
        {"states": ((ROW[1], States(("planted",))),)},
        {"sites": ((ROW[5], Site("ruin", "Oakham")),)},
    ],
)
def test_the_picture_shows_it_on_the_map(tmp_path, more):
    plain = replace(LAWN, sites=((ROW[5], Site("ruin")),))

    def picture_of(drawn):
        pixels = np.asarray(Image.open(export_map(tmp_path / "m.png", drawn)))
        # Cropping to 280 pixels leaves out the legend, which would differ too.
        return pixels[:190, :280]

    differs = picture_of(plain) != picture_of(replace(plain, **more))
    assert differs.any(axis=2).sum() > 100
