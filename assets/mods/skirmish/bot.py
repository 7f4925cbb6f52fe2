"""The computer's player in Skirmish. It knows the rules file and its own side's fog, as a person does."""

from components import Command, EndTurn, HexPos
from systems import current_side, rules, site_at, stream
from systems.actors import enemies_seen_by, expected_worth, fog_of, moves_of, rule_of, units_of

from .army import Order, Recruit, Soldier, attacks_of, cover_at, flags_of, purse_of


def raider() -> Command:
    """Attacks if it can, and otherwise moves a soldier. Then it spends its gold, and ends the turn."""
    side = current_side().id
    for pos, unit in units_of(side).items():
        attacks = attacks_of(unit)
        if attacks:
            return Order(unit, max(attacks.values(), key=expected_worth).pos)
        goal = best_hex(unit, side)
        if goal != pos:
            return Order(unit, goal)
    kind, rule = stream("recruit").choice(list(rules().entries(Soldier).items()))
    return Recruit(kind) if rule.price <= purse_of(side).gold else EndTurn()


def best_hex(unit: int, side: str) -> HexPos:
    """Returns the hex in a soldier's range that is nearest to a site to take, an enemy to hit, or land to explore."""
    known = fog_of(side).known
    prizes = {pos for pos in known if site_at(pos)} - set(flags_of(side))
    unexplored = [pos for pos in rules().world.hexes if pos not in known]
    enemies = enemies_seen_by(unit)
    moves = moves_of(unit)

    def remoteness(pos: HexPos) -> float:
        distances = [pos.distance(prize) for prize in prizes]
        distances += [abs(pos.distance(enemy) - rule_of(unit).reach) + 0.5 for enemy in enemies]
        distances += [pos.distance(unknown) + 2 for unknown in unexplored]
        return min(distances, default=0)

    return min(moves, key=lambda pos: (remoteness(pos), -cover_at(unit, pos), moves[pos], stream("tie").random()))
