"""IDs that show one case in several rows, which would each count as a case."""

from collections.abc import Iterable

import numpy as np

from hantei.analyses.features import is_named_as_id
from hantei.errors import InputError
from hantei.inputs.columns import Columns, column_name
from hantei.inputs.ids import Ids, id_codes, joined_ids, read_ids, refuse_repeats
from hantei.inputs.labels import Categorical
from hantei.inputs.source import RowChunk, Source


def refuse_repeated_ids(source: Source) -> None:
    chunks = source.scan(False) if source.scan else []
    for ids in _ids(chunks, named_as_ids=False):
        codes, size = id_codes(ids)
        refuse_repeats(ids, np.arange(ids.rows), codes, size)


def refuse_hidden_repeats(source: Source, columns: Columns) -> None:
    """Folds of a repeated cross-validation, taken for those of one, make a test far too bold."""
    truth, fold = columns.truth, columns.others["fold"]
    if not (source.scan and isinstance(truth, Categorical) and isinstance(fold, Categorical)):
        return
    for ids in _ids(source.scan(True), named_as_ids=True):
        codes, size = id_codes(ids)
        if ids.rows != truth.rows or size == ids.rows or codes.min() < 0:
            continue
        times = np.bincount(codes)
        truths, folds = (
            len(np.unique(codes * len(own.values) + own.codes)) for own in (truth, fold)
        )
        if times.min() == times.max() and truths == size < folds:
            raise InputError("folds-repeated", name=ids.name, times=int(times[0]))


def _ids(chunks: Iterable[RowChunk], *, named_as_ids: bool) -> list[Ids]:
    """Each column that the chunks describe, or only those with a name such as "id"."""
    parts: dict[str, list[Ids]] = {}
    for chunk in chunks:
        for name, cells in chunk.describe(np.arange(chunk.columns.truth.rows)).cells.items():
            if not named_as_ids or is_named_as_id(name):
                parts.setdefault(name, []).append(read_ids(cells, column_name(name)))
    return list(map(joined_ids, parts.values()))
