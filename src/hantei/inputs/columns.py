"""The columns of one evaluation: converted, and of one length."""

import contextlib
import difflib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import (
    Array,
    ArrayLike,
    Name,
    as_array,
    as_list,
    check_indexes,
    is_bfloat16,
    is_matrix,
    named_columns,
)
from hantei.inputs.groups import SampledSlices
from hantei.inputs.ids import Ids, as_arrow, read_ids
from hantei.inputs.labels import Categorical, encode, holds_timestamps
from hantei.inputs.numbers import Numbers, read_numbers
from hantei.inputs.periods import HEAD, coded_by_hour, has_times_of_day
from hantei.inputs.vocabulary import known_pair
from hantei.language import Message

#: One column of labels, or a matrix that marks them.
Target: TypeAlias = Categorical | Numbers
#: The columns of a frame by their headers.
Frame: TypeAlias = Mapping[Any, ArrayLike]
T = TypeVar("T")

_MOST_NAMES = 1000
#: The roles that only some analyses have.
OTHER_GROUPS = ("run", "fold")
OTHER_NUMBERS = ("cost_fn", "cost_fp")
#: In place of a model's name, for predictions that only show how the truth was sampled.
SAMPLED_WITHIN = "(sampled within)"


class HasRows(Protocol):
    @property
    def name(self) -> Name: ...
    @property
    def rows(self) -> int: ...


@dataclass(frozen=True)
class Request:
    """What the user gave for each role: values, or names of columns.

    `preds` and `scores` have an entry for each model. A lone model's name is "".
    """

    truth: ArrayLike = None
    preds: Mapping[str, ArrayLike] = field(default_factory=dict)
    scores: Mapping[str, ArrayLike] = field(default_factory=dict)
    weight: ArrayLike = None
    count: ArrayLike = None
    cluster: ArrayLike = None
    by: ArrayLike = None
    unit: ArrayLike = None
    #: Those of `OTHER_GROUPS` and `OTHER_NUMBERS` that are given.
    others: Mapping[str, ArrayLike] = field(default_factory=dict)

    @property
    def is_answers_alone(self) -> bool:
        has_none = self.weight is self.count is self.cluster is self.by is self.unit is None
        return has_none and not self.others

    @property
    def has_named_models(self) -> bool:
        """Whether it is a comparison's, and not one model's."""
        return any(model != "" for model in (*self.preds, *self.scores))

    @property
    def may_repeat_ids(self) -> bool:
        return self.unit is not None or self.cluster is not None

    def _given(self) -> tuple[ArrayLike, ...]:
        answers = *self.preds.values(), *self.scores.values(), *self.others.values()
        return self.truth, *answers, self.weight, self.count, self.cluster, self.by, self.unit

    def roles(self) -> list[ArrayLike]:
        """What is given for each, with a list of names taken apart."""
        return [
            part
            for role in self._given()
            for part in (role[:_MOST_NAMES] if type(role) is list else [role])
        ]

    def names(self) -> list[str]:
        """The columns that the roles name."""
        return list(dict.fromkeys(name for role in self._given() for name in as_names(role)))

    def check_roles(self) -> None:
        if self.truth is None:
            raise InputError("no-truth")
        if not self.preds and not self.scores:
            raise InputError("no-predictions")


def as_names(role: object) -> list[str]:
    if role is None:
        return []
    names = list(role) if isinstance(role, list | tuple) else [role]
    if not all(isinstance(name, str) for name in names):
        raise InputError("names-only")
    return list(map(str, names))


def lone(value: T | None) -> dict[str, T]:
    return {} if value is None else {"": value}


@dataclass(frozen=True)
class Columns:
    truth: Target
    preds: dict[str, Target] = field(default_factory=dict)
    scores: dict[str, Numbers] = field(default_factory=dict)
    weight: Numbers | None = None
    count: Numbers | None = None
    cluster: Categorical | None = None
    by: dict[str, Categorical] = field(default_factory=dict)
    unit: Ids | None = None
    others: dict[str, Target] = field(default_factory=dict)
    #: Stands in for `by`, once the rows are a weighted sample.
    sampled_by: Mapping[str, SampledSlices] = field(default_factory=dict)
    #: Each row's sum of squared weights, where it stands for rows of unequal weight.
    squares: Array | None = None
    #: Where the scores were let go: for each loss, the three sums that `Moments` needs of each row.
    loss_sums: Mapping[Any, Array] = field(default_factory=dict)
    #: Where each row is one element of a mask or of a sequence, how many each of those came with.
    example_sizes: Array | None = None
    #: How many rows were left out for their truth.
    ignored: int = 0
    #: Where each row stood in the input, once any are left out.
    origin: Array | None = None
    #: How many rows were dropped for a missing value, and how they differ from the rest.
    dropped: int = 0
    dropped_unlike: Message | None = None
    #: For each model, how many of them another model has scored and it has not.
    unscored: dict[str, int] = field(default_factory=dict)
    #: The models in order, where that is not the order of `preds` and then `scores`.
    order: tuple[str, ...] = ()

    @property
    def is_elementwise(self) -> bool:
        return self.example_sizes is not None

    @property
    def models(self) -> list[str]:
        return list(self.order or {**self.preds, **self.scores})

    def targets(self) -> list[Target]:
        """The truth and the predictions."""
        return [self.truth, *self.preds.values()]

    def label_columns(self) -> list[Categorical]:
        """The truth and the predictions, unless they are indicator matrices."""
        return [target for target in self.targets() if isinstance(target, Categorical)]

    def required(self) -> list[Target]:
        """The columns in which no value may be missing."""
        design = [
            column for column in (self.weight, self.count, self.cluster) if column is not None
        ]
        # A cost matters only in the rows of its class.
        groups = [column for role, column in self.others.items() if role in OTHER_GROUPS]
        return [self.truth, *self.preds.values(), *self.scores.values(), *design, *groups]

    def take(self, rows: Array) -> "Columns":
        return replace(
            self,
            truth=self.truth.take(rows),
            preds={name: column.take(rows) for name, column in self.preds.items()},
            scores={name: column.take(rows) for name, column in self.scores.items()},
            weight=self.weight and self.weight.take(rows),
            count=self.count and self.count.take(rows),
            cluster=self.cluster and self.cluster.take(rows),
            by={name: column.take(rows) for name, column in self.by.items()},
            unit=self.unit and self.unit.take(rows),
            others={role: column.take(rows) for role, column in self.others.items()},
            squares=None if self.squares is None else self.squares[rows],
            loss_sums={loss: sums[rows] for loss, sums in self.loss_sums.items()},
            origin=rows if self.origin is None else self.origin[rows],
        )

    def locate(self, error: InputError) -> None:
        """Make an error name its row by its place in the input."""
        if error.row is not None and self.origin is not None:
            error.row = int(self.origin[error.row])

    @contextlib.contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.locate(error)
            raise


def unknown_column(name: Hashable, known: Iterable[Hashable]) -> InputError:
    names = list(map(str, known))
    if near := difflib.get_close_matches(str(name), names, n=1, cutoff=0.5):
        return InputError("unknown-column-near", column=name, near=near[0], columns=names)
    return InputError("unknown-column", column=name, columns=names)


def check_known(names: Iterable[Hashable], known: Collection[Hashable]) -> None:
    for name in names:
        if name not in known:
            raise unknown_column(name, known)


def column_name(*headers: Hashable) -> Message:
    return Message("place.column" if len(headers) == 1 else "place.columns", names=list(headers))


def of_model(argument: str, model: str) -> str:
    return f"{argument}[{model!r}]" if model else argument


def read_columns(request: Request, frame: Frame | None = None) -> Columns:
    """Convert every role. With a `frame`, a role may be given by the names of columns."""
    request.check_roles()
    given: list[tuple[Name, ArrayLike]] = []

    def read(value: ArrayLike, argument: str, convert: Callable[[ArrayLike, Name], T]) -> T:
        value, name = _resolved(value, argument, frame)
        given.extend(
            [(name, column) for column in value.values()]
            if type(value) is dict
            else [(name, value)]
        )
        return convert(value, name)

    columns = Columns(
        read(request.truth, "y_true", read_target),
        {m: read(pred, of_model("y_pred", m), read_target) for m, pred in request.preds.items()},
        {
            m: read(score, of_model("y_score", m), read_matrix)
            for m, score in request.scores.items()
        },
        None if request.weight is None else read(request.weight, "sample_weight", read_matrix),
        None if request.count is None else read(request.count, "count", read_matrix),
        None if request.cluster is None else read(request.cluster, "cluster", _read_groups),
        {} if request.by is None else read(request.by, "by", _read_slicings),
        None if request.unit is None else read(request.unit, "unit", read_ids),
        {
            role: read(value, role, _read_amounts)
            if role in OTHER_NUMBERS
            else read(value, role, _read_groups)
            for role, value in request.others.items()
        },
    )
    check_lengths(*columns.required(), *columns.by.values(), *columns.others.values(), columns.unit)
    if columns.unit is not None:
        _check_units(columns.unit, columns)
    check_indexes(given)
    return columns


def _check_units(ids: Ids, columns: Columns) -> None:
    if columns.count is not None:
        raise InputError("units-and-counts")
    if ids.values.null_count:
        raise InputError("blank-unit", row=int(ids.blanks().argmax()), name=ids.name)


def _resolved(value: ArrayLike, argument: str, frame: Frame | None) -> tuple[ArrayLike, Name]:
    """A role's column, or its columns as a dict, and what errors call it."""
    if isinstance(value, Categorical | Numbers | Ids):
        return value, value.name
    if frame is not None and (headers := _headers_in(value, frame)):
        check_known(headers, frame)
        return {header: frame[header] for header in headers}, column_name(*headers)
    if isinstance(value, str):
        raise InputError("name-without-data", name=argument, column=value)
    return named_columns(value) or value, argument


def _headers_in(value: object, frame: Frame) -> list[Hashable]:
    """The names of the columns that `value` asks for. A list of text may be labels instead."""
    if isinstance(value, str | int):
        return [value]
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        return []
    rows = len(next(iter(frame.values()), []))
    return list(value) if len(value) != rows or frame.keys() >= set(value) else []


def check_lengths(first: HasRows, *others: HasRows | None) -> None:
    rows = first.rows
    for other in others:
        if other is not None and other.rows != rows:
            raise InputError(
                "lengths-differ", first=first.name, one=rows, second=other.name, other=other.rows
            )


def read_target(value: ArrayLike, name: Name) -> Target:
    if type(value) is dict:
        if len(value) == 1:
            return read_target(next(iter(value.values())), name)
        columns = {key: _read_indicator(column, column_name(key)) for key, column in value.items()}
        return _stacked(columns, name)
    if type(value) in (list, tuple) and not (value and isinstance(value[0], str | int)):
        value = as_array(value, name)
    return read_numbers(value, name) if is_matrix(value) else encode(value, name)


def _read_indicator(column: ArrayLike, name: Name) -> Numbers:
    """One label's column of a multilabel table, which may say yes and no in words."""
    answers = encode(column, name)
    known = [value for value in answers.values if value is not None]
    pair = known_pair(known)
    if pair is None and known:
        value = next((value for value in known if value not in (0, 1)), known[0])
        raise InputError("not-an-indicator", row=answers.first_row(value), name=name, value=value)
    indicator = answers.equals(pair and pair.positive)
    if None in answers.values:
        indicator = np.where(answers.equals(None), np.nan, indicator)
    return read_numbers(indicator, name)


def read_matrix(value: ArrayLike, name: Name) -> Numbers:
    if isinstance(value, Numbers):
        return value
    if type(value) is dict:
        return _stacked({key: read_matrix(v, column_name(key)) for key, v in value.items()}, name)
    numbers = read_numbers(value, name)
    if is_bfloat16(value):
        return numbers._replace(is_bfloat16=True)
    header = getattr(value, "name", None)
    return numbers._replace(headers=(header,)) if isinstance(header, str) else numbers


def _stacked(columns: dict[Hashable, Numbers], name: Name) -> Numbers:
    parts = list(columns.values())
    if len(parts) == 1 and parts[0].values.ndim == 2:  # One column with a vector in each row.
        return parts[0]._replace(name=name, headers=None)
    check_lengths(*parts)
    if wide := [part for part in parts if part.values.ndim != 1]:
        raise InputError("not-one-column", name=wide[0].name, columns=wide[0].values.shape[1])
    values = parts[0].values if len(parts) == 1 else np.array([part.values for part in parts]).T
    low = np.min([part.low for part in parts])
    high = np.max([part.high for part in parts])
    headers = tuple(key.item() if isinstance(key, np.generic) else key for key in columns)
    are_bfloat16 = all(part.is_bfloat16 for part in parts)
    return Numbers(name, values, low.item(), high.item(), headers, are_bfloat16)


def _read_amounts(value: ArrayLike, name: Name) -> Numbers:
    amounts = read_matrix(value, name)
    if amounts.values.ndim != 1:
        raise InputError("not-one-column", name=name, columns=amounts.values.shape[1])
    if (is_unfit := (amounts.values < 0) | np.isinf(amounts.values)).any():
        raise amounts.refuse("unfit-cost", is_unfit)
    return amounts


def _read_groups(value: ArrayLike, name: Name) -> Categorical:
    if type(value) is dict:
        if len(value) > 1:
            raise InputError("not-one-column", name=name, columns=len(value))
        (value,) = value.values()
    return encode(value, name, fractions=True)


def _read_slicing(value: ArrayLike, name: Name) -> Categorical:
    if isinstance(value, Categorical) or not hasattr(value, "__getitem__"):
        return _read_groups(value, name)
    head = (value.iloc if hasattr(value, "iloc") else value)[:HEAD]
    if holds_timestamps(value) or has_times_of_day(as_list(head)):
        return coded_by_hour(as_arrow(value, to_the_hour=True), name)
    return _read_groups(value, name)


def _read_slicings(value: ArrayLike, name: Name) -> dict[str, Categorical]:
    if type(value) is not dict:
        header = None if isinstance(value, Categorical) else getattr(value, "name", None)
        return {str(header or "group"): _read_slicing(value, name)}
    return {str(key): _read_slicing(column, column_name(key)) for key, column in value.items()}
