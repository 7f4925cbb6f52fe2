"""Between Tiled's XML and its JSON. Only what a hex map needs is carried over."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
# JSON lists these elements under the plural of their tag.
_LISTED = ("tileset", "tile", "object")
_IN_CHILDREN = {"data", "encoding", "compression", "image", "imagewidth", "imageheight", "point"}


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
        elif child.tag in _LISTED:
            found.setdefault(f"{child.tag}s", []).append(from_xml(child))
    return found


def _data(holder: Element, data: Element) -> Any:
    if data.get("encoding") == "base64":
        return (holder.text or "").strip()
    if data.get("encoding") == "csv":
        return (holder.text or "").replace(",", " ").split()
    return [tile.get("gid", 0) for tile in holder.findall("tile")]


def to_xml(tiled: dict[str, Any]) -> bytes:
    root = _element("map", tiled)
    indent(root, " ")
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _element(tag: str, fields: dict[str, Any]) -> Element:
    """The reverse of `from_xml`, for what an export holds."""
    element = Element(tag)
    for key, value in fields.items():
        # A map's or a layer's type is told by its tag.
        if not (key in _IN_CHILDREN or isinstance(value, list) or (key == "type" and tag not in _LISTED)):
            element.set(key, str(int(value) if isinstance(value, bool) else value))
    if "properties" in fields:
        properties = SubElement(element, "properties")
        for each in fields["properties"]:
            SubElement(properties, "property", name=each["name"], value=str(each["value"]), type=each["type"])
    if "image" in fields:
        width, height = str(fields["imagewidth"]), str(fields["imageheight"])
        SubElement(element, "image", source=fields["image"], width=width, height=height)
    if "data" in fields:
        data = SubElement(element, "data", encoding=fields["encoding"], compression=fields["compression"])
        data.text = fields["data"]
    if "point" in fields:
        SubElement(element, "point")
    for child_tag in _LISTED:
        element.extend([_element(child_tag, child) for child in fields.get(f"{child_tag}s", ())])
    for layer in fields.get("layers", ()):
        element.append(_element("layer" if layer["type"] == "tilelayer" else layer["type"], layer))
    return element
