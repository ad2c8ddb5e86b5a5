"""Predictions as extra columns of a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints, Progress, share
from engine.base.phrases import chance_text, justified, shorten
from engine.explanation.applicability import STATUS
from engine.explanation.prediction import Predictions, held_out_interval
from engine.explanation.top_shares import held_out_shares, query_shares
from engine.planning import decisions
from engine.project.row_names import RowNames
from engine.project.runs import has_failed, run_rows
from engine.project.sealing import visible_table
from engine.study import arrays
from engine.study.answers import answers_for
from engine.study.curve_results import curve_columns, curves_of_table
from engine.study.groups import asked_groups
from engine.study.study import Study
from engine.table.cells.states import State
from engine.table.matching import blank_like
from engine.table.table import Column
from engine.wording.borrowing import leaning_text

MOST_DECISIONS = 500
UNSEEN = "unseen by the frozen model"


def _labels(name: str, codes: Floats | Ints, levels: tuple[str, ...]) -> Column:
    return Column(name, "category", np.array(levels, object)[codes.astype(int)])


def _answer_columns(
    study: Study, value: Floats, low: Floats, high: Floats, chances: Floats | None, status: Ints
) -> list[Column]:
    target = study.data.target
    if chances is None:
        parts = {f"Predicted {target.name}": value, "90% low": low, "90% high": high}
        columns = [Column(name, "number", values, target.unit) for name, values in parts.items()]
    else:
        columns = [_labels(f"Predicted {target.name}", value, target.levels)]
        columns += [
            Column(f"Chance of {level}", "number", chances[:, code])
            for code, level in enumerate(target.levels)
        ]
        if study.project.response.costs:
            costs = decisions.cost_matrix(target.levels, study.project.response.costs)
            columns.append(_labels("Act as if", decisions.cheapest(chances, costs), target.levels))
    return [*columns, _labels("Extrapolation", status, STATUS)]


def answer_cell(study: Study, answer: int) -> str:
    """The prediction for one of the blank rows, short enough for its cell."""
    found, target = study.answers, study.data.target
    if found.chances is not None:
        value = int(found.value[answer])
        likeliest = f"{shorten(target.levels[value])} {chance_text(found.chances[answer, value])}"
        costs = decisions.cost_matrix(target.levels, study.project.response.costs)
        decided = int(decisions.cheapest(found.chances[answer], costs))
        return (
            likeliest
            if decided == value
            else (
                f"act as if {shorten(target.levels[decided])} "
                f"({chance_text(found.chances[answer, decided])})"
            )
        )
    return found.text(answer, target, has_unit=False)


def decisions_table(study: Study) -> tuple[Ints, list[list[str]]]:
    """The blank rows' ids and their cheapest decisions, those of the rarest decision first."""
    levels, chances, table = study.data.target.levels, study.answers.chances, study.project.table
    assert chances is not None
    costs = decisions.cost_matrix(levels, study.project.response.costs)
    decided = decisions.cheapest(chances, costs)
    rarest = int(np.bincount(study.data.samples.y.astype(int)).argmin())
    own = chances[np.arange(len(decided)), rarest if len(levels) == 2 else decided]
    chance = f"Chance of {shorten(levels[rarest], 14)}" if len(levels) == 2 else "Chance it is so"
    expected = (chances @ costs).min(axis=1)
    order = np.lexsort([-expected, decided, np.bincount(decided)[decided]])[:MOST_DECISIONS]
    names = RowNames(study.project)
    rows = [
        [
            f"{row + 1}  {shorten(names.name(row), 24)}",
            levels[decided[i]],
            chance_text(own[i]),
            justified(expected[i], expected.max()),
        ]
        for i, row in zip(order, study.asked[order], strict=True)
    ]
    return table.row_ids[study.asked[order]], [
        ["Blank row", "Act as if", chance, "Expected cost"],
        *rows,
    ]


def side_by_side(studies: Sequence[Study], parts: Sequence[Sequence[Column]]) -> list[Column]:
    """Each study's columns, the first being its prediction. Several are told apart by name."""
    if len(studies) == 1:
        return list(parts[0])
    return [
        replace(column, name=f"{study.data.target.name}: {column.name}") if place else column
        for study, columns in zip(studies, parts, strict=True)
        for place, column in enumerate(columns)
    ]


def prediction_columns(study: Study, found: Predictions) -> list[Column]:
    parts = (found.value, found.low, found.high, found.chances, found.applicability.status)
    columns = _answer_columns(study, *parts)
    if found.curves is None:
        return columns
    kept = columns if study.data.point_ids is None else columns[-1:]
    return [*curve_columns(study, found.curves), *kept]


def with_predictions(studies: Sequence[Study], progress: Progress) -> list[Column]:
    """The whole table but for sealed results, and every result's predictions."""
    parts = [
        _predictions_of(study, share(progress, place / len(studies), (place + 1) / len(studies)))
        for place, study in enumerate(studies)
    ]
    return [*visible_table(studies[0].project).columns, *side_by_side(studies, parts)]


def _predictions_of(study: Study, progress: Progress) -> list[Column]:
    """Training rows get held-out predictions, and rows set aside get none."""
    table, data, validation = study.project.table, study.data, study.validation
    use = np.full(len(table), "", object)
    result = study.project.whole(table.column(data.target.id))
    use[has_failed(study.project) & result.missing] = "failed"
    use[result.states.state == State.LOST] = "no result"
    use[study.asked] = "predicted"
    use[table.is_among(study.project.excluded)] = "excluded"
    use[table.is_among(study.project.sealed)] = "set aside"
    is_here = data.row_numbers > 0  # a frozen model keeps the rows that were deleted since
    trained = data.row_numbers[is_here] - 1
    use[trained] = np.where(validation.counted[is_here], "held out", "held out, seen by tuning")
    # These are never held out, so the whole model predicts them.
    anchors = trained[validation.is_anchor[is_here]]
    use[anchors] = "centre run, trained on"
    use[trained[study.model.is_doubted[is_here]]] += ", doubted"
    if study.project.frozen_model:
        runs = run_rows(study.project)
        use[runs[use[runs] == ""]] = UNSEEN
    is_other = (use == "excluded") | (use == UNSEEN)
    others = np.unique(np.concatenate([study.asked, np.flatnonzero(is_other), anchors]))
    x, near = arrays.matrix(table, others, data.fields), np.full(len(table), "", object)
    groups = asked_groups(table, others, data, x)
    if data.point_ids is not None:
        curves = curve_columns(study, curves_of_table(study, others, x))
        return [*curves, Column("Prediction", "category", use)]
    validation.prepare(share(progress, 0, 0.3))
    shares, status = held_out_shares(data, validation, share(progress, 0.3, 0.7))
    near[trained] = np.array(shares, object)[is_here]
    near[others] = query_shares(data, study.model, x, groups, share(progress, 0.7, 0.9))
    chances = validation.held_out.chances if not data.samples.outcome.is_numeric else None
    held = _answer_columns(
        study, validation.predictions, *held_out_interval(validation), chances, status
    )
    found = answers_for(data, validation, table, others, x, share(progress, 0.9, 1))
    asked = prediction_columns(study, found)
    for row, place in enumerate(others.tolist()):
        if known := leaning_text(data, found, row):
            use[place] += f", given {known}"
    columns = [blank_like(column, len(table)) for column in held]
    for column, first, second in zip(columns, held, asked, strict=True):
        column.values[trained], column.values[others] = first.values[is_here], second.values
    extra = [Column("Top neighbours", "text", near), Column("Prediction", "category", use)]
    return [*columns, *extra]
