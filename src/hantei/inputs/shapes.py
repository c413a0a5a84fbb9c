"""How the shapes of masks, token tags and their scores fit together."""

from collections.abc import Collection, Iterable

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, Name
from hantei.inputs.settings import Settings
from hantei.language import Message

Shape = tuple[int, ...]

# An axis of a binary volume that is no longer than this might run over labels instead.
_MOST_CHANNELS = 16


def without_channel(array: Array, fewest_axes: int = 4) -> Array:
    """Masks often come as (B, 1, H, W) or (B, H, W, 1)."""
    if array.ndim >= fewest_axes:
        for axis in (1, -1):
            if array.shape[axis] == 1:
                return array.squeeze(axis)
    return array


def is_elementwise(
    truth: Array, answers: Collection[Array], settings: Settings, like_earlier: bool = False
) -> bool:
    """Whether each element of the truth is a row. A matrix of 0 and 1 has a column a label."""
    if truth.ndim != 2:
        return truth.ndim > 2
    if like_earlier or any(answer.ndim > 2 for answer in answers):
        return True
    if truth.shape[1] <= 1 or not truth.size or settings.task == "multilabel":
        return False
    if truth.dtype.kind in "US":
        return True
    if truth.dtype.kind not in "iubf":
        return False
    if settings.task is not None:
        rows_with_one = ((truth != 0).sum(axis=1) == 1) & (truth.sum(axis=1) == 1)
        return len(truth) == 1 or rows_with_one.mean() <= 0.5
    low, high = truth.min(), truth.max()
    if (low, high) == (-1, 1) and -1 in (settings.ignore or ()):
        raise InputError("ignored-entries", shape=str(truth.shape))
    is_signed = low == -1 and -1 not in (settings.ignore or ()) and truth.all()
    return truth.dtype.kind in "iu" and bool(high > 1 or (low < 0 and not is_signed))


def axes_that_fit(truth: Shape, score: Shape, given: int | None) -> list[int]:
    """Of the usual axes, or the given one, those without which the scores fit the truth."""
    candidates = {1, len(score) - 1} if given is None else {given % len(score)}
    return sorted(axis for axis in candidates if score[:axis] + score[axis + 1 :] == truth)


def class_axis_of(truth: Shape, score: Shape, name: Name, given: int | None) -> int | None:
    """The axis of the scores that the truth lacks. None where there is one score an element."""
    if score == truth:
        return None
    if given is not None and not -len(score) <= given < len(score):
        raise InputError("class-axis", value=given)
    axes = axes_that_fit(truth, score, given)
    if not axes:
        raise misfit(truth, score, name, are_scores=True)
    if len(axes) > 1 and score[1] > 1:
        raise InputError("which-class-axis", name=name, truth=str(truth), shape=str(score))
    return axes[0]


def one_hot_axis(truth: Array, answers: Iterable[Array], settings: Settings) -> int | None:
    """The axis along which the truth itself runs over the classes, if it does."""
    if truth.ndim < 3 or settings.task == "binary" or any(a.ndim > truth.ndim for a in answers):
        return None
    if settings.class_axis is not None:
        if not -truth.ndim <= settings.class_axis < truth.ndim:
            raise InputError("class-axis", value=settings.class_axis)
        return settings.class_axis % truth.ndim
    if settings.task == "multilabel":
        raise InputError("multilabel-masks", shape=str(truth.shape))
    for axis in (1, truth.ndim - 1) if truth.size and truth.dtype.kind in "iubf" else ():
        along = np.moveaxis(truth, axis, -1)
        first = along[(0,) * (truth.ndim - 1)]
        if len(first) > 1 and _is_one_hot(first) and _is_one_hot(along):
            if settings.task is None:
                raise InputError("one-hot-masks", shape=str(truth.shape), axis=axis)
            return axis
    if settings.task is None and truth.ndim > 3 and truth.dtype.kind in "iubf":
        for axis in (1, truth.ndim - 1):
            size = truth.shape[axis]
            is_short = size <= _MOST_CHANNELS or size == len(settings.names_by_number)
            if is_short and truth.size and truth.max() == 1:
                raise InputError("which-mask-task", shape=str(truth.shape), axis=axis)
    return None


def _is_one_hot(array: Array) -> bool:
    return bool(((array == 1).sum(axis=-1) == 1).all() and ((array != 0).sum(axis=-1) == 1).all())


def misfit(truth: Shape, answer: Shape, name: Name, *, are_scores: bool) -> InputError:
    """The error that shows both shapes, and those that would fit."""

    def with_classes(at: int) -> str:
        return f"({', '.join(map(str, [*truth[:at], 'C', *truth[at:]]))})"

    def without(shape: Shape, at: int) -> Shape:
        return shape[:at] + shape[at + 1 :]

    extra_of_answer = [at for at in range(len(answer)) if without(answer, at) == truth]
    if any(without(truth, at) == answer for at in (1, len(truth) - 1)) and len(truth) > 1:
        mend = Message("shape.swapped")
    elif extra_of_answer and not are_scores:
        mend = Message("shape.as-scores")
    elif extra_of_answer:
        mend = Message("shape.other-axis", axis=extra_of_answer[0])
    elif are_scores:
        fitting = list(dict.fromkeys(map(with_classes, (1, len(truth)))))
        mend = Message("shape.scores", shapes=fitting, truth=str(truth))
        if len(answer) > 2:
            truths = dict.fromkeys(without(answer, at) for at in (1, len(answer) - 1))
            mend = Message("shape.or-truth", mend=mend, shapes=list(map(str, truths)))
    else:
        mend = Message("shape.same")
    return InputError("shapes-differ", name=name, truth=str(truth), shape=str(answer), mend=mend)
