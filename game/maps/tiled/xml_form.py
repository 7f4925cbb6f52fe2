"""Between Tiled's XML and its JSON. Only what a hex map needs is carried over."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}


def from_xml(element: Element) -> dict[str, Any]:
    """A <map>, a <tileset> or a <template>. Numbers stay text, which the reader takes too."""
    found: dict[str, Any] = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            found["properties"] = [
                {"name": each.get("name"), "value": each.get("value", each.text or "")} for each in child
            ]
        elif child.tag == "image":
            found |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
            found |= {f"image{side}": child.get(side, 0) for side in ("width", "height")}
        elif child.tag == "tileoffset":
            found[child.tag] = dict(child.attrib)
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            found[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif child.tag in ("point", "text", "animation"):
            found[child.tag] = True
        elif child.tag == "data":
            found |= {key: child.get(key) for key in ("encoding", "compression")}
            chunks = [{**chunk.attrib, "data": _data(chunk, child)} for chunk in child.findall("chunk")]
            found |= {"chunks": chunks} if chunks else {"data": _data(child, child)}
        elif child.tag in _LAYERS:
            found.setdefault("layers", []).append(from_xml(child) | {"type": _LAYERS[child.tag]})
        elif child.tag in ("tileset", "tile", "object"):
            found.setdefault(f"{child.tag}s", []).append(from_xml(child))
    return found


def _data(holder: Element, data: Element) -> Any:
    if data.get("encoding") == "base64":
        return (holder.text or "").strip()
    if data.get("encoding") == "csv":
        return (holder.text or "").replace(",", " ").split()
    return [tile.get("gid", 0) for tile in holder.findall("tile")]


def to_xml(tiled: dict[str, Any]) -> bytes:
    root = _element(None, "map", tiled)
    for tileset in tiled["tilesets"]:
        element = _element(root, "tileset", tileset)
        SubElement(
            element,
            "image",
            source=tileset["image"],
            width=str(tileset["imagewidth"]),
            height=str(tileset["imageheight"]),
        )
        for tile in tileset["tiles"]:
            _element(element, "tile", tile)
    for layer in tiled["layers"]:
        element = _element(root, "layer" if layer["type"] == "tilelayer" else "objectgroup", layer)
        if layer["type"] == "tilelayer":
            data = SubElement(element, "data", encoding=layer["encoding"], compression=layer["compression"])
            data.text = layer["data"]
        for thing in layer.get("objects", ()):
            SubElement(_element(element, "object", thing), "point")
    indent(root, " ")
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _element(parent: Element | None, tag: str, fields: dict[str, Any]) -> Element:
    skipped = {"data", "encoding", "compression", "image", "imagewidth", "imageheight", "point"}
    skipped |= set() if tag in ("tile", "object") else {"type"}
    plain = {
        key: str(int(value) if isinstance(value, bool) else value)
        for key, value in fields.items()
        if key not in skipped and not isinstance(value, list)
    }
    element = Element(tag, plain) if parent is None else SubElement(parent, tag, plain)
    if "properties" in fields:
        properties = SubElement(element, "properties")
        for each in fields["properties"]:
            _element(properties, "property", each).set("type", each["type"])
    return element
