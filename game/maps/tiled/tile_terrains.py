"""Decides which terrain each tile of a Tiled map stands for.

A tile's class or properties may name a terrain exactly. Otherwise the terrain is guessed: first from single words in
the class and properties, then from the names of the tile's picture, folder and tileset, and finally from the picture's
colour.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from components.errors import quoted
from components.rules import Rules
from game.maps.map_reader import MapReader
from game.maps.notation import generated_terrains, match_entry, nearest_in_color, normalize_name
from game.maps.tiled.file_format import NOT_KEPT, note_unused_properties
from game.maps.tiled.tilesets import CLASS_LABEL, TiledTile, TilePictures, Tilesets
from game.storage import FileError

# A tile's class or property with more words than this is prose, and is not used to guess the terrain.
_MAX_WORDS_IN_LABEL = 3
_MAX_WORD_LENGTH = 30
# These words are in the names of many files, and say nothing about what the picture shows.
_FILLER_WORDS = {"hex", "hexagon", "tile", "tileset", "terrain", "ground", "sheet", "flat", "pointy", "x"}
# These words show that a picture was cut from a larger sheet. The "grass" in "grass_tiles_07.png" then describes the
# whole sheet, and perhaps not this tile.
_WORDS_FOR_A_SET = {"tiles", "hexes", "set", "tileset", "sheet", "tilesheet", "spritesheet", "atlas", "pack"}
# A name that many tiles share, such as their tileset's name, hints at their terrain only if they look alike. At least
# this fraction of the tiles must be within this RGB distance of their median colour.
_MIN_SIMILAR_FRACTION = 0.75
_MAX_SIMILAR_DISTANCE = 45


class TerrainClue(NamedTuple):
    """A hint at a Tiled tile's terrain, such as a file name. Its `text` fits each of `terrains` equally well.

    `source` tells the user where the text was found, as in "the name of its picture".
    """

    source: str
    text: str
    terrains: list[str]


class TileTerrains:
    """Finds or guesses the terrain of each tile, and remembers the guesses so that the user can be told of them."""

    def __init__(self, reader: MapReader, tilesets: Tilesets, pictures: TilePictures) -> None:
        self._reader = reader
        self._rules = reader.rules
        self._tilesets = tilesets
        self._pictures = pictures
        # In the rules, a terrain's `tiled` key lists the Tiled tiles that always import as that terrain. Each is given
        # by an address such as "ground:3", or "ground:3 + trees:0" for a stack of tiles.
        self.by_address = {address: terrain for terrain, rule in self._rules.terrain.items() for address in rule.tiled}
        self.decoration_coverage = cache(self._decoration_coverage)
        self.best_clue = cache(self._best_clue)
        self._terrains_in_file_name = cache(partial(terrains_in_file_name, self._rules))
        self._colors_in_tileset = cache(pictures.colors_in_tileset)
        self._typical_tiles = cache(self._find_typical_tiles)
        # `_guesses[tileset][method][terrain]` lists the tiles whose terrain was guessed by a method such as "colour".
        self._guesses: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(lambda: defaultdict(dict))

    def terrain_of(self, gid: int) -> str | None:
        """Returns the terrain id for a Tiled tile, and guesses it if the tile does not name one.

        Returns None if the tile comes from the game's own export, and names a terrain that the rules lack.
        """
        tile = self._tilesets.tile(gid)
        labels = tile.labels
        label_source, named_terrain = self._find_named_terrain(labels) or (CLASS_LABEL, None)
        self.note_unused_features(tile)
        if tile.address in self.by_address:
            return self.by_address[tile.address]
        note_unused_properties(self._reader, tile.node, "a tile's", "terrain", label_source)
        if tile.is_exported_terrain and labels:
            return self._reader.find_entry("terrain", next(iter(labels.values())), tile.description)
        if not named_terrain:
            return self._guess_from_names_and_color(gid)
        is_certain = label_source in ("terrain", CLASS_LABEL) and label_source == next(iter(labels))
        if is_certain:
            return named_terrain
        method = "its class" if label_source == CLASS_LABEL else f"its property {quoted(label_source)}"
        return self._record_guess(tile, method, named_terrain)

    def note_unused_features(self, tile: TiledTile) -> None:
        """Tells the user if the tile has an animation or collision shapes, which the game ignores."""
        if tile.node.get("animation"):
            self._reader.note_loss(NOT_KEPT, "a tile's animation")
        # A tile's collision shapes are under "objectgroup" in a JSON file, and under "layers" when read from XML.
        if "objectgroup" in tile.node or "layers" in tile.node:
            self._reader.note_loss(NOT_KEPT, "a tile's collision shapes")

    def note_guesses(self) -> None:
        """Adds a warning for each tileset, which lists the guessed terrains and says how to correct a guess."""
        for tileset, guesses_by_method in self._guesses.items():
            sentences = []
            for method, tiles_by_terrain in guesses_by_method.items():
                guesses = (f"{terrain}: {' '.join(tiles)}" for terrain, tiles in tiles_by_terrain.items())
                sentences.append(f"By {method}, {'; '.join(guesses)}")
            self._reader.add_note(
                f"the terrains of these tiles of {tileset} are guessed. {'. '.join(sentences)}. To correct one in "
                "Tiled, give the tile a property named terrain, whose value is a terrain's id."
            )

    def _decoration_coverage(self, gid: int) -> float | None:
        """Returns the fraction of its hex that a tile covers. A small fraction marks the tile as decoration.

        Returns None if the tile counts as ground however it looks: it names its terrain, or its picture is unreadable.
        """
        try:
            tile = self._tilesets.tile(gid)
            labels = tile.labels
            if (tile.is_exported_terrain and labels) or self._find_named_terrain(labels):
                return None
            return self._pictures.appearance(gid).coverage
        except FileError:
            # The error is ignored here. `terrain_of` raises it later if this tile decides the terrain of a hex.
            return None

    def _find_named_terrain(self, labels: dict[str, str]) -> tuple[str, str] | None:
        """Returns (property name, terrain id) for the first of a tile's labels that names a terrain, or else None."""
        for source, label in labels.items():
            terrain = match_entry(self._rules.terrain, label)
            if terrain:
                return source, terrain
        return None

    def _guess_from_names_and_color(self, gid: int) -> str:
        """Guesses a tile's terrain from its labels and file names. If those do not settle it, the colour decides."""
        tile = self._tilesets.tile(gid)
        rules = self._rules
        clue = self.best_clue(gid)
        if clue and len(clue.terrains) == 1:
            return self._record_guess(tile, clue.source, clue.terrains[0], clue.text)
        try:
            color = self._pictures.appearance(gid).color
        except FileError as error:
            if not clue:
                raise self._reader.error(f"{tile.description} names no terrain, and has no colour. {error}") from None
            commonest = max(clue.terrains, key=lambda terrain: rules.terrain[terrain].weight)
            return self._record_guess(tile, clue.source, commonest, clue.text)
        if not clue:
            return self._record_guess(tile, "colour", nearest_in_color(rules, generated_terrains(rules), color))
        nearest = nearest_in_color(rules, clue.terrains, color)
        return self._record_guess(tile, f"{clue.source} and then colour", nearest, clue.text)

    def _record_guess(self, tile: TiledTile, method: str, terrain: str, clue_text: str = "") -> str:
        """Records a guessed terrain, so that `note_guesses` can report it to the user, and returns that terrain."""
        label = clue_text or next(iter(tile.labels.values()), None)
        tiles = self._guesses[tile.quoted_tileset_name][method].setdefault(terrain, [])
        tiles.append(f"{tile.index} ({quoted(label)})" if label else str(tile.index))
        return terrain

    def _best_clue(self, gid: int) -> TerrainClue | None:
        """Returns the best hint at a tile's terrain among its labels and file names, or None if there is no hint.

        The most reliable hint wins, unless a later one narrows it down, as "forest" narrows down "land".
        """
        best = None
        for clue in self._clues(gid):
            if best is None or set(clue.terrains) < set(best.terrains):
                best = clue
            if len(best.terrains) == 1:
                break
        return best

    def _clues(self, gid: int) -> Iterator[TerrainClue]:
        """Yields hints at a tile's terrain, best first: from its class and properties, and then from file names."""
        tile = self._tilesets.tile(gid)
        labels = tile.labels.values()
        terrains = terrains_in_labels(self._rules, labels)
        if terrains:
            matching_labels = [label for label in labels if terrains_in_labels(self._rules, [label])]
            yield TerrainClue("a tag or a word", ", ".join(matching_labels or labels), terrains)

        first_gid = gid - tile.index
        for name in _file_names_of(tile):
            terrains = self._terrains_in_file_name(name.text)
            if terrains and (name.group is None or gid in self._typical_tiles(first_gid, name.group)):
                yield TerrainClue(name.source, name.text, terrains)

    def _find_typical_tiles(self, first_gid: int, group: str) -> set[int]:
        """Among the tiles that share a name (`group`), returns the gids of those near the group's median colour.

        The shared name is trusted only for these tiles. A tileset called "grass_tiles" may hold a whole landscape, so
        the result is empty unless most of the tiles look alike.
        """
        colors = {}
        for gid, color in self._colors_in_tileset(first_gid).items():
            if any(name.group == group for name in _file_names_of(self._tilesets.tile(gid))):
                colors[gid] = np.array(color)
        if not colors:
            return set()
        median = np.median(list(colors.values()), axis=0)
        typical = {gid for gid, color in colors.items() if np.linalg.norm(color - median) <= _MAX_SIMILAR_DISTANCE}
        return typical if len(typical) >= _MIN_SIMILAR_FRACTION * len(colors) else set()


class _FileName(NamedTuple):
    """The name of a tile's picture, folder or tileset.

    `group` is a key that is the same for all the tiles that share this name, such as all tiles in one folder. It is
    None if the name belongs to one tile alone.
    """

    source: str
    text: str
    group: str | None


def _file_names_of(tile: TiledTile) -> list[_FileName]:
    """Returns the names of a tile's picture, folder and tileset, with the likeliest to name its terrain first."""
    tileset = _FileName("the name of its tileset", str(tile.tileset.get("name") or ""), "tileset")
    # PureWindowsPath splits at both kinds of slash, so it reads a path that was written on any system.
    picture = PureWindowsPath(tile.node.get("image") or tile.tileset.get("image") or "")
    folder = _FileName("the name of its picture's folder", picture.parent.name, f"folder {picture.parent}")
    if not tile.node.get("image"):
        return [tileset, _FileName("the name of its tileset's picture", picture.stem, "tileset"), folder]

    is_from_a_set = not _WORDS_FOR_A_SET.isdisjoint(split_words(picture.stem))
    group = "picture " + re.sub(r"\d", "", picture.stem) if is_from_a_set else None
    return [_FileName("the name of its picture", picture.stem, group), folder, tileset]


def terrains_in_labels(rules: Rules, labels: Iterable[str]) -> list[str]:
    """Returns the terrains whose ids, names and tags best match the words in a Tiled tile's class and properties."""
    words: set[str] = set()
    for label in labels:
        stems = _word_stems(label)
        if len(stems) <= _MAX_WORDS_IN_LABEL:
            words |= stems
    return _best_matching_terrains(rules, words)


def terrains_in_file_name(rules: Rules, name: str) -> list[str]:
    """Returns the terrains that best match the name of a picture, folder, tileset or layer. Several may tie."""
    terrain_words: set[str] = set()
    tag_words: set[str] = set()
    # A terrain's first tag is its category, such as "water". Its other tags are everyday words, such as "high".
    categories = {}
    for terrain, rule in rules.terrain.items():
        terrain_words |= _word_stems(f"{terrain} {rules.terrain.name_of(terrain)}")
        tag_words.update(*map(_word_stems, rule.tags))
        if rule.tags:
            categories[terrain] = _word_stems(rule.tags[0])
    known_words = terrain_words | tag_words | _FILLER_WORDS
    words = {part for stem in _word_stems(name) for part in _split_compound(stem, known_words)}

    # If the name has an unknown word, as "high_res.png" has "res", then a word such as "high" is probably not meant as
    # a terrain's tag. Only terrain names and categories such as "water" count then.
    if not words <= known_words:
        words &= terrain_words.union(*categories.values())
    matches = _best_matching_terrains(rules, words)

    # A picture called "grass_water.png" may show grass or water. So if the name has a category of terrain, such as
    # "water", that no match belongs to, all terrains of that category become candidates too.
    matched_categories = [categories.get(terrain) for terrain in matches]
    for terrain, category in categories.items():
        if category and category <= words and category not in matched_categories:
            matches.append(terrain)
    return matches


def _best_matching_terrains(rules: Rules, words: set[str]) -> list[str]:
    """Returns the terrains whose id, name and tags match the most of `words`.

    On a tie, matching by id or name beats matching by tag. After that, terrains that world generation places win.
    """
    generated = generated_terrains(rules)
    scores = {}
    for terrain, rule in rules.terrain.items():
        names = [stems for stems in map(_word_stems, (terrain, rules.terrain.name_of(terrain))) if stems <= words]
        tags = [stems for stems in map(_word_stems, rule.tags) if stems <= words]
        matched_words = set().union(*names, *tags)
        if matched_words:
            scores[terrain] = (len(matched_words), any(names), terrain in generated)
    return [terrain for terrain, score in scores.items() if score == max(scores.values())]


def split_words(text: str) -> list[str]:
    """Returns the words of a name in lower case, split at camel case, digits and punctuation.

    >>> split_words("HEXSnowyHills_02")
    ['hex', 'snowy', 'hills']
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return re.findall(r"[^\W\d_]+", normalize_name(spaced))


@lru_cache(4096)
def _word_stems(text: str) -> frozenset[str]:
    """Returns the text's words without their plural endings, so that a word and its plural compare equal.

    >>> _word_stems("Beaches, hills and grasses") == _word_stems("beach, hill and grass")
    True
    """
    singulars = (re.sub(r"(?<=ch|sh|ss|ex)es$", "", word) for word in split_words(text))
    return frozenset(word.rstrip("s") for word in singulars)


def _split_compound(stem: str, known_words: set[str]) -> frozenset[str]:
    """Splits a compound into two known words, as "grassland" into "grass" and "land", or else keeps it whole.

    "snowman" stays whole, because "man" is not a known word, and so it does not suggest snow.
    """
    if stem not in known_words:
        for cut in range(2, min(len(stem) - 1, _MAX_WORD_LENGTH)):
            parts = _word_stems(f"{stem[:cut]} {stem[cut:]}")
            if parts <= known_words:
                return parts
    return frozenset([stem])
