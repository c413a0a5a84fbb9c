"""Names for classes that the input numbers."""

from dataclasses import replace

from hantei.errors import InputError
from hantei.inputs.columns import Columns, Target
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.settings import Settings
from hantei.inputs.task import Task
from hantei.language import AllBut


def with_classes_numbered(columns: Columns, settings: Settings) -> Columns:
    """One column may hold the numbers, and another the names."""
    if not (names := settings.names_by_number):
        return columns
    numbers: dict[Label, int] = {}

    def numbered(target: Target) -> Target:
        if not isinstance(target, Categorical) or str not in set(map(type, target.values)):
            return target
        if not numbers:
            numbers.update({str(number): number for number in names})
            numbers.update({name: number for number, name in names.items()})
        return target.renamed([numbers.get(value, value) for value in target.values])

    preds = {model: numbered(pred) for model, pred in columns.preds.items()}
    return replace(columns, truth=numbered(columns.truth), preds=preds)


def with_names(task: Task, settings: Settings) -> Task:
    """The task that was inferred from the numbers, as results are to show it."""
    if not (names := settings.names_by_number):
        return task
    shown: dict[Label, str] = dict(names)
    shown |= {
        rest: type(rest)(shown.get(rest.label)) for rest in task.labels if isinstance(rest, AllBut)
    }
    for label in task.labels:
        if label not in shown and label not in (settings.ignore or ()):
            raise InputError("unnamed-class", value=label, names=len(names))
    labels = tuple(shown.get(label, str(label)) for label in task.labels)
    return replace(task, labels=labels, numbers=task.labels)
