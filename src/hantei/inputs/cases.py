"""From the rows of the input to the cases that are judged, which takes all of the rows at once."""

from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.columns import SAMPLED_WITHIN, Columns
from hantei.inputs.labels import Categorical
from hantei.inputs.missing import complete
from hantei.inputs.sampling import as_sample
from hantei.inputs.settings import ANY_OTHER, Settings
from hantei.inputs.source import Source, Units
from hantei.inputs.undecided import UNCHECKED
from hantei.inputs.units import as_units
from hantei.language import Message


def needs_whole_input(columns: Columns, settings: Settings) -> bool:
    return columns.unit is not None or settings.is_sampled


def as_cases(
    columns: Columns, settings: Settings, source: Source, *, by_threshold: bool = False
) -> tuple[Columns, Source]:
    """Each unit as one row, and then the checked rows weighted to stand for all.

    With `by_threshold`, a scored model's predictions only show how the sample was drawn.
    """
    by_threshold |= settings.has_threshold
    only_strata = columns.scores.keys() & columns.preds.keys() if by_threshold else set()
    only_strata |= columns.preds.keys() & {SAMPLED_WITHIN}
    if only_strata:
        settings = replace(settings, abstain=ANY_OTHER)
    if (ids := columns.unit) is not None:
        rows = source.units.rows if source.units else columns.truth.rows
        columns = as_units(columns, ids, settings)
        source = replace(source, units=Units(rows, columns.truth.rows))
        if not settings.is_sampled:
            columns, source = _with_every_truth(columns, settings, source)
    if settings.is_sampled:
        columns, shares, unlike = as_sample(columns, settings)
        source = replace(source, checked=shares, checked_unlike=unlike)
    preds = {model: pred for model, pred in columns.preds.items() if model not in only_strata}
    return replace(columns, unit=None, preds=preds), source


def _with_every_truth(
    columns: Columns, settings: Settings, source: Source
) -> tuple[Columns, Source]:
    """A unit that has the truth in none of its rows is incomplete."""
    truth, ids = columns.truth, columns.unit
    if not isinstance(truth, Categorical) or ids is None or UNCHECKED not in truth.values:
        return columns, source
    blank = truth.renamed([None if value == UNCHECKED else value for value in truth.values])
    try:
        kept = complete(replace(columns, truth=blank, unit=None), settings)
    except InputError as error:
        if error.row is not None:
            (unit,) = ids.texts(np.array([blank.first_row(None)]))
            error.row, error.place = None, Message("place.unit", unit=unit)
        raise
    dropped = source.dropped + kept.dropped
    return kept, replace(source, dropped=dropped, dropped_unlike=kept.dropped_unlike)
