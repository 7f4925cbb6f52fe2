"""Makes random input, including much that makes no sense, such as the release of a button that was never pressed."""

from components.ui.input import (
    KEY_NAMES,
    ButtonDown,
    ButtonUp,
    EditKey,
    FocusLost,
    KeyDown,
    KeyUp,
    PointerLeft,
    PointerMoved,
    Resized,
    Scrolled,
    TextTyped,
)

_MOUSE_BUTTONS = ["Click"] * 4 + ["RightClick", "MiddleClick"]
# The last three of KEY_NAMES are the mouse buttons. The keys that work a menu are added, to make them more likely.
_KEYS = [*KEY_NAMES[:-3], *["Enter", "Down", "1"] * 5]
_MARGIN = 9


def queue_random_input(stage, rng):
    """Queues one random gesture without running a frame, and returns the number of its events."""
    events = _random_gesture(stage, rng)
    with stage.without_waiting():
        stage.do(*events)
    return len(events)


def _random_point(stage, rng):
    """Returns the middle of a panel or a button half of the time, and else any point in or just outside the window."""
    spots = stage.hotspots.spots
    if spots and rng.random() < 0.5:
        return rng.choice(spots).area.middle
    return [rng.uniform(-_MARGIN, side + _MARGIN) for side in stage.size]


def _random_gesture(stage, rng):
    x, y = _random_point(stage, rng)
    button = rng.choice(_MOUSE_BUTTONS)
    key = rng.choice(_KEYS)
    width, height = stage.size
    weighted_gestures = [
        (20, [PointerMoved(x, y)]),
        (20, [ButtonDown(x, y, button), ButtonUp(x, y, button)]),
        (5, [rng.choice([ButtonDown, ButtonUp])(x, y, button)]),
        (25, [KeyDown(key, ctrl=rng.random() < 0.1), KeyUp(key)]),
        (2, [KeyDown(key)]),
        (4, [Scrolled(x, y, rng.uniform(-9, 9))]),
        (3, [TextTyped(rng.choice(["a", "é", "森", "\r", " "]))]),
        (2, [EditKey(rng.choice(["Left", "Right", "Home", "End", "Backspace", "Delete"]))]),
        (2, [rng.choice([FocusLost(), PointerLeft()])]),
        (0.1, [Resized(rng.randint(1, width), rng.randint(1, height))]),
    ]
    weights, gestures = zip(*weighted_gestures, strict=True)
    return rng.choices(gestures, weights)[0]
