"""Draws a checked Vega-Lite spec, in a worker."""

import base64
import os
from collections.abc import Iterator
from typing import Any

LARGEST_SIDE = 1_600


def marks(mark: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Every set of marks in a Vega scene graph, those of axes and legends too."""
    yield mark
    if mark.get("marktype") == "group":
        for group in mark.get("items", ()):
            for inner in group.get("items", ()):
                yield from marks(inner)


def visible(kind: str, item: dict[str, Any]) -> bool:
    if item.get("opacity") == 0 or item.get("defined") is False:
        return False
    if kind == "rect":
        return bool(item.get("width") and item.get("height"))
    return kind != "arc" or item.get("startAngle") != item.get("endAngle")


def measure(scene: dict[str, Any]) -> dict[str, int]:
    """How many marks show data, and the most labels on one axis and in one legend."""
    found = {"marks": 0, "axis": 0, "legend": 0}
    for mark in marks(scene):
        kind, role, items = mark.get("marktype", ""), mark.get("role"), mark.get("items", ())
        shown = sum(visible(kind, item) for item in items)
        if role == "mark" and kind != "group":
            found["marks"] += 0 if kind in ("line", "area") and shown == 1 else shown
        elif role == "axis-label":
            found["axis"] = max(found["axis"], shown)
        elif role == "legend":
            labels = sum(part.get("role") == "legend-label" for part in marks(mark))
            found["legend"] = max(found["legend"], labels)
    return found


def answer(request: dict[str, Any]) -> dict[str, Any]:
    os.environ["TZ"] = "UTC"  # or 2025-01-01 is drawn in December west of Greenwich
    import vl_convert

    spec = request["spec"]
    try:
        scene = vl_convert.vegalite_to_scenegraph(spec, allowed_base_urls=[])
        if max(scene["width"], scene["height"]) > LARGEST_SIDE:
            return {"error": "the picture is too large"}
        png = vl_convert.vegalite_to_png(spec, allowed_base_urls=[])
    except ValueError as error:
        lines = str(error).splitlines()  # a preamble, the cause, and a JavaScript stack
        return {"error": lines[:2][-1][:200]}
    return {"png": base64.b64encode(png).decode(), **measure(scene["scenegraph"])}
