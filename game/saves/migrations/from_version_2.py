"""From the saves of release 0.2.0 to version 3."""

import numpy as np

from game.saves.encoding import Json
from game.saves.migrations import version_2_runs
from game.saves.migrations.saved_components import fields_by_entity
from game.saves.packing import pack_as_array


def upgrade(game: Json) -> None:
    _keep_setup(game)
    _mark_turns_in_history(game)
    version_2_runs.upgrade(game)
    _mark_an_ending_turn(game)


def _keep_setup(game: Json) -> None:
    """The commands that set a game up were kept only at the head of its log, which may have been cut since."""
    log = game["log"]
    setup = []
    for command in [] if log["origin"].get("state") else log["commands"]:
        if command["type"] == "start":
            break
        setup.append(command)
    game["setup"] = pack_as_array(setup or _muster(game))
    # Today's rules cannot run the old commands again, so the log starts here.
    log["commands"] = []
    log["trail"] = np.empty(0, np.uint32)
    log["size"] = 0
    log["origin"]["state"] = None


def _muster(game: Json) -> list[Json]:
    """The command that would give a run its party again. Other games have none."""
    parties = fields_by_entity(game, "party")
    if not parties:
        return []
    (party,) = parties.values()
    kinds = sorted(fields_by_entity(game, "kind").items())
    classes = [kind["id"] for _, kind in kinds if kind["table"] == "class"]
    return [{"type": "muster", "fields": {"classes": {"tuple": classes}, "difficulty": party["difficulty"]}}]


def _mark_turns_in_history(game: Json) -> None:
    """A stroke in the sandbox's history was a turn if the next one began in a later turn."""
    for history in fields_by_entity(game, "history").values():
        (turn,) = fields_by_entity(game, "turn").values()
        next_turn = turn["number"]
        for stroke in reversed(history["done"]):
            began = stroke["fields"].get("turn") or next_turn
            stroke["fields"]["automatic"] = began < next_turn
            next_turn = began


def _mark_an_ending_turn(game: Json) -> None:
    """Only a waiting stage showed that the turn was ending."""
    if any(beat["type"] == "stage" for beat in game["state"]["beats"]):
        for turn in fields_by_entity(game, "turn").values():
            turn["is_ending"] = True
