"""What a tile entity keeps."""

from components import Growing, HexPos, SpawnPoint
from game import Game
from systems import add_tile
from systems.core.esper_internals import raw_create_entity
from tests.benchmarks.measuring import Figure, traced


def memory():
    import arcade
    import esper

    count = 100_000
    texture = arcade.make_soft_square_texture(8, (0, 0, 0))
    with Game(1, mode="title") as game:

        def ours():
            for number in range(count):
                add_tile(HexPos(*divmod(number, 400)) + HexPos(300, 300), "grass")
            game.settle()
            game.step()

        def plain():
            sprites = arcade.SpriteList()
            index = {}
            for number in range(count):
                pos = HexPos(*divmod(number, 400))
                sprite = arcade.Sprite(texture, 1, number, number)
                sprites.append(sprite)
                index[pos] = raw_create_entity(pos, "grass", sprite)
            return sprites, index

        kept = traced(ours)[0] / count
        yield Figure("Memory per tile entity, against plain", kept, traced(plain)[0] / count, None, "B")
        yield Figure("The same, against 700 bytes", kept, 700, 1, "B")
    with Game(1, mode="title") as game:
        # The first growth builds the noise's tables, which no tile keeps.
        esper.create_entity(HexPos(0, 0), SpawnPoint(), Growing())
        game.settle()

        def from_spawn_points():
            for number in range(count):
                esper.create_entity(HexPos(*divmod(number, 400)) + HexPos(300, 300), SpawnPoint(), Growing())
            game.settle()
            game.step()

        grown = traced(from_spawn_points)[0] / count
        yield Figure("The same for a tile that grew from a spawn point", grown, 700, 1, "B")
