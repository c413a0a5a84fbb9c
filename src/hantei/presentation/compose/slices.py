"""The table of each column's slices."""

from collections.abc import Mapping, Sequence

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.slices import Slice, as_shown, leading_key, name_of
from hantei.formulas.metric import Metric
from hantei.inputs.groups import SliceColumn
from hantei.inputs.periods import MOST_PERIODS
from hantei.inputs.task import Task
from hantei.language import amount
from hantei.presentation.compose.illustrations import figure_sections
from hantei.presentation.document import DisplayTable, Paragraph, Part, Section
from hantei.presentation.view import View, slices_of, trend_metrics
from hantei.presentation.wording import count, part_of, share, title, with_interval

MOST_SLICES_SHOWN = 12


def slice_sections(models: Mapping[str, ModelAnalysis], view: View) -> list[Section]:
    """For one model, its main metrics. For several, one metric of each, in the last one's order."""
    *_, last = models.values()
    sections = []
    for column, _ in last.slicings:
        if not any(part.column == column.name for part in last.slices):
            continue
        section = Section("body", _tables(models, column, view))
        if view.is_illustrated and column.period:
            for key in trend_metrics(last):
                sections += figure_sections(["trend"], models, view, column=column.name, metric=key)
        elif figures := figure_sections(["slices"], models, view, column=column.name):
            section = figures[0]._replace(passages=[*figures[0].passages, *section.passages])
        sections.append(section)
    return sections + [_found_section(name, m, view) for name, m in models.items() if m.found]


def _found_section(name: str, model: ModelAnalysis, view: View) -> Section:
    translate, rows = view.translator, []
    for part in model.found_slices:
        for deficit in part.worse:
            metric, (value, rest) = as_shown(
                model.task, deficit.metric, deficit.value, deficit.rest
            )
            figures = [title(metric, translate), share(value), share(rest)]
            rows.append([translate(name_of(part)), count(part.rows), *figures])
    header = [
        "",
        translate("calibration.rows"),
        "",
        translate("found.there"),
        translate("found.elsewhere"),
    ]
    searched, skipped = (model.found.searched, model.found.skipped) if model.found else ([], [])
    notes = [translate("found.method", columns=len(searched))]
    notes += [translate("found.skipped", names=skipped)] if skipped else []
    body = DisplayTable(header, rows, "<><>>") if rows else Paragraph(translate("found.none"))
    heading = translate("found.title")
    return Section(
        "body",
        [[body, Paragraph(translate("list.sentences").join(notes), "aside")]],
        translate("compare.of-model", model=name, sentence=heading) if name else heading,
        needs_title=True,
    )


def _tables(
    models: Mapping[str, ModelAnalysis], column: SliceColumn, view: View
) -> list[list[Part]]:
    translate = view.translator
    *_, last = models.values()
    models = {
        name: m
        for name, m in models.items()
        if any(own.name == column.name for own, _ in m.slicings)
    }
    by_model = {
        name: {
            part.value: part
            for part in model.slices
            if part.column == column.name and not any(part is own for own in model.found_slices)
        }
        for name, model in models.items()
    }
    slices = [
        part
        for part in slices_of(models, column.name)
        if any(part is own.get(part.value) for own in by_model.values())
    ]
    shown = slices
    if not view.lists_every_row:
        shown = _latest(slices) if column.is_ordered else slices[:MOST_SLICES_SHOWN]
    where = translate(f"slice.{column.period or 'column'}", column=column.name)
    size_key = "checked.checked" if last.source.checked else "calibration.rows"

    are_uneven = len({int(model.summary.size) for model in models.values()}) > 1

    def table(metrics: Sequence[Metric], *, is_first: bool) -> list[Part]:
        figures = [(name, metric) for metric in metrics for name in models]
        keys = [metric.key for metric in metrics]
        rows, flagged = [], []
        for at, part in enumerate(shown):
            value = translate("slice.blank") if part.value is None else part.value
            own = {
                name: parts[part.value] for name, parts in by_model.items() if part.value in parts
            }
            estimates = [
                with_interval(metric, own[name][metric.key], translate) if name in own else ""
                for name, metric in figures
            ]
            worse = [name for name in own if _is_worse(own[name], keys, last.task, is_first)]
            flagged += [
                (at, 2 + n)
                for n, (name, metric) in enumerate(figures)
                if name in worse
                and _is_worse(own[name], [metric.key], last.task, len(metrics) == 1)
            ]
            flag = translate("slice.worse-in" if len(models) > 1 else "slice.worse", models=worse)
            sizes = (own[name].rows if name in own else 0 for name in models)
            size = "/".join(map(amount, sizes)) if are_uneven else count(part.rows)
            if column.is_kinds and len(models) == 1:
                size = part_of(part["fnr"].fraction)
            rows.append([value, size, *estimates, flag if worse else ""])
        titles = [name or title(metric, translate) for name, metric in figures]
        is_of_misses = column.is_kinds and len(models) == 1
        header = [
            column.name,
            translate("slice.missed" if is_of_misses else size_key),
            *titles,
            "",
        ]
        body = DisplayTable(header, rows, "<" + ">" * (len(figures) + 1) + "<", flagged=flagged)
        if len(models) > 1:
            metric_name = title(metrics[0], translate)
            heading = translate("slice.title-of", column=where, metric=metric_name)
        elif is_first:
            key = "slice.title-in-order" if column.is_ordered else "slice.title"
            heading = translate(key, column=where)
        else:
            return [body]
        return [Paragraph(heading, "heading"), body]

    if column.is_kinds:
        metrics = [last.metric(key) for key in slices[0].metrics if key != "recall"]
    else:
        metrics = _shown_metrics(models, slices, view)
    step = 2 if len(models) == 1 else 1
    tables = [
        table(metrics[at : at + step], is_first=not at) for at in range(0, len(metrics), step)
    ]
    notes = []
    if len(shown) < len(slices):
        notes.append(
            translate(
                "slice.latest" if column.is_ordered else "slice.more",
                shown=len(shown),
                slices=len(slices),
            )
        )
    if column.is_binned:
        notes.append(translate("slice.cut", column=column.name))
    has_whole_range = any(
        (part[m.key].low, part[m.key].high) == m.bounds for part in shown for m in metrics
    )
    if last.summary.design.is_clustered and has_whole_range:
        notes.append(translate("slice.one-cluster"))
    if last.settings.prevalence is not None:
        notes.append(translate("slice.unadjusted"))
    tables[-1] += [Paragraph(note, "aside") for note in notes]
    return tables


def _latest(slices: list[Slice]) -> list[Slice]:
    """Of very many in order, the last ones and any that are flagged."""
    first = len(slices) - MOST_PERIODS
    return [part for at, part in enumerate(slices) if at >= first or part.flagged]


def _shown_metrics(
    models: Mapping[str, ModelAnalysis], slices: Sequence[Slice], view: View
) -> list[Metric]:
    """The usual two, any that flag a slice, and any that were asked for."""
    *_, last = models.values()
    shared = [key for key in slices[0].metrics if all(model.has(key) for model in models.values())]
    _, second = last.task.defaults.slice_columns
    flagged = [
        as_shown(last.task, deficit.metric)[0].key for part in slices for deficit in part.worse
    ]
    asked = [
        last.metric(name).key for name in (*(last.settings.only or ()), *last.settings.metrics)
    ]
    wanted = [leading_key(slices[0]), second, *flagged, *asked, *(shared if view.full else ())]
    keys = [key for key in dict.fromkeys(wanted) if key in shared] or shared[:1]
    return list(map(last.metric, keys))


def _is_worse(item: Slice, keys: Sequence[str], task: Task, is_first_table: bool) -> bool:
    """A deficit in one class has no column of its own, so the first table marks it."""
    return any(
        as_shown(task, deficit.metric)[0].key in keys
        or (is_first_table and (deficit.label is not None or "roc_auc" not in item.metrics))
        for deficit in item.worse
    )
