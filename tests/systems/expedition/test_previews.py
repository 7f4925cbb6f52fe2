"""Every preview is compared with what then happens, in random crowded positions."""

from collections import Counter
from random import Random

import esper
import pytest

from components import Ending, Fog, Health, HexPos
from components.actors import Acted, Conditions, Damaged, Hunting, Moved, Spent
from components.expedition import (
    Act,
    AllStrike,
    BeaconRule,
    BoonRule,
    Choose,
    ClassRule,
    Encounter,
    EndDay,
    Guardian,
    LevelRule,
    MonsterRule,
    Muster,
    Plant,
    SeedRule,
    Today,
    Vein,
    WalkTo,
)
from game import Game
from systems import (
    cell_at,
    edge_between,
    has_resource,
    is_known,
    remove_resource,
    resource,
    rules,
    set_cells,
    set_state,
    set_terrain,
    tile_at,
)
from systems.actors import actions_of, can_enter, can_see, conditions_of, move_to, reveal, standing, uses_of
from systems.expedition import (
    beacons,
    days_until_blight,
    here,
    heroes,
    monsters,
    next_beacon,
    spawn_monster,
    stores,
    the_party,
    veins,
    villages,
)
from tests.support.marks import slow_after
from tests.support.meadow import health_of, kind_of, take_boon, watch
from tests.support.mod_loading import rules_of
from tests.support.run_state import (
    beacons_lit,
    chronicle_lines,
    has_refusal,
    known_monsters,
    place_vein,
    preview,
    previewed_clocks,
    refresh_party,
    terrain_grown_by,
)

# The party sees and plants no further than it must, so that the mist lies close round it.
MISTY = "party.sight = 1\nshaping.plant_reach = 1\n"
# A chance cannot be previewed exactly, so here a night in a swamp always brings fever.
CERTAIN_FEVER = "terrain.swamp.on_rest.chance = 1\n"
# Here protections are gained and lost in the middle of walks, fights and nights.
EXCEPTIONS = """
condition.warded = { turns = 1 }
condition.poison.each_turn.unless = ["warded", "scout"]
condition.fever.each_turn.unless = ["poison", "tent"]
terrain.swamp.on_rest = { chance = 1, unless = ["warded", "ranger"] }
terrain.swamp.on_enter = { wounds = 2, cure = "warded", unless = ["knight"] }
terrain.lava_flow.on_enter.unless = ["warded", "mired", "climber"]
state.burning.on_rest.unless = ["warded", "fever", "forager"]
state.burning.on_enter = { wounds = 1, unless = ["warded", "knight"] }
state.snare.on_enter.unless = ["warded", "poison", "scholar"]
state.fruit.on_enter.condition = "warded"
action.strike.success.condition = "warded"
action.shove.success.condition = "warded"
"""
WORLDS = {
    "base": ((), ""),
    "misty": ((), MISTY),
    "harsh": (("harsh",), CERTAIN_FEVER + "edge.scarp.chance = 0.6"),
    "survival": (("survival",), "day = { days = 1, nights = 1 }"),
}
# Moves that are seldom possible get a high weight, so that they are nearly always made when they can be.
MOVE_WEIGHTS = {"strike": 1, "shove": 20, "gust": 20, "rockfall": 20}
MAX_GAMES = 12
DAYS = 30
# The long test fails unless each of these situations has come up and been checked.
SITUATIONS = {
    "a walk",
    "a walk over harmful ground",
    "a walk that reveals land",
    "a move",
    "an all-strike",
    "a planting",
    "a rotated planting",
    "a planting that changes a clock",
    "a vein burnt back",
    "a refusal",
    "a collision",
    "a push into harmful ground",
    "a push against a cliff",
    "a monster slain by day",
    "a monster slain by night",
    "a monster that the party's sight has left attacks",
    "a monster in the mist near the party",
    "a blow that misses after a throw",
    "the party pushed twice in a night",
    "the party pushed to the edge of the mist",
    "fire spreads",
    "a hero falls",
    "the last hero falls",
    "a vein takes the beacon",
    "a vein takes a village",
    "a beacon is lit",
    *(f"a night that was previewed with a {kind}" for kind in ("walk", "plant", "move", "all strike")),
    *(f"wounds from {cause}" for cause in ("snare", "burning", "hunger", "poison", "fever", "blight", "monsters")),
}


def landmark_hexes():
    return {*dict(beacons()), *villages()}


def ready_heroes():
    """Returns the standing heroes who have not made their move today."""
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def played_facts(units):
    """Returns the real game's state. `units` are the party and the monsters that the player knew of."""
    living = [unit for unit in units if esper.entity_exists(unit)]
    return {
        "health": {actor: health_of(actor) for actor in (*heroes(), *living[1:])},
        "places": {unit: esper.component_for_entity(unit, HexPos) for unit in living},
        "conditions": {unit: conditions_of(unit) for unit in living},
        "hunting": {unit for unit in living if esper.has_component(unit, Hunting)},
        "veins": veins(),
        "clocks": [days_until_blight(vein.target) for vein in veins().values()],
        "lost": has_resource(Ending),
    }


def promised_facts(what_if):
    """Returns one state of a preview, in the same form as `played_facts`."""
    return {
        "health": {actor: what_if.health[actor] for actor in (*what_if.heroes, *what_if.monsters)},
        "places": what_if.places,
        "conditions": {unit: what_if.conditions[unit] for unit in what_if.places},
        "hunting": what_if.hunting & what_if.places.keys(),
        "veins": what_if.veins,
        "clocks": list(previewed_clocks(what_if).values()),
        "lost": what_if.is_lost,
    }


def describe_uses(uses):
    return [(use.actor, use.action, use.power) for use in uses]


class Promise:
    """A record of what a preview says. It is made at once, since a preview is valid only until the game changes."""

    def __init__(self, what_if, units):
        self.units = units
        self.facts = promised_facts(what_if)
        self.cells = {pos: what_if.land.cell_at(pos) for pos in resource(Fog).known}
        assert what_if.is_certain

    def check(self, context):
        played = played_facts(self.units)
        for name, promised in self.facts.items():
            assert promised == played[name], f"{name}, {context}"
        wrong = {pos: (cell, cell_at(pos)) for pos, cell in self.cells.items() if cell != cell_at(pos)}
        assert wrong == {}, f"cells, {context}"


class Trial:
    """One game, in which random days are set up and played. `seen` counts the situations that have come up."""

    def __init__(self, mods, seed, classes, level):
        self.rng = Random(seed)
        self.seed = seed
        self.seen = Counter()
        self.game = Game(seed, mods, setup=[Muster(classes, level=level)])
        self.events = watch(self.game, object)
        self.leg = 0

    @property
    def is_over(self):
        return has_resource(Ending) or beacons_lit() != self.leg

    def play_day(self):
        """Sets up a position, and checks the previews of a few random commands and then of the night."""
        self.set_scene()
        night = None
        kinds = [kind for kind in ("walk", "plant", "move", "move", "move", "all strike") if self.rng.random() < 0.5]
        kinds = self.rng.choice([kinds, kinds, kinds, ["plant", "walk"], ["walk", "plant"]])
        if self.rng.random() < 0.3:
            self.rng.shuffle(kinds)
        for kind in kinds:
            if not self.is_over:
                night = self.try_command(self.random_command(kind))
        if not self.is_over:
            if night:
                self.seen[f"a night that was previewed with a {kinds[-1]}"] += 1
            self.try_night(night)

    def set_scene(self):
        """Sets up a random position. A lost game is carried on, since starting a new game is slow."""
        remove_resource(Ending)
        self.leg = beacons_lit()
        for monster in monsters():
            esper.delete_entity(monster, immediate=True)
        # In a brawl the ground is open, and every monster throws the party about.
        is_brawl = self.rng.random() < 0.25
        self.place_veins()
        self.place_party()
        self.paint_land(roughness=0.05 if is_brawl else 0.35)
        self.place_mist()
        self.place_monsters(["boar", "boar", "warden", "lurker"] if is_brawl else list(rules().entries(MonsterRule)))
        self.weaken_party()
        self.game.settle()
        self.leave_site()

    def place_veins(self):
        for entity, vein in veins().items():
            head = self.rng.randrange(len(vein.line) - 1)
            progress = self.rng.choice([-100, 0, 0, 25])
            placed = Vein(vein.line, head, progress)
            place_vein(entity, placed)
            set_state(placed.behind, "blighted")
            set_state(placed.ahead, "blighted", held=False)

    def place_party(self):
        rng = self.rng
        vein = rng.choice(list(veins().values()))
        centre = rng.choice([next_beacon(), vein.behind[-1], rng.choice(vein.line), rng.choice(vein.line)])
        reveal(centre.spiral(4))
        self.game.settle()
        free = [pos for pos in centre.spiral(2) if pos not in landmark_hexes() and can_enter(the_party(), pos)]
        if free:
            esper.add_component(the_party(), rng.choice(free))
        reveal(here().spiral(5))
        self.game.settle()

    def paint_land(self, roughness):
        rng = self.rng
        seeds = ("pass", "pass", "moat", "hill", "hill", "crag", "larder", "larder")
        terrains = [terrain_grown_by(seed) for seed in seeds]
        terrains += [terrain for terrain in ("swamp", "lava_flow") if terrain in rules().terrain]
        taken = {pos for vein in veins().values() for pos in vein.behind}
        for pos in here().spiral(4):
            if pos in landmark_hexes() or cell_at(pos).site or pos in taken:
                continue
            set_cells({pos: cell_at(pos)._replace(states=(), timers=(), reverts=())})
            terrain = rng.choice(terrains) if rng.random() < roughness else terrain_grown_by("pass")
            if rules().terrain[terrain].passable or pos != here():
                set_terrain(pos, terrain)
            if rng.random() < roughness / 2 and cell_at(pos).passable(rules()):
                set_state([pos], rng.choice(["snare", "snare", "burning", "burning", "blighted", "fruit"]))

    def place_mist(self):
        """Hides the land beyond a random radius, except for the veins' lines, which a real leg also reveals."""
        radius = self.rng.choice([2, 3, 5, 10, 10])
        reveal(here().spiral(radius))
        self.game.settle()
        known = {*here().spiral(radius), *(pos for vein in veins().values() for pos in vein.line)}
        resource(Fog).known = known
        resource(Fog).in_view = set(known)
        move_to(the_party(), here())
        refresh_party()

    def place_monsters(self, kinds):
        rng = self.rng
        if rng.random() < 0.7:
            spawn_monster(rng.choice(rules().table(BeaconRule).guardians), next_beacon(), Guardian())
        for _ in range(rng.randint(2, 8)):
            radius = rng.choice([1, 2, 3, 4])
            pos = rng.choice(here().spiral(radius)[1:])
            is_taken = pos in (*monsters().values(), next_beacon())
            if tile_at(pos) and cell_at(pos).passable(rules()) and not is_taken:
                kind = rng.choice(kinds)
                components = rng.choice([(), (Hunting(),)])
                monster = spawn_monster(kind, pos, *components)
                life = esper.component_for_entity(monster, Health)
                life.current = rng.choice([life.most, rng.randint(1, life.most)])

    def weaken_party(self):
        rng = self.rng
        most = rng.choice([3, 12, 30, 30, 30, 30])
        for hero in heroes():
            esper.add_component(hero, Health(rng.randint(1, most), 30))
        ailments = [name for name in ("poison", "fever") if name in rules().named("condition") and rng.random() < 0.25]
        esper.add_component(the_party(), Conditions({name: rng.randint(1, 2) for name in ailments}))
        stores().supplies = rng.choice([0, 5])
        stores().seeds = list(rules().entries(SeedRule))

    def leave_site(self):
        if has_resource(Encounter):
            self.game.play(Choose("leave"))

    def random_command(self, kind):
        rng = self.rng
        now = preview().now
        near = [pos for pos in now.monsters.values() if pos.distance(here()) == 1] or here().ring(1)
        if kind == "walk":
            goals = [next_beacon(), *rng.sample(here().spiral(5), 4)]
            return WalkTo(rng.choice(goals))
        if kind == "plant":
            heads = [vein.behind[-1] for vein in veins().values() if vein.behind[-1].distance(here()) <= 2]
            if heads and rng.random() < 0.5:
                return Plant("ember", rng.choice(heads), rng.randrange(6))
            return Plant(rng.choice(stores().seeds or ["pass"]), rng.choice(here().spiral(2)), rng.randrange(6))
        if kind == "all strike":
            return AllStrike(rng.choice(near))
        moves = [(hero, action) for hero in ready_heroes() for action in actions_of(hero)]
        uses_by_move = [uses_of(hero, action, now.places, now) for hero, action in moves]
        possible = [uses for uses in uses_by_move if uses]
        if not possible or rng.random() < 0.05:
            number = rng.randrange(len(heroes()))
            return Act(number, rng.choice(actions_of(heroes()[number])), rng.choice(near))
        weights = [MOVE_WEIGHTS.get(uses[0].action, 3) for uses in possible]
        use = rng.choice(rng.choices(possible, weights)[0])
        return Act(heroes().index(use.actor), use.action, use.pos)

    def try_command(self, command):
        """Plays a command and checks its preview. Returns the night's Promise, or None if new land makes it void."""
        shown = preview(command)
        now = shown.now
        if isinstance(command, WalkTo) and len(shown.route) > 1 and not shown.after.paths:
            # Such a walk would end the day first, and the window does not send it.
            command = WalkTo(here())
        units = list(now.places)
        after = Promise(shown.after, units)
        night = Promise(shown.night, units)
        lights_beacon = shown.after.here == now.beacon and not shown.after.is_lost
        before = played_facts(units)
        known = set(resource(Fog).known)
        self.events.clear()
        self.game.play(command)
        self.leave_site()
        context = f"seed {self.seed}, day {resource(Today).day}, {command}"
        newcomers = known_monsters().keys() - set(units)
        assert lights_beacon == (beacons_lit() != self.leg) or newcomers, context
        if beacons_lit() != self.leg:
            assert lights_beacon, context
            assert here() == now.beacon, context
            self.seen["a beacon is lit"] += 1
            return None
        if isinstance(command, WalkTo) and newcomers and here() != shown.after.here:
            assert here() in shown.after.paths[0][1], context
            return None
        after.check(context)
        is_refused = has_refusal(self.events)
        if isinstance(command, Act | Plant):
            assert is_refused == bool(shown.barred), context
        if is_refused:
            self.seen["a refusal"] += 1
        else:
            self.note_command(command, before, after.facts, has_revealed=known != resource(Fog).known)
        return night if known == resource(Fog).known else None

    def try_night(self, earlier):
        """Ends the day and checks the forecast. `earlier` is the Promise of the day's last command, or None."""
        shown = preview()
        now = shown.now
        forecast = shown.night
        units = list(now.places)
        promise = Promise(forecast, units)
        context = f"seed {self.seed}, night {resource(Today).day}"
        before = played_facts(units)
        unseen = {monster for monster, pos in now.monsters.items() if not can_see(the_party(), pos)}
        in_mist = {monster: pos for monster, pos in monsters().items() if not is_known(pos)}
        known = set(resource(Fog).known)
        burning = {pos for pos in known if "burning" in cell_at(pos).states}
        chronicle_lines().clear()
        self.events.clear()
        self.game.play(EndDay())
        uses = [event.use for event in self.events if isinstance(event, Acted)]
        assert describe_uses(uses) == describe_uses(forecast.uses), context
        if beacons_lit() != self.leg:
            assert forecast.here == now.beacon, context
            assert not forecast.is_lost, context
            return
        promise.check(context)
        if earlier:
            earlier.check(f"{context}, as the last command's preview had it")
        assert all(monsters().get(monster, pos) == pos for monster, pos in in_mist.items()), context
        throws = [event.pos for event in self.events if isinstance(event, Moved) and event.entity == the_party()]
        places = promise.facts["places"]
        arrived = {entity for entity, vein in veins().items() if before["veins"][entity].ahead and not vein.ahead}
        self.note_wounds()
        self.note(
            {
                "a monster slain by night": len(places) < len(units),
                "a monster that the party's sight has left attacks": any(
                    use.actor in unseen and use.target == the_party() for use in uses
                ),
                "a monster in the mist near the party": any(pos.distance(now.here) <= 4 for pos in in_mist.values()),
                "a blow that misses after a throw": any("out of reach" in line for line in chronicle_lines()),
                "the party pushed twice in a night": len(throws) > 1,
                "the party pushed to the edge of the mist": any(not known >= set(pos.ring(1)) for pos in throws),
                "fire spreads": any("burning" in cell_at(pos).states for pos in known - burning),
                "a hero falls": any(before["health"][hero] and not health_of(hero) for hero in heroes()),
                "the last hero falls": not any(map(health_of, heroes())),
                "a vein takes the beacon": any(veins()[entity].target == now.beacon for entity in arrived),
                "a vein takes a village": any(veins()[entity].target != now.beacon for entity in arrived),
            }
        )
        self.seen.update(f"action {use.action}" for use in uses)
        self.seen.update(f"monster {kind_of(use.actor)}" for use in uses if esper.entity_exists(use.actor))
        self.seen["a night"] += 1

    def note_command(self, command, before, after, has_revealed):
        hurt = {event.entity for event in self.events if isinstance(event, Damaged)}
        uses = [event.use for event in self.events if isinstance(event, Acted)]
        is_walk = isinstance(command, WalkTo) and before["places"] != after["places"]
        is_planting = isinstance(command, Plant)
        self.note_wounds()
        self.note(
            {
                "a walk": is_walk,
                "a walk over harmful ground": is_walk and hurt,
                "a walk that reveals land": is_walk and has_revealed,
                "a move": isinstance(command, Act),
                "an all-strike": isinstance(command, AllStrike),
                "a planting": is_planting,
                "a rotated planting": is_planting and command.turns,
                "a planting that changes a clock": is_planting and before["clocks"] != after["clocks"],
                "a vein burnt back": is_planting and before["veins"] != after["veins"],
                "a monster slain by day": len(after["places"]) < len(before["places"]),
            }
        )
        self.seen.update(f"action {use.action}" for use in uses)
        self.seen.update(f"class {kind_of(use.actor)}" for use in uses)
        if is_planting:
            self.seen[f"seed {command.seed}"] += 1
        for use in uses:
            if use.action in ("shove", "lure"):
                self.note_push(use, hurt, after["places"].get(use.target))

    def note_push(self, use, hurt, end):
        """Counts what a shove or a lure ran into. `end` is the target's hex afterwards, or None if it died."""
        self.note({"a collision": len(hurt) > 1})
        was_stopped_early = end is not None and end.distance(use.pos) <= 1
        if not was_stopped_early or use.action != "shove" or esper.has_component(use.target, Guardian):
            return
        beyond = end + use.pos - use.origin
        self.note(
            {
                "a push into harmful ground": not cell_at(beyond).passable(rules()),
                "a push against a cliff": edge_between(end, beyond) in ("cliff", "scarp"),
            }
        )

    def note_wounds(self):
        self.seen.update({f"wounds from {event.cause}" for event in self.events if isinstance(event, Damaged)})

    def note(self, situations):
        """Counts the situations whose value in the dict is true."""
        self.seen.update(name for name, has_occurred in situations.items() if has_occurred)


def run_trial(mods, seed, days=DAYS, boons=(), level=0):
    """Plays random days, and returns the situations seen. The knight is in every party, since only he pushes away."""
    others = [kind for kind in rules_of().entries(ClassRule) if kind != "knight"]
    trial = Trial(mods, seed, ("knight", *Random(seed).sample(others, 2)), level)
    with trial.game:
        for boon in boons:
            take_boon(trial.game, boon)
        for _ in range(days):
            if next_beacon():
                trial.play_day()
    return trial.seen


def test_the_previews_of_a_few_random_days_are_what_then_happens():
    assert run_trial([], "a short game", days=4)["a night"] > 0


@pytest.mark.slow
def test_every_preview_is_what_then_happens(mod):
    """Each world is played until every situation has come up, so that tuning the rules leaves none of them out."""
    base = rules_of()
    expected = set(SITUATIONS)
    for table, model in {"class": ClassRule, "monster": MonsterRule, "seed": SeedRule}.items():
        expected |= {f"{table} {key}" for key in base.entries(model)}
    for rule in (*base.entries(ClassRule).values(), *base.entries(MonsterRule).values()):
        expected |= {f"action {action}" for action in rule.actions}
    seen = Counter()
    for seed in range(MAX_GAMES):
        for name, (mods, toml) in WORLDS.items():
            seen += run_trial([*mods, mod(toml, f"{name}_trial.toml")], f"{name} {seed}")
        if expected <= seen.keys():
            break
    assert expected - seen.keys() == set()


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_previews_hold_with_any_boons_on_any_level(seed):
    """The even seeds hold every boon at once, and the odd seeds a random third of them."""
    rng = Random(seed)
    boons = list(rules_of().entries(BoonRule))
    held = rng.sample(boons, len(boons) // 3) if seed % 2 else boons
    level = rng.randint(0, len(rules_of().entries(LevelRule)))
    assert run_trial([], f"boons {seed}", DAYS if seed else 6, held, level)["a night"] > 0


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_previews_hold_when_ground_and_conditions_have_exceptions(mod, seed):
    assert run_trial(["harsh", mod(EXCEPTIONS)], f"exceptions {seed}", DAYS if seed else 6)["a night"] > 0
