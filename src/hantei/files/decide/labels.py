"""Which spellings are one label, and which are missing values. Only distinct ones are looked at."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from hantei.errors import InputError
from hantei.files.cells import (
    DASHES,
    DITTO_MARKS,
    NONE_WORDS,
    CellValue,
    is_fraction,
    is_missing_text,
    normalized,
    parse_label,
)
from hantei.inputs.arrays import Name
from hantei.inputs.inference import refuse_too_many
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.settings import Settings
from hantei.inputs.tags import are_tags, tags_by_value
from hantei.inputs.undecided import Undecided, undecided_answers
from hantei.inputs.vocabulary import (
    UNCHECKED_WORDS,
    casefolded,
    fault_side,
    known_pair,
    match_classes,
    side_in,
)

#: The label for each value of a column, or None where it is missing.
LabelMap: TypeAlias = dict[CellValue, Label]

#: With more distinct fractions than this, a column holds scores, and no grades such as 1.5.
MOST_GRADES = 20
# Such as P-00123, which can be no number, no date and no mark of a missing value.
_PLAIN_CODE = re.compile(r"[A-Za-z][A-Za-z_-]*[0-9][0-9A-Za-z_-]*")


class LabelMaps(NamedTuple):
    maps: list[LabelMap]
    #: The spellings that were taken for each label, where there were several.
    merged: dict[Label, list[str]]


def relabelled(coded: Categorical, labels: LabelMap) -> Categorical:
    try:
        values = [labels[value] for value in coded.values]
    except KeyError:
        raise InputError("rows-changed") from None
    order = [labels.get(value, parse_label(value)) for value in coded.order or ()]
    declared = tuple(label for label in dict.fromkeys(order) if label is not None)
    return coded.renamed(values)._replace(order=declared or None)


def missing_values(
    values: Collection[CellValue],
    declared: Collection[Label] = (),
    others: Iterable[CellValue] = (),
    *,
    is_truth: bool = False,
    may_be_unchecked: bool = False,
) -> set[CellValue]:
    """The values of a column that mark a missing one. `others` are those of the other columns."""
    texts = {value: normalized(value) for value in values if isinstance(value, str)}
    missing = {value for value in texts if is_missing_text(value)}
    words = DASHES | NONE_WORDS | (UNCHECKED_WORDS if is_truth else set())
    ambiguous = {value for value, text in texts.items() if text.casefold() in words}
    if ambiguous:
        rest = _classes(set(values) - ambiguous) or _classes(others) - DASHES - NONE_WORDS
        has_signs = any("+" in str(label) for label in rest)
        for value in ambiguous:
            if texts[value] in DASHES:
                is_missing = bool(rest) and not has_signs
            else:
                is_missing = len(rest) == 2 and known_pair(rest) is not None
                is_missing |= may_be_unchecked and texts[value].casefold() in UNCHECKED_WORDS
            if is_missing:
                missing.add(value)
    return {None} | {value for value in missing if texts[value] not in declared}


def _classes(values: Iterable[CellValue]) -> set[Label]:
    return {casefolded(parse_label(value)) for value in values if not is_missing_text(value)}


def decide_labels(
    columns: Sequence[tuple[Name, Mapping[CellValue, float]]], settings: Settings
) -> LabelMaps:
    """`columns` has the rows of each value, for the truth and then for each prediction."""
    (_, truth), *preds = columns
    for name, rows in columns:
        refuse_too_many(name, rows)
    if are_tags(truth, [value for _, rows in preds for value in rows], settings):
        return LabelMaps([tags_by_value(rows) for _, rows in columns], {})
    unchecked: LabelMap = {value: value for value in truth if isinstance(value, Undecided)}
    undecided = [unchecked, *(undecided_values(truth, rows, settings) for _, rows in preds)]
    deciding = [
        (name, {value: n for value, n in rows.items() if value not in others})
        for (name, rows), others in zip(columns, undecided, strict=True)
    ]
    maps, merged = _decide_classes(deciding, settings)
    return LabelMaps(list(map(dict.__or__, maps, undecided)), merged)


def undecided_values(
    truth: Collection[CellValue], answers: Collection[CellValue], settings: Settings
) -> LabelMap:
    """The answers that decide nothing, in any spelling, each as its mark."""
    marked: LabelMap = {value: value for value in answers if isinstance(value, Undecided)}
    if not settings.abstain:
        return marked
    found = undecided_answers(truth, answers, settings, key=_answer_key)
    marks = {value: Undecided(parse_label(value)) for value in found}
    return {value: mark for value, mark in marks.items() if mark.answer != ""} | marked


def _answer_key(value: CellValue) -> Label:
    """What all the spellings of an answer share. Unlike `class_key`, it keeps "N/A" from "null"."""
    label = casefolded(parse_label(value))
    default_name = re.fullmatch(r"label_(\d{1,6})", label) if isinstance(label, str) else None
    return int(default_name[1]) if default_name else label


def _decide_classes(
    columns: Sequence[tuple[Name, Mapping[CellValue, float]]], settings: Settings
) -> LabelMaps:
    declared = settings.labels
    may_be_unchecked = settings.is_sampled or settings.neg_label is not None
    counts: list[dict[CellValue, float]] = []
    missing: list[set[CellValue]] = []
    for name, rows in columns:
        others = (value for _, other in columns for value in other)
        # A word that the model answers too is a class, such as "unknown".
        is_answered = any(_has_unchecked_word(pred) for _, pred in columns[1:])
        is_truth = not missing and (may_be_unchecked or not is_answered)
        missing.append(
            missing_values(
                rows,
                {*(declared or ()), settings.neg_label},
                others,
                is_truth=is_truth,
                may_be_unchecked=may_be_unchecked,
            )
        )
        refuse_ditto_marks(name, rows)
        counts.append({value: n for value, n in rows.items() if value not in missing[-1]})
    maps = [{value: parse_label(value) for value in rows} for rows in counts]
    _refuse_scores([name for name, _ in columns], maps)
    if any(labels and all(type(v) is int for v in labels.values()) for labels in maps):
        maps = list(map(_without_default_names, maps))

    pairs = [known_pair(set(map(casefolded, labels.values()))) for labels in maps]
    one_family = all(pairs) and len({pair.family for pair in pairs if pair}) == 1
    maps = _of_one_type(maps, one_family)
    maps = _replaced(maps, _case_merges(maps, counts, declared or (), one_family))
    if not declared:
        maps = _replaced(maps, _translations(maps))

    spellings: defaultdict[Label, set[str]] = defaultdict(set)
    for value, label in (item for labels in maps for item in labels.items()):
        spellings[label].add(str(value))
    merged = {
        label: sorted(spellings[label])
        for label in sorted(label for label in spellings if isinstance(label, str))
        if len(spellings[label]) > 1
    }
    return LabelMaps(
        [mapping | dict.fromkeys(m) for mapping, m in zip(maps, missing, strict=True)], merged
    )


def _has_unchecked_word(values: Iterable[CellValue]) -> bool:
    return any(str(value).strip().casefold() in UNCHECKED_WORDS for value in values)


def _replaced(maps: list[LabelMap], same: Mapping[Label, Label]) -> list[LabelMap]:
    return [{value: same.get(label, label) for value, label in mapping.items()} for mapping in maps]


def refuse_ditto_marks(name: Name, values: Collection[CellValue]) -> None:
    if len(values) > 1 and (marks := DITTO_MARKS.intersection(values)):
        raise InputError("ditto-mark", name=name, value=min(marks))


def _without_default_names(labels: LabelMap) -> LabelMap:
    """Hugging Face calls the classes LABEL_0 and LABEL_1, where they were given no names."""
    numbers = {value: re.fullmatch(r"LABEL_(\d{1,6})", str(v)) for value, v in labels.items()}
    found = {value: int(match[1]) for value, match in numbers.items() if match}
    return found if len(found) == len(labels) else labels


def _refuse_scores(names: list[Name], maps: list[LabelMap]) -> None:
    """A few codes such as 1.1 may be classes, if the truth and the predictions share them."""
    truth, *preds = [set(labels.values()) for labels in maps]
    is_graded = any(map(is_fraction, truth)) and bool(preds and truth & preds[0])
    for name, labels in zip(names, maps, strict=True):
        fractions = [value for value, label in labels.items() if is_fraction(label)]
        if fractions and not (is_graded and len(labels) <= MOST_GRADES):
            raise InputError("scores-as-labels", name=name, value=fractions[0])


def _of_one_type(maps: list[LabelMap], one_family: bool) -> list[LabelMap]:
    """Text throughout if any label is, except for yes and no against 1 and 0."""
    has_text = [any(isinstance(label, str) for label in labels.values()) for labels in maps]
    has_numbers = any(type(label) is int for labels in maps for label in labels.values())

    def as_text(value: object, label: Label) -> str:
        is_word = isinstance(label, bool) and isinstance(value, str)
        return normalized(str(value)) if is_word else str(label)

    converted = []
    for labels, is_text in zip(maps, has_text, strict=True):
        if is_text or (any(has_text) and not one_family):
            labels = {value: as_text(value, label) for value, label in labels.items()}
        elif has_numbers:
            labels = {value: int(label) for value, label in labels.items()}
        converted.append(labels)
    return converted


def _case_merges(
    maps: list[LabelMap],
    counts: list[dict[CellValue, float]],
    declared: Sequence[Label],
    one_family: bool,
) -> dict[Label, Label]:
    """For labels that differ only by case, the one that stands for them all."""
    groups: defaultdict[Label, set[Label]] = defaultdict(set)
    uses: list[defaultdict[Label, float]] = [defaultdict(float) for _ in maps]
    for labels, rows, use in zip(maps, counts, uses, strict=True):
        for value, label in labels.items():
            groups[casefolded(label)].add(label)
            use[label] += rows[value]
    listed = defaultdict(list)
    for label in declared:
        listed[casefolded(label)].append(label)
    keeps_to_one = [len(use) == len(set(map(casefolded, use))) for use in uses]

    same: dict[Label, Label] = {}
    for key in sorted(groups, key=str):
        spellings = sorted(groups[key], key=str)
        own = listed.get(key, [])
        if len(own) > 1 or (len(spellings) == 1 and not own):
            continue
        # The commonest spelling of the truth, or else of the predictions.
        commonest = max(spellings, key=lambda label: [use.get(label, 0) for use in uses])
        # Letters and symbols such as Co and CO may differ by case alone, where words do not.
        is_word_of_truth = keeps_to_one[0] and len(str(key)) > 2
        if not (own or all(keeps_to_one) or is_word_of_truth or one_family or len(groups) == 2):
            raise InputError("case-may-matter", spellings=spellings, one=commonest)
        same |= dict.fromkeys(spellings, own[0] if own else commonest)
    return same


def _translations(maps: list[LabelMap]) -> dict[Label, Label]:
    """Where one column says both NG and 不良品, or both yes and true, keep the truth's words."""
    columns = [set(labels.values()) for labels in maps]
    labels = set().union(*columns)
    sides = {label: fault_side(label) for label in labels}
    # In English alone, "good", "ok" and "bad" may be three grades, and letters may be anything.
    if all(str(label).isascii() for label in labels) or None in sides.values():
        sides = {label: side_in("answer", parse_label(label)) for label in labels}
        if None in sides.values() or any(re.fullmatch("[a-zA-Z]", str(v)) for v in labels):
            return {}
    if all(len({sides[label] for label in column}) == len(column) for column in columns):
        return {}
    words = {sides[label]: label for column in columns[::-1] for label in sorted(column)}
    return {label: words[sides[label]] for label in labels}


def indicator_map(values: Collection[CellValue]) -> LabelMap:
    """For one label's column of a multilabel file: its yes and no, in any case or width."""
    missing = missing_values(values)
    return {v: None if v in missing else casefolded(parse_label(v)) for v in values}


def group_map(values: Collection[CellValue]) -> LabelMap | None:
    """For slices and clusters: numbers if all are, and else text. None if they are as stored."""
    kinds = set(map(type, values))
    if str not in kinds or (kinds == {str} and all(map(_PLAIN_CODE.fullmatch, map(str, values)))):
        return None
    missing = missing_values(values)
    labels = {value: parse_label(value) for value in values if value not in missing}
    texts = [label for label in labels.values() if isinstance(label, str)]
    if all(is_fraction(text) and text[-1].isdigit() for text in texts):
        numbers = {
            value: float(label.replace(",", ".")) if isinstance(label, str) else label
            for value, label in labels.items()
        }
        # Versions 1.1 and 1.10 are two groups, though one number.
        if len(set(numbers.values())) == len(set(labels.values())):
            return numbers | dict.fromkeys(missing)
    if "NA" in missing and texts and not any(re.search(r"\d", text) for text in texts):
        missing.remove("NA")  # Beside EU and APAC it is a region, and beside DE a country.
    names = {value: normalized(str(value)) for value in values if value not in missing}
    if any(re.match(r"\d{4}-\d\d-\d\d$", name) for name in names.values()):
        names = {value: _as_iso_date(name) for value, name in names.items()}
    return names | dict.fromkeys(missing)


def _as_iso_date(text: str) -> str:
    """For a typed 2024/5/1 among a workbook's dates."""
    date = re.fullmatch(r"(\d{4})[/年](\d\d?)[/月](\d\d?)日?", text)
    return f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}" if date else text


def in_terms_of(settings: Settings, found: Collection[Label]) -> Settings:
    """Options that were typed as text, such as `--positive 1`, in terms of the file's labels."""
    if not found:
        return settings
    has_text = any(isinstance(label, str) for label in found)

    def own(given: Label) -> Label:
        text, parsed = normalized(str(given)), parse_label(given)
        return text if has_text and (text in found or parsed not in found) else parsed

    def matched(given: Label) -> Label:
        label = None if given is None else own(given)
        if label is None or label in found:
            return label
        (match,) = match_classes([label], found)
        return label if match is None else match

    labels = settings.labels and tuple(map(own, settings.labels))
    positive, negative = matched(settings.pos_label), matched(settings.neg_label)
    return replace(settings, labels=labels, pos_label=positive, neg_label=negative)
