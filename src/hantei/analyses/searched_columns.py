"""The rows again with their other columns, less those in which a search would find only itself."""

import re
from typing import NamedTuple

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.features import Feature, read_feature
from hantei.analyses.mistakes import is_scored
from hantei.arrow import stacked
from hantei.errors import InputError
from hantei.files.names import Rank, meaning_of
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.preparation import read_rows, without_one_hot
from hantei.inputs.rows import Rows
from hantei.inputs.vocabulary import class_in_header
from hantei.language import Message
from hantei.parallel import each

MOST_COLUMNS = 200
#: Rows times columns.
MOST_CELLS = 200_000_000
_OF_OUTCOMES = re.compile(
    r"(^|[ _.])(correct|wrong|error|mistake|loss|residual|hit|match|tp|fp|fn|tn)$|正誤|誤判定",
    re.IGNORECASE,
)
_ROWS_CORRELATED = 5000
_CLOSE_CORRELATION = 0.7


class SearchedRows(NamedTuple):
    rows: Rows
    features: list[Feature]
    #: The other columns, which are IDs, free text, constants or the model's own outputs.
    skipped: list[str]


def searched_rows(model: ModelAnalysis) -> SearchedRows:
    if model.summary.predictions is None:
        raise InputError("needs-threshold", metric="find_slices")
    if model.source.scan is None or model.task.is_elementwise:
        raise InputError("search-needs-columns")
    parts, tables = [], []
    for chunk in model.source.scan(True):
        names = chunk.describe(np.arange(0)).cells.keys() - _used_names(chunk.columns)
        if len(names) > MOST_COLUMNS or len(names) * int(model.summary.size) > MOST_CELLS:
            raise InputError("search-too-large", columns=MOST_COLUMNS, cells=MOST_CELLS)
        cells = chunk.describe(np.arange(chunk.columns.truth.rows)).cells
        parts.append(chunk.columns)
        tables.append({name: column for name, column in cells.items() if name in names})
    if not (table := tables[0] if len(tables) == 1 else stacked(tables)):
        raise InputError("search-needs-columns")
    columns = parts[0] if len(parts) == 1 else concatenate_columns(parts)
    columns = without_one_hot(columns, model.task.name, model.settings)
    rows = read_rows(model.task, columns, model.source.model)
    if not (has_score := is_scored(rows)).all():
        rows = rows.take(has_score.nonzero()[0])
        table = {name: column.filter(has_score) for name, column in table.items()}

    outcomes = _outcomes(rows)

    def feature(name: str) -> Feature | None:
        found = None if _is_named_as_output(name) else read_feature(name, table[name])
        return (
            None
            if found is None or _repeats_output(found, rows, outcomes)
            else found._replace(numbers=None)
        )

    found = dict(zip(table, each(feature, list(table), len(rows) * len(table)), strict=True))
    features = [own for own in found.values() if own is not None]
    return SearchedRows(rows, features, [name for name, own in found.items() if own is None])


def _used_names(columns: Columns) -> set[str]:
    names = [own.name for own in (*columns.required(), columns.unit) if own is not None]
    return {str(n) for name in names if isinstance(name, Message) for n in name.fields["names"]}


def _is_named_as_output(name: str) -> bool:
    """A name such as credit_score is only a hint, which the contents must bear out."""
    meaning = meaning_of(name)
    is_usual = meaning is not None and meaning.rank is Rank.USUAL
    is_of_class = class_in_header(name) is not None and bool(re.search("prob|pred|logit", name))
    return is_usual or is_of_class or bool(_OF_OUTCOMES.search(name))


def _outcomes(rows: Rows) -> list[Array]:
    truth, pred, is_wrong = rows.truth, rows.require_pred(), rows.is_wrong().view(np.uint8)
    if rows.task.has_positive:
        return [3 * truth + pred]
    return [truth, pred, is_wrong] if truth.ndim == 1 else [is_wrong]


def _repeats_output(feature: Feature, rows: Rows, outcomes: list[Array]) -> bool:
    """Whether it is the truth, the prediction, the mistake or the score in other words."""
    patterns = [feature.codes]
    if feature.values[-1] is None and (is_blank := feature.codes == feature.codes.max()).any():
        patterns.append(is_blank)  # Such as a date that only flagged rows have.
    if any(_is_determined(own, by) for own in patterns for by in outcomes):
        return True
    if feature.numbers is None or rows.score is None:
        return False
    at = slice(None, None, max(len(rows) // _ROWS_CORRELATED, 1))
    numbers, score = feature.numbers[at], rows.score[at].astype(float)
    if score.ndim == 1:
        of_truth = np.where(rows.truth[at], score, rows.task.has_unit_scores - score)
        alike = [score, np.abs(score - 0.5 * rows.task.has_unit_scores), of_truth]
    elif rows.truth.ndim == 1:
        alike = [score.max(axis=1), score[np.arange(len(score)), rows.truth[at]]]
    else:
        alike = list(score.T)
    return any(_is_monotone(numbers, own) or _is_like_probability(numbers, own) for own in alike)


def _is_like_probability(values: Array, score: Array) -> bool:
    """Such as another model's, in which the search would find only the hard rows."""
    known = np.isfinite(values) & np.isfinite(score)
    values, score = values[known], score[known]
    if len(np.unique(values)) <= 2 or values.min() < 0 or values.max() > 1 or not np.ptp(score):
        return False
    return bool(abs(np.corrcoef(values, score)[0, 1]) > _CLOSE_CORRELATION)


def _is_determined(codes: Array, by: Array) -> bool:
    """The first rows usually show that it is not."""
    example = np.zeros(int(by.max()) + 1, codes.dtype)
    for rows in (slice(_ROWS_CORRELATED), slice(None)):
        example[by[rows]] = codes[rows]
        if (example[by[rows]] != codes[rows]).any():
            return False
    return True


def _is_monotone(values: Array, score: Array) -> bool:
    """Whether they never fall, or never rise, as the score does, and have many steps."""
    known = ~np.isnan(values)
    steps = np.diff(values[known][np.lexsort((values[known], score[known]))])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(rises, falls) <= 0.1 * max(rises, falls) and max(rises, falls) > 0)
