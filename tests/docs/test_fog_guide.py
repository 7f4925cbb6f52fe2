"""The example of the guide to fog does what the guide says."""

from components import Border, HexPos
from tests.support.desk import Desk
from tests.support.guides import follow

WEST = HexPos(-3, 0)
EAST = HexPos(3, 0)


def test_each_scout_hears_only_the_bells_that_it_sees_and_a_key_switches_between_them(hexfarer, tmp_path):
    for path in follow("fog.md", tmp_path):
        check = hexfarer("check", "--run-code", path.parent)
        assert path.name != "plugin.py" or (check.code == 0 and "Warnings" not in check.out), check
    desk = Desk([tmp_path / "bells"], "bells")
    desk.game.play(desk.game.mod("bells").Ring(EAST))
    assert desk.notices() == []
    desk.click_hex(WEST)
    assert desk.notices() == ["A bell rings."]
    assert desk.shapes(Border) == [Border(WEST.spiral(1), "accent")]

    desk.press("V")
    assert desk.notices() == []
    assert desk.shapes(Border) == [Border(EAST.spiral(1), "accent")]
