"""Runs the whole program in a window of the test's own process, and offers a tour of every screen."""

import esper
import tomli_w
from PIL import Image

from components import Back, Camera, HexPos, Open
from components.actors import Inventory
from components.expedition import Act, Choose, EndDay, EventRule, Plant, RunEnded, WalkTo
from components.expedition.run_state import Wayside
from components.expedition.view_state import Aim, HeroMove
from components.ui.input import Bindings
from components.ui.view_state import Hotspots
from components.ui.widgets import RebindKey
from game.mods.loading import load_mods
from game.window.host import Host
from systems import emit, resource, rules, set_resource, tile_at
from systems.expedition import here, stores, the_party
from systems.render.render_system import RenderSystem
from tests.support.application import EXPEDITION, SANDBOX, Application
from tests.support.meadow import put_monster, put_site

# These keys turn to each page of any list in the tests, wherever the list has been scrolled to.
_PAGING_KEYS = ["PageUp"] * 3 + ["PageDown"] * 3


class Stage(Application):
    """A `Application` with its renderer. `size` is in logical pixels, and `ratio` is the display's pixel ratio."""

    _host_class = Host

    def __init__(self, window, size=(1280, 720), ratio=1, mods=(), first=None, **options):
        self.window = window
        self.size = (size[0] * ratio, size[1] * ratio)
        self._ratio = ratio
        super().__init__(mods, first, **options)

    def _run_first_frames(self):
        self.resize(self.size[0] // self._ratio, self.size[1] // self._ratio, self._ratio)

    def run_until_settled(self, dt):
        super().run_until_settled(dt)
        self.window.ctx.gc()

    def rest(self):
        """Lets enough time pass for animations and the camera to come to rest."""
        for _ in range(3):
            self.do(dt=0.6)

    @property
    def hotspots(self):
        """The panels and buttons that the last frame drew."""
        return resource(Hotspots)

    @property
    def actions(self):
        """The action of every button on the screen, and None for every panel."""
        return [spot.action for spot in self.hotspots.spots]

    def panel_areas(self):
        """Returns the area of each panel that the last frame drew, in physical pixels."""
        return [area for area, is_hidden in self.hotspots.panels if not is_hidden]

    def spot(self, action):
        """Returns the centre of the button that has this action, or an action of this class."""
        for spot in self.hotspots.spots:
            if action in (spot.action, type(spot.action)):
                return spot.area.middle
        raise AssertionError(f"No button on the screen has the action {action!r}.")

    def point_of_button(self, text):
        """Returns the centre of the button that shows `text`."""
        return self.spot(self.button(text).action)

    def click(self, action=None, at=None):
        """Clicks the button that has this action or an action of this class, or else clicks the point `at`."""
        self.click_at(*(at or self.spot(action)))

    def click_on(self, button):
        """Clicks the middle of a `Button`, which must be enabled."""
        assert button.enabled, "The button is disabled."
        self.click(button.action)

    def turn_pages_to(self, text):
        """Pages through the open list until a label with this text shows."""
        for key in _PAGING_KEYS:
            if text not in self.texts():
                self.press(key)

    def find_and_click(self, text):
        """Pages through the open list until the button with this text shows, and clicks the button."""
        self.turn_pages_to(text)
        self.click_button(text)

    def bindings_not_offered(self, actions):
        """Returns the names of the key bindings, of any mode, that no button with one of these actions can change."""
        bindings = resource(Bindings)
        names = {binding.name for binding in (*bindings.of_other_modes, *bindings.by_name.values()) if binding.keys}
        return {name for name in names if RebindKey(name) not in actions}

    def aim(self, command):
        """Selects what a command of the expedition needs and points at its place, as a player does before the click."""
        set_resource(Aim())
        if isinstance(command, Plant):
            set_resource(Aim(command.seed, command.turns))
        elif isinstance(command, Act):
            set_resource(Aim(move=HeroMove(command.hero, command.action)))
        pos = getattr(command, "goal", None) or getattr(command, "pos", None)
        self.move_pointer(*(self.point_of(pos) if pos else self.spot("end day" if command == EndDay() else command)))
        self.frame(0)

    def picture(self):
        data = self.window.ctx.screen.read(viewport=(0, 0, *self.size), components=3)
        return Image.frombytes("RGB", self.size, data).transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def viewpoint():
    camera = resource(Camera)
    return camera.x, camera.y, camera.zoom


def skip_drawing_land(monkeypatch):
    """Stops the map from being drawn. Drawing it takes most of the time of a test that needs only panels and tags."""
    monkeypatch.setattr(RenderSystem, "process", lambda self, dt: None)


def long_names():
    """Returns the TOML of a mod that gives everything a very long name with accents."""
    name = "Très Écœurante Ångström-Škoda Þórshöfn Niño Größenwahn Überlänge Ελληνικά Жизнь"
    document = load_mods().rules.document
    tables = ("terrain", "site", "class", "item", "monster", "seed", "event", "difficulty", "action", "boon", "change")
    renamed = {table: {key: {"name": name} for key in document[table]} for table in tables}
    return tomli_w.dumps({"mod": {"name": name, "description": name * 3}, **renamed})


def put_event(site, step):
    """Puts a site with a waiting event at the offset `step` from the party, and returns the site's hex."""
    pos = put_site(site, step)
    esper.add_component(tile_at(pos), Wayside())
    return pos


def tour(stage):
    """Visits every screen of the program, and yields the name of each while that screen is shown."""
    yield from _tour_title(stage)
    yield from _tour_expedition(stage)
    yield from _tour_sandbox(stage)


def _tour_title(stage):
    stage.rest()
    yield "title"
    stage.click(Open("saves"))
    yield "saves"
    stage.click(Back())
    stage.click(Open("mods"))
    yield "mods"
    stage.find_and_click("Seasons")
    yield "trust"
    stage.click(Back())
    stage.click(Back())
    stage.click(Open("settings"))
    yield "settings"
    stage.click(Open("keys"))
    yield "keys"
    stage.click(Back())
    stage.click(Back())
    stage.click(Open("new run"))
    yield "new run"


def _tour_expedition(stage):
    stage.begin(EXPEDITION)
    gear = esper.component_for_entity(the_party(), Inventory).items
    gear[:] = ["spyglass", "lantern", "rope", "tent", "charm", "boat", "snares"]
    stores().seeds = ["pass", "moat", "hill", "ember", "crag", "larder"]
    stores().gold = 20
    east = HexPos(1, 0)
    # Only a mod, such as `survival`, gives villages their shops.
    has_shops = any("village" in event.at for event in rules().entries(EventRule).values())
    village = put_event("village" if has_shops else "shrine", east)
    stage.point_at(village)
    stage.rest()
    yield "first morning"
    stage.play(WalkTo(village))
    yield "village"
    stage.play(Choose("leave"), WalkTo(put_event("ruin", east * -1)))
    yield "event"
    put_monster("troll", east, health=8)
    put_monster("wolf", east * -2)
    stage.play(Choose("leave"))
    stage.point_at(here() + east)
    yield "fight"
    stage.press("Tab")
    yield "a hero's move"
    stage.press("Escape", "2", "W", "R")
    yield "planting"
    stage.press("Escape", "J")
    yield "the land's changes"
    stage.press("Escape")
    stores().boons = ["harvest", "hallowed", "high_ground"]
    stage.do()
    yield "boons"
    stage.press("1", "Escape")
    yield "pause"
    stage.click(Open("saves"))
    stage.click(Back())
    stage.click(Back())
    emit(RunEnded("won", "The last beacon burns, and the Blight withers."))
    stage.do()
    stage.press("Space")
    yield "end"
    stage.click(Open("new run"))
    yield "ladder"


def _tour_sandbox(stage):
    stage.begin(SANDBOX)
    stage.press(*"GGG")
    middle = resource(Camera).width / 2, resource(Camera).height / 2
    stage.move_pointer(*middle)
    stage.rest()
    yield "sandbox"
    stage.press("2", "]")
    yield "brush"
    stage.press("7", "Enter", "8", "D", "D", "Enter", "6", "W", "Enter")
    yield "marks"
    stage.press("M", "Enter")
    stage.type("W" * 300)
    yield "name"
    stage.press("Enter", "9")
    yield "state"
    stage.press("0", "Enter", "D", "Enter")
    yield "road"
    for key, name in (("E", "export"), ("O", "open")):
        stage.press(key)
        yield name
        stage.click(Back())
    stage.press("1")
    stage.move_pointer(*middle)
    for key, name in (("F2", "construction"), ("F3", "picking"), ("X", "explanation"), ("F4", "inspector")):
        stage.press(key)
        yield name
        stage.press(key)
    stage.press("Escape")
    stage.click(Open("saves"))
    yield "some saves"
