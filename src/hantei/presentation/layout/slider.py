"""A slider's stops as the compact data that the page's script looks up."""

import math
import re
import sys
from collections.abc import Mapping

import numpy as np

from hantei.presentation.chart import Chart
from hantei.presentation.document import Slider, SliderStop, visible
from hantei.presentation.layout.scales import share_along

_NUMBER = re.compile(r"(\d[\d.,]*)")


def slider_data(slider: Slider, charts: Mapping[str, Chart]) -> dict[str, object]:
    """The texts of the stops differ mostly in their numbers, so the words are stored once."""
    stops = [slider.initial, *slider.stops]
    names = list(slider.initial.texts)
    wordings: dict[tuple[str, ...], int] = {}
    rows = []
    for stop in stops:
        pieces = _NUMBER.split("\n".join(visible(stop.texts.get(name, "")) for name in names))
        wording = wordings.setdefault(tuple(pieces[::2]), len(wordings))
        rows.append(
            [wording, " ".join(pieces[1::2]), *map(_for_json, (stop.threshold, *stop.reach))]
        )
    return {
        "names": names,
        "sign": slider.sign,
        "wordings": list(wordings),
        "stops": rows,
        "places": {
            name: _places(stops, name, chart)
            for name, chart in charts.items()
            if name in slider.initial.marks
        },
    }


def _for_json(value: float) -> float | None:
    """JSON has no NaN and no infinity."""
    return None if math.isnan(value) else min(max(value, -sys.float_info.max), sys.float_info.max)


def _places(stops: list[SliderStop], name: str, chart: Chart) -> list[list[int] | None]:
    """In thousandths: from the left and, for a point, the bottom. None lies outside."""
    marks = np.array([stop.marks[name] for stop in stops], float)
    shares = np.column_stack(list(map(share_along, (chart.x, chart.y), marks.T)))
    places = np.round(1000 * shares.clip(0, 1)).tolist()
    return [None if math.isnan(sum(place)) else list(map(int, place)) for place in places]
