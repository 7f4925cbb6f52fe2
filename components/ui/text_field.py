"""A line of text that the player edits in a modal panel."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from components.features import UNWRITABLE_CHARACTERS
from components.ui.input import TextEdit, TextTyped
from components.ui.widgets import Button, EditText, Label, row


@dataclass
class TextField:
    """The text and the caret of a text field. Keep it in a resource, and put its `widget` in a modal panel.

    A panel can have one text field. While its page is open, a system of the phase "picking" passes it the typing:

        def name_page() -> Panel:
            field = resource(NameForm).field
            return Panel(field.widget(on_enter=(Rename(field.text), Back())), "center", filled=True)

        class TypingSystem(esper.Processor):
            def process(self, dt: float) -> None:
                if resource(Menu).front == "name":
                    resource(NameForm).field.apply(resource(Controls).text_edits)
    """

    max_length: int
    text: str = ""
    caret: int = 0
    """The number of characters before the caret."""

    def set_text(self, text: str) -> None:
        """Replaces the text, and puts the caret at its end."""
        self.text = text[: self.max_length]
        self.caret = len(self.text)

    def apply(self, edits: Iterable[TextEdit]) -> None:
        """Types, deletes and moves the caret, as `edits` say."""
        for edit in edits:
            if isinstance(edit, TextTyped):
                self._insert(edit.text)
            else:
                self._press(edit.key)

    def widget(self, on_enter: object, placeholder: str = "", lines: int = 1) -> Button:
        """Returns the field as a widget. Enter in the field asks for `on_enter`, which is any action of a button."""
        hint = Label(placeholder, "quiet") if placeholder and not self.text else None
        return Button(row(Label(self.text, lines=lines, caret=self.caret), hint), EditText(on_enter))

    def _insert(self, typed: str) -> None:
        # A pasted line usually ends in a line break, and a pasted paragraph has some inside it.
        one_line = " ".join(part for part in UNWRITABLE_CHARACTERS.split(typed) if part)
        fitting = one_line[: self.max_length - len(self.text)]
        self.text = self.text[: self.caret] + fitting + self.text[self.caret :]
        self.caret += len(fitting)

    def _press(self, key: str) -> None:
        match key:
            case "Left":
                self.caret = self._next_stop(-1)
            case "Right":
                self.caret = self._next_stop(1)
            case "Home":
                self.caret = 0
            case "End":
                self.caret = len(self.text)
            case "Backspace" | "Delete":
                start, stop = sorted((self.caret, self._next_stop(1 if key == "Delete" else -1)))
                self.text = self.text[:start] + self.text[stop:]
                self.caret = start

    def _next_stop(self, direction: int) -> int:
        """Returns the caret's next place in a direction (1 or -1). A caret never parts a letter from its accents."""
        place = self.caret + direction
        while 0 < place < len(self.text) and unicodedata.category(self.text[place]).startswith("M"):
            place += direction
        return min(max(0, place), len(self.text))
