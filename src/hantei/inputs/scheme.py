"""What the columns mean: the task, the classes, the positive one, and whose score is whose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from hantei.errors import InputError
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Coded, Label, sorted_labels
from hantei.inputs.numbers import Numbers
from hantei.inputs.settings import Settings, Task
from hantei.inputs.thresholds import as_written
from hantei.inputs.vocabulary import class_in_header, known_pair, match_classes, spellings

MOST_CLASSES = 100_000
# With fewer rows than this, an odd set of labels may be chance rather than a wrong column.
TELLING_ROWS = 20

#: "binary" has a positive class. "classes" reports on each class, even if there are only two.
Mode = Literal["binary", "classes", "multilabel"]


@dataclass(frozen=True)
class Scheme:
    task: Task
    labels: tuple[Label, ...]
    positive: Label | None = None
    positive_from: Literal["given", "convention", "column"] | None = None
    #: Labels that are read as another: NG as 不良品, or any other class as the negative one.
    synonyms: dict[Label, Label] = field(default_factory=dict)
    #: Which column of the scores, and of a matrix of predictions, belongs to each label.
    score_columns: tuple[int, ...] | None = None
    pred_columns: tuple[int, ...] | None = None
    predicted_by: Literal["labels", "threshold", "highest"] | None = "labels"
    threshold: float | None = None
    lower_is_positive: bool = False
    #: Whether the scores lie in [0, 1] and rise toward their class.
    probabilities: bool = False

    @property
    def mode(self) -> Mode:
        if self.task == "multilabel":
            return "multilabel"
        return "classes" if self.positive is None else "binary"

    def sides(self, column: int) -> tuple[Label, Label]:
        """The negative and the positive class of a column of scores."""
        if self.mode == "binary":
            return self.labels[0], self.labels[1]
        return f"not {self.labels[column]}", self.labels[column]


def resolve(columns: Columns, settings: Settings) -> dict[str, Scheme]:
    """A scheme for each model. All have the same classes."""
    truth = columns.truth
    if not truth.rows:
        raise InputError("no-rows")
    if isinstance(truth, Numbers):
        shared = _multilabel(truth, settings)
    else:
        shared = _single_label(truth, columns, settings)
    return {model: _for_model(shared, columns, model, settings) for model in columns.models}


def _multilabel(truth: Numbers, settings: Settings) -> Scheme:
    width = truth.values.shape[1]
    if settings.pos_label not in (None, 1):
        raise InputError("positive-in-multilabel")
    labels = settings.labels or tuple(_stems(truth.headers or range(width)))
    if len(labels) != width:
        raise InputError("label-count", labels=len(labels), name=truth.name, columns=width)
    return Scheme("multilabel", labels)


def _stems(headers: Sequence[Any]) -> list[Any]:
    """Headers without the words that all share: `true_cat` and `true_dog` are cat and dog."""
    if len(headers) < 2 or not all(isinstance(header, str) for header in headers):
        return list(headers)
    for mark in "_.: ":
        for side, cut in ((0, str.partition), (2, str.rpartition)):
            parts = [cut(header, mark) for header in headers]
            if len({part[side] for part in parts}) == 1 and all(map(all, parts)):
                return _stems([part[2 - side] for part in parts])
    return list(headers)


def _single_label(truth: Coded, columns: Columns, settings: Settings) -> Scheme:
    if settings.task == "multilabel":
        raise InputError("multilabel-needs-columns", name=truth.name)
    preds = []
    for pred in columns.preds.values():
        if isinstance(pred, Numbers):
            raise InputError("matrix-as-labels", name=pred.name, columns=pred.values.shape[1])
        preds.append(pred)
    _refuse_identifiers(truth, preds)
    synonyms = {
        word: same for pred in preds for word, same in synonyms_between(truth, pred).items()
    }
    preds = [pred._replace(values=[synonyms.get(v, v) for v in pred.values]) for pred in preds]
    labels = _declared(truth, preds, settings.labels) or _observed(truth, preds, columns)
    labels = [int(label) if isinstance(label, float) else label for label in labels]
    if settings.labels is None:
        for score in columns.scores.values():
            labels = _with_scored_classes(labels, score)
    given = synonyms.get(settings.pos_label, settings.pos_label)

    if len(labels) > 2 and settings.task == "binary" and given is not None:
        _check_positive(given, labels)
        rest = f"not {given}"
        synonyms |= {label: rest for label in labels if label != given}
        return Scheme("binary", (rest, given), given, "given", synonyms)
    if len(labels) > 2 or settings.task == "multiclass":
        if given is not None or settings.task == "binary":
            raise InputError("not-binary", labels=labels, classes=len(labels))
        return Scheme("multiclass", tuple(labels), synonyms=synonyms)
    return replace(_two_classes(labels, given, columns, settings), synonyms=synonyms)


def refuse_too_many(column: Coded) -> None:
    if len(column.values) > MOST_CLASSES:
        raise InputError("too-many-classes", name=column.name, most=MOST_CLASSES)


def _refuse_identifiers(truth: Coded, preds: list[Coded]) -> None:
    for column in (truth, *preds):
        refuse_too_many(column)
    for pred in preds:
        few, many = sorted((truth, pred), key=lambda column: len(column.values))
        if len(few.values) > 2 or len(many.values) < TELLING_ROWS / 2:
            continue
        # A model may well give one answer for many classes, but not for as many as there are rows.
        if many is pred and len(few.values) == 2 and not isinstance(many.values[0], str):
            value = next(value for value in many.values if value not in few.values)
            raise InputError(
                "scores-as-labels", row=many.first_row(value), name=many.name, value=value
            )
        if len(many.values) == many.rows and not set(few.values) <= set(many.values):
            raise InputError("identifiers", name=many.name, classes=len(many.values))


def synonyms_between(truth: Coded, pred: Coded) -> dict[Label, Label]:
    """Match two vocabularies that say the same thing, such as OK/NG and 良品/不良品."""
    ours, theirs = known_pair(truth.values), known_pair(pred.values)
    if not ours or not theirs or ours.family != theirs.family:
        return {}
    if known_pair({*truth.values, *pred.values}):
        return {}
    return {word: same for word, same in zip(theirs[:2], ours[:2], strict=True) if word != same}


def _declared(truth: Coded, preds: list[Coded], labels: Sequence[Label] | None) -> list[Label]:
    labels = labels or truth.order
    if labels is None:
        return []
    known = set(labels)
    for column in (truth, *preds):
        if unknown := [value for value in column.values if value not in known]:
            row = min(map(column.first_row, unknown[:8]))
            value = column.values[column.codes[row]]
            raise InputError(
                "unlisted-label", row=row, name=column.name, value=value, labels=labels
            )
    return list(labels)


def _observed(truth: Coded, preds: list[Coded], columns: Columns) -> list[Label]:
    labels = sorted_labels(truth, *preds)
    actual = set(truth.values)
    rows = truth.rows if columns.count is None else columns.count.values.sum()
    for pred in preds:
        called = set(pred.values)
        if len(actual | called) <= 2 and (len(actual) + len(called) > 2 or known_pair(labels)):
            continue
        two_each = len(actual) == len(called) == 2 and actual != called
        telling = rows >= TELLING_ROWS or (known_pair(actual) and known_pair(called))
        if (two_each and telling) or (not actual & called and len(labels) > 2):
            raise InputError(
                "unrelated-labels",
                first=truth.name,
                one=sorted(actual),
                second=pred.name,
                other=sorted(called),
            )
    return labels


def _with_scored_classes(labels: list[Label], score: Numbers) -> list[Label]:
    """Add the classes that have a column of scores, but no row."""
    if score.values.ndim == 1 or score.values.shape[1] <= len(labels):
        return labels
    width = score.values.shape[1]
    matches = match_classes(score.headers or (), labels)
    if score.headers and set(matches) >= set(labels):
        unseen = [
            class_in_header(header) or header
            for header, match in zip(score.headers, matches, strict=True)
            if match is None
        ]
        if isinstance(labels[0], str):
            return sorted({*labels, *map(str, unseen)})
        if all(str(name).removeprefix("-").isdecimal() for name in unseen):
            return sorted({*labels, *map(int, unseen)})
    if all(isinstance(label, int) for label in labels) and max(labels) - min(labels) == width - 1:
        return list(range(min(labels), max(labels) + 1))
    return labels


def _check_positive(given: Label, labels: list[Label]) -> None:
    if given not in labels:
        raise InputError("unknown-positive", positive=given, labels=labels)


def _two_classes(labels: list[Label], given: Label, columns: Columns, settings: Settings) -> Scheme:
    pair = known_pair(labels)
    if len(labels) == 1:
        (seen,) = labels
        if pair and given in (None, *pair[:2]):
            labels = [pair.negative, pair.positive]
        elif given is not None and given == seen:
            labels = [f"not {seen}", seen]
        elif isinstance(given, str) == isinstance(seen, str) and given is not None:
            labels = labels if spellings(given) == spellings(seen) else [seen, given]
    single = [score for score in columns.scores.values() if score.values.ndim == 1]
    named = [(score, owner) for score in single if (owner := _owner(score, labels)) is not None]

    source: Any
    if given is not None:
        _check_positive(given, labels)
        positive, source = labels[labels.index(given)], "given"
    elif pair:
        positive, source = pair.positive, "convention"
    elif named and len(labels) == 2:
        positive, source = named[0][1], "column"
    elif single:
        raise InputError("which-positive", labels=labels)
    else:
        return Scheme("binary", tuple(labels))
    for score, owner in named:
        if owner != positive and not settings.lower_is_positive:
            raise InputError("score-of-negative", name=score.name, owner=owner, positive=positive)
    return Scheme("binary", (labels[1 - labels.index(positive)], positive), positive, source)


def _owner(score: Numbers, labels: list[Label]) -> Label | None:
    """The class that a lone column is named after. In `score_0`, the 0 may number a model."""
    header = score.headers[0] if score.headers else ""
    (owner,) = match_classes([header], labels)
    numbered = not isinstance(owner, str) and "prob" not in str(header).lower()
    return None if numbered or len(str(header)) == 1 else owner


def _for_model(shared: Scheme, columns: Columns, model: str, settings: Settings) -> Scheme:
    pred, score = columns.preds.get(model), columns.scores.get(model)
    scheme = replace(shared, lower_is_positive=settings.lower_is_positive)
    if settings.prevalence is not None and scheme.mode != "binary":
        raise InputError("prevalence-needs-positive")
    if pred is not None and scheme.task == "multilabel":
        assert isinstance(columns.truth, Numbers)
        scheme = replace(scheme, pred_columns=_like_truth(pred, columns.truth, scheme))
    if score is None:
        if settings.threshold is not None:
            raise InputError("threshold-without-scores")
        return scheme

    if isinstance(columns.truth, Numbers):
        scheme = replace(scheme, score_columns=_like_truth(score, columns.truth, scheme))
    elif score.values.ndim == 2:
        scheme = replace(scheme, score_columns=_class_columns(score, scheme, settings))
    elif scheme.mode == "classes":
        code = "identifiers" if len(scheme.labels) == score.rows >= 10 else "one-score-many-classes"
        raise InputError(
            code, name=columns.truth.name, labels=scheme.labels, classes=len(scheme.labels)
        )
    probabilities = score.are_probabilities and not settings.lower_is_positive
    scheme = replace(scheme, probabilities=probabilities)

    threshold: Any = settings.threshold
    if scheme.mode == "classes":
        if threshold is not None:
            raise InputError("threshold-needs-positive")
        return replace(scheme, predicted_by="labels" if pred else "highest")
    if threshold is not None:
        if hasattr(threshold, "dtype"):
            same = threshold.dtype == score.values.dtype
            threshold = as_written(threshold) if same else threshold.item()
        whole = isinstance(threshold, int) or math.isinf(threshold)
        return replace(
            scheme, predicted_by="threshold", threshold=threshold if whole else float(threshold)
        )
    if pred is not None:
        return scheme
    if score.are_probabilities:
        return replace(scheme, predicted_by="threshold", threshold=0.5)
    return replace(scheme, predicted_by=None)


def _by_name(
    matrix: Numbers, matches: list[Label | None], labels: Sequence[Label]
) -> tuple[int, ...]:
    position = {label: index for index, label in enumerate(matches)}
    if len(matches) != len(labels) or not position.keys() >= set(labels):
        raise InputError("column-names", columns=matrix.headers, labels=labels)
    return tuple(position[label] for label in labels)


def _like_truth(matrix: Coded | Numbers, truth: Numbers, scheme: Scheme) -> tuple[int, ...]:
    width = matrix.values.shape[1] if isinstance(matrix, Numbers) and matrix.values.ndim == 2 else 1
    if isinstance(matrix, Coded) or width != len(scheme.labels):
        raise InputError(
            "multilabel-width", name=matrix.name, columns=width, labels=len(scheme.labels)
        )
    own = _stems(truth.headers) if truth.headers else scheme.labels
    matches = match_classes(_stems(matrix.headers or ()), own)
    if any(match is not None for match in matches) and (truth.headers or isinstance(own[0], str)):
        return _by_name(matrix, matches, own)
    return tuple(range(width))


def _class_columns(score: Numbers, scheme: Scheme, settings: Settings) -> tuple[int, ...]:
    classes = {*scheme.labels, *scheme.synonyms}
    if scheme.mode == "binary" and len(classes) > 2:
        # One class against the rest: the columns still belong to the classes as they were.
        rest = [label for label, same in scheme.synonyms.items() if same == scheme.labels[0]]
        classes = {scheme.positive, *rest} if len(rest) > 1 else set(scheme.labels)
    else:
        classes = set(scheme.labels)
    labels = settings.labels or sorted(classes)
    known = [*labels, *(word for word in scheme.synonyms if word not in classes)]
    matches = [
        match if match in classes else scheme.synonyms.get(match)
        for match in match_classes(score.headers or (), known)
    ]
    if any(match is not None for match in matches):
        position = dict(zip(labels, _by_name(score, matches, labels), strict=True))
    elif score.values.shape[1] == len(labels):
        position = {label: index for index, label in enumerate(labels)}
    else:
        raise InputError(
            "score-width",
            name=score.name,
            columns=score.values.shape[1],
            labels=labels,
            classes=len(labels),
        )
    wanted = scheme.labels[1:] if scheme.mode == "binary" else scheme.labels
    return tuple(position[label] for label in wanted)
