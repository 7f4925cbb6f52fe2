"""The page on which a site's name is typed."""

import esper

from components import HexPos, Site
from components.features import MAX_NAME_LENGTH
from components.sandbox import ClearName, KeepName, NameDraft, NameSite
from components.ui.menu import Back, Menu
from components.ui.view_state import Controls, Intent
from components.ui.widgets import Button, Gap, Label, Panel, button, column, row
from systems import resource, rules, tile_at
from systems.view.notifications import tell

PAGE = "name"


def begin_naming(pos: HexPos) -> None:
    tile, menu, draft = tile_at(pos), resource(Menu), resource(NameDraft)
    if not (tile and (site := esper.try_component(tile, Site))):
        tell("There is no site there to name.")
    elif PAGE not in menu.pages:
        draft.pos, draft.site, draft.text = pos, site.id, site.name
        menu.pages.append(PAGE)


class NameTypingSystem(esper.Processor):
    """Reads Controls while the page is in front. Writes the NameDraft, and asks for NameSite once it is kept."""

    def process(self, dt: float) -> None:
        if resource(Menu).front != PAGE:
            return
        draft, controls = resource(NameDraft), resource(Controls)
        if controls.asked(ClearName):
            draft.text = ""
        for letter in controls.typed:
            draft.text = draft.text[:-1] if letter == "\b" else (draft.text + letter)[:MAX_NAME_LENGTH]
        # The button cannot hold the command itself: it was drawn before this frame's letters came.
        if controls.asked(KeepName):
            controls.intents += [Intent(NameSite(draft.pos, draft.text), None), Intent(Back(), None)]


def page() -> Panel:
    draft = resource(NameDraft)
    full = len(draft.text) >= MAX_NAME_LENGTH
    count = Label(f"{len(draft.text)} of {MAX_NAME_LENGTH} characters", "small", "accent" if full else "quiet")
    content = column(
        row(
            Label(rules().site.name_of(draft.site), "title", lines=1),
            Gap(),
            Label(f"{draft.pos.q}, {draft.pos.r}", "quiet"),
        ),
        Button(Label(f"{draft.text}|"), None),
        row(Label("Type its name, or leave it without one.", "small", "quiet"), Gap(), count),
        Gap(0, 4),
        row(
            button("Cancel", Back(), "Escape"),
            button("Clear", ClearName(), "Delete"),
            button("Rename", KeepName(), selected=True),
        ),
    )
    return Panel(content, "center", 460, filled=True, modal=PAGE, first=KeepName(), takes_text=True)
