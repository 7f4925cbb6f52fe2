"""Tests the migrations and the decoder directly, on the data of a save before any game is made from it."""

import gzip
import json
import re
from base64 import b64decode
from dataclasses import fields, is_dataclass
from pathlib import Path
from zlib import crc32

import pytest

from components.saving import saved_names
from game import Game
from game.mods.loading import load_mods
from game.saves.migrations import from_version_1, migrate
from game.saves.packing import unpack
from game.saves.save_file import read_save
from game.saves.saved_rules import decoder_for
from systems import rules
from systems.expedition.expedition_plugin import ENTRIES, TABLES
from tests.support.saves import SAVES, OldSave, editing_version_1, released_bytes

EVERY_SAVE = sorted(
    f"{path.parent.name.removeprefix('release-')}/{path.name.removesuffix('.json.gz')}"
    for path in SAVES.glob("release-*/*.json.gz")
)


def components_named(name, save):
    return [data for data, _ in save.state.components if data.get("type") == name]


@pytest.mark.parametrize("name", EVERY_SAVE)
def test_no_copy_of_the_rules_has_a_deleted_key(released_save, name):
    save = read_save(released_save(name))
    rules_files = [file for stored in save.mods for file in stored.sheets]
    for document in (save.state.rules, save.state.retired, save.log.origin.rules, *rules_files):
        for table, model in TABLES.items():
            assert document.get(table, {}).keys() <= model.model_fields.keys()
        for table in ("difficulty", "rite"):
            for entry in document.get(table, {}).values():
                assert entry.keys() <= ENTRIES[table].model_fields.keys()
        assert document.get("hint", {}) == {}
        assert not re.search(r'"seeds": [23]', json.dumps(document))


def test_a_stored_mod_loses_the_deleted_keys_and_keeps_its_own(tmp_path):
    old = OldSave("0.2.0/road")
    rules_file = {
        "blight": {"speed": 2},
        "leg": {"greaves": 2},
        "class": {"climber": {"movement": "swift"}},
        "hint": {"dig": {"when": "root", "text": "Dig."}, "rest": {"when": "tired", "text": "Rest."}},
    }
    old.data["mods"].append({"id": "own", "name": "own", "sheets": [rules_file]})
    merged = old.state["rules"]
    merged["leg"] = dict(rules_file["leg"])
    merged["class"]["climber"]["movement"] = "swift"
    merged["hint"].update(rules_file["hint"])
    path = old.write(tmp_path)
    assert read_save(path).mods[1].sheets[0]["blight"] == {}

    game = Game.load(path)
    assert game.notes == ['The mod "own" is not loaded. Its rules stay as they were saved.']
    assert list(rules().named("hint")) == ["rest"]
    assert rules().document["@leg"] == {"greaves": 2}
    assert rules().document["class"]["climber"]["@movement"] == "swift"


@pytest.mark.parametrize(("name", "is_ending"), [("night", True), ("road", False)])
def test_a_save_from_the_middle_of_a_turns_end_says_so(released_save, name, is_ending):
    (turn,) = components_named("turn", read_save(released_save(f"0.2.0/{name}")))
    assert turn["fields"].get("is_ending", False) == is_ending


@pytest.mark.parametrize("turn", [None, 2.5])
def test_a_loosely_annotated_value_of_a_mod_that_was_since_edited_stays(released_save, turn):
    path = released_save("0.1.0/seasons")
    path.write_text(re.sub(r'\{"turn":\d+', f'{{"turn":{json.dumps(turn)}', path.read_text()))
    with editing_version_1(path) as game:
        game["mods"][0]["code"] = "other"
    save = read_save(path)
    loaded_mods = load_mods([SAVES / "release-0.1.0/mods/seasons"])
    (calendar,) = components_named("seasons.Calendar", save)
    assert decoder_for(save, loaded_mods).decode(calendar).turn == turn


def saved_field_names(saved_class):
    _, renamed = saved_names(saved_class)
    return [renamed.get(field.name, field.name) for field in fields(saved_class)]


def test_the_names_in_a_save_change_only_on_purpose(released_save):
    """If this fails after a renaming, keep the old name with saved_as, or write a migration."""
    names = load_mods().app.saved_classes.names
    classes = {name: saved_class for saved_class, name in names.items() if name.islower()}
    lines = [
        " ".join([name, *saved_field_names(saved_class)])
        for name, saved_class in sorted(classes.items())
        if is_dataclass(saved_class)
    ]
    assert lines == (SAVES / "saved-names.txt").read_text().splitlines()

    for name in EVERY_SAVE:
        if name.startswith("0.1.0/"):
            components = read_save(released_save(name)).state.components
            saved = {data["type"] for data, _ in components if data.get("type")}
            # The name of a mod's class has a dot.
            assert {name for name in saved if "." not in name} <= classes.keys()


@pytest.mark.parametrize(
    ("name", "checksum"),
    [("ambush", 1973872157), ("road", 4049863885), ("seasons", 3948169061), ("wildfire", 3742444240)],
)
def test_the_migration_gives_the_rules_that_it_gave_in_release_0_2_0_whatever_todays_are(name, checksum):
    game = from_version_1.read(json.loads(released_bytes(f"0.1.0/{name}")))
    from_version_1.upgrade(game)
    assert crc32(json.dumps(game["state"]["rules"]).encode()) == checksum


def test_no_migration_reads_todays_classes_or_rules():
    imported = set()
    for path in Path(from_version_1.__file__).parent.glob("*.py"):
        imported.update(re.findall(r"^(?:from|import) ((?:game|systems|components|assets)\S*)", path.read_text(), re.M))
    own = {name for name in imported if name.startswith("game.saves.migrations")}
    assert imported - own == {"game.saves.packing"}


def test_another_mods_season_whose_changes_are_not_terrains_gains_no_rule():
    contents = json.loads(gzip.decompress((SAVES / "season-changes/0.2.0.json.gz").read_bytes()))
    game = unpack(b64decode(contents["game"]))
    game["state"]["rules"]["season"]["sale"] = {"changes": {"price": 2, "grass": {"price": 3}}}
    migrate(game, 2)
    assert [name for name in game["state"]["rules"]["change"] if name.startswith("sale")] == []
