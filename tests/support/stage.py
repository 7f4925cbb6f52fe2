"""Runs the whole program in a window of the test's own process, and offers a tour of every screen."""

import esper
import tomli_w
from PIL import Image

from components import Back, Camera, HexPos, NewGame, Open, ToTitle
from components.expedition import Choose, EventRule, RunEnded, WalkTo
from components.expedition.run_state import Wayside
from components.ui.input import ButtonDown, ButtonUp, KeyDown, KeyUp, PointerMoved, RawInput, Resized
from components.ui.view_state import Hotspots
from game.mods.loading import load_mods
from game.toml_files import load_settings
from game.window.host import Host
from game.window.mods_page import SwitchMod
from systems import emit, resource, rules, surface, tile_at
from systems.core.messages import MessageQueue
from systems.expedition import here, stores
from systems.expedition.rules.queries import gear
from systems.render.render_system import RenderSystem
from tests.support.desk import look_at_the_screen, to_screen
from tests.support.meadow import put_monster, put_site
from tests.support.user import User


class Stage(User):
    """The whole program with its renderer, driven by simulated input. `first` is the request that starts it."""

    def __init__(self, window, size=(1280, 720), ratio=1, mods=(), first=None, **settings):
        self.window = window
        self.size = (size[0] * ratio, size[1] * ratio)
        self.host = Host(load_settings().model_copy(update=settings), list(map(str, mods)))
        self.host.begin(first or ToTitle())
        self.do(Resized(*size, ratio))

    def do(self, *events, dt=0.25):
        """Sends raw input events, and runs frames until everything that they cause has finished."""
        self.host.game.activate()
        if any(isinstance(event, KeyDown | ButtonDown) for event in events):
            look_at_the_screen(self.host.frame)
        resource(RawInput).events += events
        for frame in range(2000):
            self.host.frame(dt)
            if (
                frame
                and resource(MessageQueue).settled
                and not (resource(MessageQueue).commands or resource(RawInput).events)
            ):
                break
        self.window.ctx.gc()

    def rest(self):
        """Lets enough time pass for animations and the camera to come to rest."""
        for _ in range(3):
            self.do(dt=0.6)

    def press(self, *keys):
        for key in keys:
            self.do(KeyDown(key.removeprefix("Ctrl+"), key.startswith("Ctrl+")), KeyUp(key.removeprefix("Ctrl+")))

    def hover(self, x, y):
        self.do(PointerMoved(x, y))

    @property
    def hotspots(self):
        """The panels and buttons that the last frame drew."""
        return resource(Hotspots)

    @property
    def actions(self):
        """The action of every button on the screen, and None for every panel."""
        return [spot.action for spot in self.hotspots.spots]

    def spot(self, action):
        """Returns the centre of the button that has this action, or an action of this class."""
        return next(spot.area.middle for spot in self.hotspots.spots if action in (spot.action, type(spot.action)))

    def click(self, action=None, at=None):
        x, y = at or self.spot(action)
        self.do(PointerMoved(x, y), ButtonDown(x, y), ButtonUp(x, y))

    def click_on(self, button):
        """Clicks the middle of a `Button`, which must be enabled."""
        assert button.enabled, "The button is disabled."
        self.click(button.action)

    def point_at(self, pos):
        self.hover(*self.point_of(pos))

    def find_and_click(self, action):
        """Pages through a list until the button with this action shows, and clicks the button."""
        for key in ["PageUp"] * 3 + ["PageDown"] * 3:
            if action not in self.actions:
                self.press(key)
        self.click(action)

    def point_of(self, pos):
        return to_screen(*surface(pos))

    def play(self, *commands):
        for command in commands:
            self.host.game.send(command)
        self.do()

    def picture(self):
        data = self.window.ctx.screen.read(viewport=(0, 0, *self.size), components=3)
        return Image.frombytes("RGB", self.size, data).transpose(Image.Transpose.FLIP_TOP_BOTTOM)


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
    stage.rest()
    yield "title"
    for page in ("saves", "mods", "settings"):
        stage.click(Open(page))
        yield page
        if page == "mods":
            stage.find_and_click(SwitchMod("seasons"))
            yield "trust"
            stage.click(Back())
        if page == "settings":
            stage.click(Open("keys"))
            yield "keys"
            stage.click(Back())
        stage.click(Back())
    stage.click(Open("new run"))
    yield "new run"
    stage.host.begin(NewGame("expedition", "3"))
    stage.do()
    gear()[:] = ["spyglass", "lantern", "rope", "tent", "charm", "boat", "snares"]
    stores().seeds = ["pass", "moat", "hill", "ember", "crag", "larder"]
    stores().gold = 20
    east = HexPos(1, 0)
    # Only a mod, such as `survival`, gives villages their shops.
    has_shops = any("village" in event.at for event in rules().entries(EventRule).values())
    village = put_event("village" if has_shops else "shrine", east)
    stage.hover(*stage.point_of(village))
    stage.rest()
    yield "first morning"
    stage.play(WalkTo(village))
    yield "village"
    stage.play(Choose("leave"), WalkTo(put_event("ruin", east * -1)))
    yield "event"
    put_monster("troll", east, health=8)
    put_monster("wolf", east * -2)
    stage.play(Choose("leave"))
    stage.hover(*stage.point_of(here() + east))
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
    stage.host.begin(NewGame("sandbox", "3"))
    stage.do()
    stage.press(*"GGG")
    stage.hover(resource(Camera).width / 2, resource(Camera).height / 2)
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
    stage.hover(resource(Camera).width / 2, resource(Camera).height / 2)
    for key, name in (("F2", "construction"), ("F3", "picking"), ("X", "explanation"), ("F4", "inspector")):
        stage.press(key)
        yield name
        stage.press(key)
    stage.press("Escape")
    stage.click(Open("saves"))
    yield "some saves"
