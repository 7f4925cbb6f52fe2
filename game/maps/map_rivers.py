"""Rivers as map files spell them. A file need not say how wide one is, since that follows from its branches."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from components import HexPos, River

_SPELLING = re.compile(r"(?:to (?P<side>[0-5])|(?P<pond>pond)|mouth)(?:,? flow (?P<flow>[1-9][0-9]{0,8}))?")
# Until its branches are counted, this is the flow of a river whose file gives none.
_NOT_GIVEN = 0


def read_river(text: str) -> River | None:
    """
    >>> read_river("to 3 flow 4")
    River(inflows=(), outflow=3, pond=False, flow=4)
    """
    if found := _SPELLING.fullmatch(text):
        side = int(found["side"]) if found["side"] else None
        return River((), side, bool(found["pond"]), int(found["flow"] or _NOT_GIVEN))
    return None


def joined_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, River]]:
    """Rivers as they were read, now with their inflows and their flows."""
    inflows = defaultdict(list)
    for pos, river in rivers.items():
        if river.outflow is not None:
            inflows[pos.neighbors()[river.outflow]].append((river.outflow + 3) % 6)
    flows = _flows(_downstream(rivers), {pos: river.flow for pos, river in rivers.items() if river.flow})
    return [
        (pos, River(tuple(sorted(inflows[pos])), river.outflow, river.pond, flows.get(pos, 1)))
        for pos, river in sorted(rivers.items())
    ]


def written_rivers(rivers: Mapping[HexPos, River]) -> list[tuple[HexPos, str]]:
    """ "to 3" is the side by which the water leaves. A flow is written only where the branches do not add up to it."""
    downstream, arriving = _downstream(rivers), Counter[HexPos]()
    for pos, below in downstream.items():
        if below:
            arriving[below] += rivers[pos].flow
    given = {pos: river.flow for pos, river in rivers.items() if river.flow != (arriving[pos] or 1)}
    # A river that runs in a circle has no spring to count from.
    counted = _flows(downstream, given)
    given |= {pos: river.flow for pos, river in rivers.items() if river.flow != counted.get(pos, 1)}
    return [(pos, _course(river) + f" flow {river.flow}" * (pos in given)) for pos, river in rivers.items()]


def _course(river: River) -> str:
    if river.outflow is not None:
        return f"to {river.outflow}"
    return "pond" if river.pond else "mouth"


def _downstream(rivers: Mapping[HexPos, River]) -> dict[HexPos, HexPos | None]:
    below = {pos: None if river.outflow is None else pos.neighbors()[river.outflow] for pos, river in rivers.items()}
    return {pos: onward if onward in rivers else None for pos, onward in below.items()}


def _flows(downstream: Mapping[HexPos, HexPos | None], given: Mapping[HexPos, int]) -> dict[HexPos, int]:
    """From the springs down, each hex has the flow that is given, or else that of all that runs into it."""
    waiting, arriving = Counter(downstream.values()), Counter[HexPos]()
    ready, flows = [pos for pos in downstream if pos in given or pos not in waiting], {}
    while ready:
        pos = ready.pop()
        flows[pos] = given.get(pos) or arriving[pos] or 1
        if (below := downstream[pos]) and below not in given:
            arriving[below] += flows[pos]
            waiting[below] -= 1
            if not waiting[below]:
                ready.append(below)
    return flows
