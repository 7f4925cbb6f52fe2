"""Moves what a mod's file says into the mod's own tables and keys, where the base game has the same names."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel


def into_shadows(data: Any, hint: Any) -> Any:
    """`hint` is the annotation that `data` is to meet."""
    if isinstance(data, dict) and isinstance(hint, type) and issubclass(hint, BaseModel):
        moved: dict[str, Any] = {}
        for key, value in data.items():
            *outer, own = getattr(hint, "__shadows__", {}).get(key, (key,))
            (moved.setdefault(outer[0], {}) if outer else moved)[own] = value
        fields = {info.alias or name: info.annotation for name, info in hint.model_fields.items()}
        return {key: into_shadows(value, fields.get(key)) for key, value in moved.items()}
    if isinstance(data, dict) and get_origin(hint) is dict:
        return {key: into_shadows(value, get_args(hint)[1]) for key, value in data.items()}
    if isinstance(data, list) and get_origin(hint) is list:
        return [into_shadows(item, get_args(hint)[0]) for item in data]
    return into_shadows(data, get_args(hint)[0]) if get_args(hint) else data
