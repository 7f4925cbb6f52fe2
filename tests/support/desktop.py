"""Opens the game's own window class as on X11, Windows or macOS. Only X11 is real, and the others are simulated."""

import os
import subprocess
import time
from unittest.mock import Mock, patch

from components import Controls, Settings
from components.ui.input import KeyDown, RawInput
from game.window.host import Host
from game.window.platforms import X11, MacOS, Windows
from systems import resource

WM_KEYDOWN = 0x100
WM_KEYUP = 0x101
_WM_SYSKEYDOWN = 0x104
_WM_SYSKEYUP = 0x105
_WM_ENDSESSION = 0x16


class Desktop:
    """The game's window, which records the actions that its input asks for. `first` is the request that starts it."""

    _platform_class = None

    def __init__(self, first):
        from game.window.window import GameWindow

        self.host = Host(Settings())
        self.host.begin(first)
        self.pyglet_app = Mock()
        self._actions = []
        platform = self._platform_class(self.host, self.pyglet_app)
        # The platform is attached later than usual, once the window has been given the simulated system's parts.
        attach = platform.attach
        platform.attach = lambda window: None
        self.window = GameWindow(self.host, platform)
        # Events must be handled as soon as they are dispatched, as they are while pyglet's event loop runs.
        self.window._enable_event_queue = False
        self._simulate_system()
        attach(self.window)
        self.frame()

    def _simulate_system(self):
        pass

    def frame(self, dt=0.1):
        self.host.frame(dt)
        self._actions += [intent.action for intent in resource(Controls).intents]

    def new_actions(self):
        """Runs a frame, and returns the actions that were asked for since the last call."""
        self.frame()
        actions = self._actions
        self._actions = []
        return actions

    def queued_keys(self):
        """Returns the names of the keys that were pressed since the last frame."""
        return [event.key for event in resource(RawInput).events if isinstance(event, KeyDown)]

    def send(self, *event):
        """Dispatches one of pyglet's events, which is given as its name and its arguments."""
        self.window.dispatch_event(*event)

    def close(self):
        self.window.close()


class X11Desktop(Desktop):
    """A desktop whose keyboard is the X server's own, which xdotool presses."""

    _platform_class = X11

    def xdotool(self, *arguments):
        self._run("xdotool", *arguments)

    def focus(self, window=None):
        """Gives the keyboard to the game's window, or else to another pyglet window."""
        self.xdotool("windowfocus", "--sync", (window or self.window)._window)

    def use_layout(self, layout):
        self.focus()
        # The server resets the layout when xdotool first presses a key, so a key is pressed before the layout is set.
        self.xdotool("key", "Shift_L")
        self._run("setxkbmap", layout)

    def close(self):
        self._run("setxkbmap", "us")
        super().close()

    def _run(self, *command):
        """Runs an X11 program on the window's display, and lets the window see what the program did."""
        from pyglet.libs.x11 import xlib

        connection = self.window._x_display
        display = xlib.XDisplayString(connection).decode()
        xlib.XSync(connection, False)
        subprocess.run(list(map(str, command)), env=os.environ | {"DISPLAY": display}, check=True)
        time.sleep(0.02)
        xlib.XSync(connection, False)
        self.window.display.select()


class WindowsDesktop(Desktop):
    """A desktop that sends the messages which Windows would send."""

    _platform_class = Windows

    def press(self, scan_code, symbol, modifiers=0, messages=(WM_KEYDOWN, WM_KEYUP)):
        for message in messages:
            self.window._event_handlers[message](message, (symbol, modifiers), scan_code << 16 | 1)

    def scale_display(self, scale):
        dpi = round(96 * scale)
        self.window._dpi = dpi
        self.send("_on_internal_scale", scale, dpi)

    def end_session(self, is_cancelled=False):
        """Tells the window that the user is logging off, or that a log-off was cancelled."""
        self.window._event_handlers[_WM_ENDSESSION](_WM_ENDSESSION, int(not is_cancelled), 0)

    def _simulate_system(self):
        for message in (WM_KEYDOWN, WM_KEYUP, _WM_SYSKEYDOWN, _WM_SYSKEYUP):
            self.window._event_handlers[message] = self._handle_key

    def _handle_key(self, message, symbol_and_modifiers, key_flags):
        """Stands in for pyglet's own handler of key messages."""
        self.send("on_key_press" if message == WM_KEYDOWN else "on_key_release", *symbol_and_modifiers)


class MacDesktop(Desktop):
    """A desktop that sends the events which macOS would send."""

    _platform_class = MacOS

    def __init__(self, first):
        # The window asks for its screen while it opens, and only Cocoa could answer that.
        with patch.object(MacOS, "screen_of", X11.screen_of):
            super().__init__(first)

    def press(self, code, symbol, modifiers=0):
        self.hold(code, symbol, modifiers)
        self.release(code, symbol, modifiers)

    def hold(self, code, symbol, modifiers=0):
        self._send_key("on_key_press", code, symbol, modifiers)

    def release(self, code, symbol, modifiers=0):
        self._send_key("on_key_release", code, symbol, modifiers)

    def scroll(self, amount, is_trackpad=False, is_coasting=False):
        event = self.pyglet_app.platform_event_loop.NSApp.currentEvent()
        event.hasPreciseScrollingDeltas.return_value = is_trackpad
        event.momentumPhase.return_value = 4 if is_coasting else 0
        self.send("on_mouse_scroll", 640, 360, 0, amount)

    def move_to_retina_display(self):
        """Doubles the pixel ratio of the window, which is 1280 by 720 points."""
        self.window.get_pixel_ratio = lambda: 2.0
        self.window.get_framebuffer_size = lambda: (2560, 1440)
        self.send("_on_internal_scale", 2.0, 144)

    def press_cmd_q(self):
        """Asks the application's delegate whether the program may end, and returns the answer."""
        register_method = self.pyglet_app.cocoa._AppDelegate_Implementation._AppDelegate.method.return_value
        (method,) = register_method.call_args.args
        assert method.__name__.replace("_", ":") == "applicationShouldTerminate:"
        return method(None, None)

    def _send_key(self, event, code, symbol, modifiers):
        self.pyglet_app.platform_event_loop.NSApp.currentEvent().keyCode.return_value = code
        self.send(event, symbol, modifiers)
