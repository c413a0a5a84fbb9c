"""Options that differ between the models of a comparison, or between labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hantei.errors import InputError
from hantei.inputs.labels import Label
from hantei.inputs.settings import ANY_OTHER, Settings
from hantei.inputs.vocabulary import match_classes


def for_model(
    settings: Settings, model: str, models: Collection[str], *, is_multilabel: bool = False
) -> Settings:
    """With one model's threshold and direction. A multilabel task's may still be by label."""
    own: dict[str, Any] = {}
    for option, default in (("threshold", None), ("lower_is_positive", False)):
        if not isinstance(given := getattr(settings, option), Mapping):
            continue
        by_name = {str(name): value for name, value in given.items()}
        if model and by_name.keys() <= {*models, ANY_OTHER}:
            own[option] = by_name.get(model, by_name.get(ANY_OTHER, default))
        elif not (is_multilabel and option == "threshold"):
            name = min(by_name.keys() - {*models, ANY_OTHER}, default=ANY_OTHER)
            raise InputError(
                "unknown-model" if model else "one-model", name=name, models=list(models)
            )
    return replace(settings, **own) if own else settings


def by_label(
    given: Mapping[Any, Any], labels: Sequence[Label], default: float | None
) -> list[float]:
    """Each label's threshold."""
    names = [name for name in given if name != ANY_OTHER]
    found = dict(zip(match_classes(names, labels), names, strict=True))
    if None in found:
        raise InputError("threshold-of-unknown", name=found[None], labels=labels)
    default = given.get(ANY_OTHER, default)
    thresholds = [given[found[label]] if label in found else default for label in labels]
    if None in thresholds:
        raise InputError("threshold-lacking", label=labels[thresholds.index(None)])
    return thresholds
