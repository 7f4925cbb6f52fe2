"""Counts the text that the window shows."""

from components import Camera, Countdown, Label, Shown
from components.ui.settings import Theme
from systems import resource
from systems.render.widget_layout import LayoutEngine
from systems.ui.tooltip import tooltip


def words_on_screen(user):
    """Returns every word in the panels and on the map. A number counts as a word, and so does the name of a key."""
    texts = user.texts()
    for label, _ in resource(Shown).labels:
        if isinstance(label, Countdown):
            texts.append(f"{label.turns} days {label.change or ''}")
        else:
            texts.append(label.text)
    return " ".join(texts).split()


def tooltip_line_count():
    """Returns on how many lines the tooltip's text is laid out."""
    panel = tooltip()
    if panel is None:
        return 0
    theme = resource(Theme)
    engine = LayoutEngine(theme, resource(Camera).interface_scale)
    layout = engine.lay_out(panel.content, engine.px(panel.max_width - 2 * theme.spacing.padding))
    count = 0
    bottom = 0
    for leaf in sorted(layout.leaves, key=lambda leaf: leaf.y):
        if isinstance(leaf.widget, Label) and leaf.y >= bottom:
            count += 1
            bottom = leaf.y + leaf.height
    return count
