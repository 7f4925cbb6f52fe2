"""What the balance table counts beyond the report of `simulate`. It changes nothing in play."""

import esper

from components.actors import Acted, MemberOf
from components.expedition import Planted, RunEnded, Today
from systems import resource
from systems.expedition import days_until_blight, here


def build(app):
    app.add_tally(Planted, lambda _: [("planted on", resource(Today).day)])
    app.add_tally(RunEnded, lambda _: [("to spare", days_until_blight(here()) or 0)])
    app.add_tally(Acted, lambda acted: [("heroes", acted.use.action)] * esper.has_component(acted.use.actor, MemberOf))
