"""What a report says first: how the data was read, the verdict and the findings."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import Finding
from hantei.formulas import label
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.good_against_rest import good_word
from hantei.inputs.labels import Label
from hantei.inputs.task import Task
from hantei.inputs.vocabulary import fault_side
from hantei.language import AnyKind, Message, Translator
from hantei.presentation.compose.left_out import left_out_sentence
from hantei.presentation.document import Bullets, DisplayTable, Paragraph, Section
from hantei.presentation.wording import count, number, rule, share, threshold_text

_MOST_SLICE_FINDINGS = 3


def reading(
    model: ModelAnalysis,
    translate: Translator,
    *,
    with_threshold: bool = True,
    with_direction: bool = True,
) -> Paragraph:
    """How the data was read."""
    messages = [
        _source_sentence(model),
        *model.source.notes,
        *left_out_sentence(model.source),
        *_case_sentences(model),
        *_element_sentence(model),
        *_ignored_sentence(model),
        *_task_sentences(model.task, with_threshold, with_direction),
        *_score_sentences(model),
    ]
    return Paragraph(translate("list.sentences").join(map(translate, messages)), "aside")


def size_in_words(model: ModelAnalysis) -> Message:
    source, summary, key = model.source, model.summary, "reading.rows"
    if source.checked:
        rows = sum(stratum.rows for stratum in source.checked)
        return Message("reading.checked-rows", checked=int(summary.size), of=rows)
    if source.units:
        key = "reading.unit-rows"
    elif summary.design.is_weighted:
        key = "reading.weighted-rows"
    elif summary.design.is_clustered and not model.task.is_elementwise:
        clusters = np.count_nonzero(np.bincount(summary.require_rows().design.cluster_codes(0)))
        return Message("reading.clustered-rows", rows=int(summary.size), clusters=clusters)
    return Message(key, rows=int(summary.size))


def _source_sentence(model: ModelAnalysis) -> Message:
    size = size_in_words(model)
    # Reports get passed around, so they leave out the folders.
    files = [Path(name).name for name in model.source.files]
    if not files:
        return Message("reading.size", size=size)
    name = (
        files[0] if len(files) == 1 else Message("reading.files", files=len(files), first=files[:1])
    )
    return Message("reading.source", source=name, size=size)


def _case_sentences(model: ModelAnalysis) -> Iterator[Message]:
    """How the rows of the input became the cases that are counted."""
    source = model.source
    if source.join:
        yield Message(
            "reading.truth-joined", file=Path(source.join.file).name, column=source.join.column
        )
    if source.units:
        yield Message("reading.units", **source.units._asdict())


def checked_sections(model: ModelAnalysis, translate: Translator) -> list[Section]:
    """Where the truth was checked on a sample, the share of each prediction."""
    if not (strata := model.source.checked):
        return []
    header = [translate(f"checked.{key}") for key in ("prediction", "rows", "checked", "share")]
    rows = [
        [
            translate("matrix.undecided")
            if own.prediction is None
            else translate.label(own.prediction),
            count(own.rows),
            count(own.checked),
            share(own.checked / own.rows),
        ]
        for own in strata
    ]
    note = Paragraph(translate("checked.note", rows=sum(own.rows for own in strata)), "aside")
    return [
        Section(
            "body",
            [[DisplayTable(header, rows, "<>>>"), note]],
            translate("checked.title"),
            needs_title=True,
            is_at_threshold=False,
        )
    ]


def _element_sentence(model: ModelAnalysis) -> Iterator[Message]:
    if model.task.is_elementwise:
        cluster = model.summary.require_rows().design.cluster_codes(0)
        yield Message("reading.elements", clusters=int(cluster.max()) + 1)


def _ignored_sentence(model: ModelAnalysis) -> Iterator[Message]:
    """A file's are among the lines that were left out."""
    if model.settings.ignore and not (model.source.files and model.source.ignored):
        yield Message("reading.ignored", rows=model.source.ignored, values=model.settings.ignore)


def _score_sentences(model: ModelAnalysis) -> Iterator[Message]:
    task = model.task
    is_softmax = task.score_columns is not None and task.is_single_label
    if task.has_logits:
        yield Message("reading.softmax" if is_softmax else "reading.sigmoid")
    elif (
        is_softmax
        and model.summary.rankings
        and not model.summary.has_probabilities
        and not (task.ranks_by_difference or task.lower_is_positive)
    ):
        yield Message("reading.raw-columns")


def _task_sentences(task: Task, with_threshold: bool, with_direction: bool) -> Iterator[Message]:
    if task.has_positive:
        is_plain = isinstance(task.positive, AnyKind) and task.terms == "inspection"
        if task.positive not in ("positive", "陽性") and not is_plain:
            yield Message("reading.positive", label=task.positive)
    else:
        key = "reading.classes" if task.is_single_label else "reading.multilabel"
        yield Message(key, classes=len(task.labels))
    if task.is_one_vs_rest:
        rest = [label for label, same in task.synonyms.items() if same == task.input_labels[0]]
        yield Message("reading.rest", labels=rest)
    elif task.has_kinds:
        kinds = [label for label, same in task.synonyms.items() if same == task.input_labels[1]]
        kinds = [label for label in kinds if not fault_side(label)]
        yield from [Message("reading.kinds", labels=sorted(kinds, key=str))] if kinds else []
    elif 0 < len(task.synonyms) <= 2:
        yield Message(
            "reading.synonyms", words=list(task.synonyms), same=list(task.synonyms.values())
        )
    if task.ranks_by_difference and not task.has_logits:
        yield Message("reading.difference")
    if task.thresholds and with_threshold:
        pairs = zip(task.labels, task.thresholds, strict=True)
        rules = [f"{label} {rule(task, threshold_text(own))}" for label, own in pairs]
        yield Message("reading.thresholds", rules=rules)
    elif task.predicted_by == "threshold" and with_threshold:
        yield Message("reading.threshold", rule=rule(task))
    elif task.lower_is_positive and with_direction:
        yield Message("reading.lower")
    elif task.predicted_by == "highest":
        yield Message("reading.highest")
    if task.predicted_by is None and with_threshold:
        yield Message("reading.no-threshold")
    if task.review_from is not None and with_threshold:
        yield Message("reading.review", rule=rule(task, threshold_text(task.review_from)))
    if task.is_single_label and (good := _good_among_kinds(task)) is not None:
        yield Message("reading.good-among-kinds", good=good)
    elif task.lacks_positive:
        yield Message("reading.no-positive")


def _good_among_kinds(task: Task) -> Label | None:
    """The word for a pass, where reading the others as defects is likely to be what is wanted."""
    if not task.has_positive:
        return good_word(task.labels)
    return task.positive if task.is_one_vs_rest and fault_side(task.positive) is False else None


def verdict(model: ModelAnalysis, translate: Translator) -> str:
    """The result in one sentence."""
    if model.summary.predictions is None:
        auc = model.value(model.metric("roc_auc"))
        return translate("verdict.no-figure" if math.isnan(auc) else "verdict.ranking", auc=auc)
    sentences = [
        (_binary_verdict if model.task.has_positive else _classes_verdict)(model, translate)
    ]
    if model.task.has_undecided:
        decided = model.metric("coverage").ratio(model.summary)
        rows = decided.of - decided.part
        sentences.append(translate("verdict.undecided", rows=rows, share=rows / decided.of))
    sentence = translate("list.sentences").join(sentences)
    is_estimated = model.source.checked and model.summary.design.is_weighted
    return translate("verdict.estimated", sentence=sentence) if is_estimated else sentence


def _classes_verdict(model: ModelAnalysis, translate: Translator) -> str:
    right = model.metric("accuracy").ratio(model.summary)
    key = "verdict.classes" if model.task.is_single_label else "verdict.multilabel"
    sentences = [translate(key, part=right.part, of=right.of, share=right.value)]
    recalls = label.recall(model.summary.by_class)
    weakest = int(np.nan_to_num(recalls.value, nan=np.inf).argmin())
    if recalls.value[weakest] < 1:
        found = {"part": recalls.part[weakest], "of": recalls.of[weakest]}
        sentences.append(translate("verdict.weakest", label=model.task.labels[weakest], **found))
    return translate("list.sentences").join(sentences)


def _binary_verdict(model: ModelAnalysis, translate: Translator) -> str:
    cells = model.summary.positive_counts
    tp, fp, fn, tn = map(float, cells.four)
    negative, positive = model.task.labels
    rates = {
        metric.name: number(metric, metric(cells).value, translate)
        for metric in map(find_label_metric, ("fnr", "fpr", "recall", "specificity"))
    }
    counts = {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "pos": float(cells.positives),
        "neg": float(cells.negatives),
    }
    key = "binary" if cells.positives and cells.negatives else "no-negatives"
    key = "verdict." + (key if cells.positives else "no-positives")
    return translate(key, positive=positive, negative=negative, **rates, **counts)


def finding_list(findings: Sequence[Finding], translate: Translator) -> Bullets:
    of_slices = [finding for finding in findings if finding.code == "slice-worse"]
    hidden = set(map(id, of_slices[_MOST_SLICE_FINDINGS:]))
    lines = [translate(finding._message) for finding in findings if id(finding) not in hidden]
    if hidden:
        lines.append(translate("slice.more-flagged", groups=len(of_slices)))
    return Bullets(lines, warning=True)
