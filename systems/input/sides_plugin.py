"""The plugins "sides" and "hand-over", with which people and bots share one window. A solo game is not affected."""

from systems import App
from systems.input.bot_turns import BotSystem, TurnGuardSystem
from systems.input.hand_over import HandOverSystem, SeatSystem, hand_over_page, whose_turn
from systems.view.seat import Seat


def build(app: App) -> None:
    app.add_resource(Seat(), saved=False)
    app.add_system(TurnGuardSystem(), "input", before="InputSystem")
    app.add_system(BotSystem(), "picking")
    # The seat changes before anything is drawn, so that no frame shows one person's fog in another's turn.
    app.add_system(SeatSystem(), "render", before="NoticeSystem")
    app.add_status(whose_turn)


def build_hand_over(app: App) -> None:
    app.require_plugins("sides")
    app.add_system(HandOverSystem(), "render", after="SeatSystem", before="NoticeSystem")
    app.add_panel(hand_over_page)
