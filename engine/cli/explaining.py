"""The commands that answer why: one prediction, and what matters overall."""

from argparse import Namespace
from typing import Any

from engine.base import InputError
from engine.cli.models import open_study
from engine.cli.output import Output, aligned, show_progress
from engine.explanation.effects import about_effect, about_effects, main_effects
from engine.explanation.effects_table import EffectsTable, effects_table
from engine.explanation.importance import Importance, importances
from engine.explanation.interactions import (
    about_interaction,
    about_interactions,
    interaction_curves,
    interactions,
)
from engine.explanation.neighbours import Explanation, Neighbour
from engine.explanation.pieces import about_elements
from engine.explanation.waterfall import waterfall
from engine.numerics.outcome import fold_change
from engine.study.ranking import ImportanceRanking
from engine.study.study import Study
from engine.validation.loss import Estimate
from engine.wording.effects import (
    about_table,
    effects_rows,
    equation_text,
    interactions_table,
    table_notes,
)
from engine.wording.neighbour_table import NeighbourTable
from engine.wording.tabulation import importance_table

LARGEST_SHARES = 8


def explain(args: Namespace) -> Output:
    study = open_study(args)
    data, why = study.data, study.explain(args.row - 1)
    found = waterfall(why, _start(why, args.start))

    def shown(value: float) -> str | float:
        return data.target.show(value) if data.target.levels else value

    def entry(neighbour: Neighbour) -> dict[str, Any]:
        return {
            "rows": data.row_numbers[neighbour.rows],
            "influence": neighbour.influence,
            "similarity": why.textbook_terms[0, neighbour.setting],
            "measured": shown(neighbour.measured),
            "values": [shown(value) for value in data.samples.y[neighbour.rows]],
        }

    largest = [why.neighbour(setting) for setting in why.ranking[:LARGEST_SHARES].tolist()]
    content = {
        "prediction": shown(why.value),
        "low": why.low,
        "high": why.high,
        "rest": 1 - sum(neighbour.influence for neighbour in largest),
        "neighbours": list(map(entry, largest)),
        "nearest": list(map(entry, why.neighbours)),
        "shares": {"rows": data.row_numbers, "influence": why.influence},
        "borrowed": [
            {
                "source": row.lender.name,
                "rows": row.numbers,
                "influence": row.influence,
                "values": row.values,
            }
            for row in why.borrowed
        ],
        "waterfall": {
            "rows": data.row_numbers[found.neighbour.rows],
            "start": found.start,
            "steps": found.steps,
            "end": found.end,
            "sentence": found.sentence(),
        },
        "standing": why.applicability_text,
        "notes": why.notes,
    }
    table = aligned(NeighbourTable(why, args.all_shares).rows())
    return Output(
        content,
        [f"{why.headline}. {why.applicability_text}.", *why.notes, *table, found.sentence()],
    )


def _start(why: Explanation, number: int | None) -> Neighbour:
    if number is None:
        return why.neighbours[0]
    rows = (why.data.row_numbers == number).nonzero()[0]
    if neighbour := why.neighbour_with(int(rows[0])) if len(rows) else None:
        return neighbour
    raise InputError(
        f"Row {number} has no share in this prediction, so no steps lead from it. "
        "--all-shares lists the rows that have."
    )


def effects(args: Namespace) -> Output:
    study = open_study(args)
    data, profiler, validation = study.data, study.profiler, study.validation
    try:
        table = effects_table(profiler, validation)
        tested = _table_output(table)
    except InputError as reason:
        table = None
        notes = [f"There is no effects table. {reason}"]
        tested = Output({"terms": [], "lack_of_fit": None, "equation": None, "notes": notes}, notes)
    ranked = importances(data, validation, show_progress)
    curves = main_effects(profiler, validation, show_progress, table)
    pairs = _pairs_output(study, table, args.json)
    content = {
        "importance": _importance_entries(study, ranked) if args.json else [],
        "main_effects": [
            {
                "name": field.name,
                "at": list(map(field.show, one.grid)) if field.levels else one.grid,
                "value": one.value,
                "sentence": about_effect(data, one, table),
            }
            for one in curves
            for field in [data.fields[one.column]]
        ],
    }
    text = [
        ImportanceRanking(
            data, ranked, None, table, about_elements(data, study.model, show_progress)
        ).statement,
        *aligned(importance_table(data, ranked)),
        "",
    ]
    text += [*tested.text, "", *about_effects(profiler, validation, curves, table), ""]
    return Output(content | pairs.json | tested.json, [*text, *pairs.text])


def _importance_entries(study: Study, ranked: list[Importance]) -> list[dict[str, Any]]:
    in_unit = ranked
    if study.data.samples.outcome.is_by_ratio:
        in_unit = importances(study.data.in_unit, study.validation.in_unit, show_progress)
    increases = {tuple(one.columns): one.increase for one in in_unit}
    return [
        {
            "name": one.name,
            **_increase(study, one.increase, increases[tuple(one.columns)]),
            "clear": one.is_clear,
        }
        for one in ranked
    ]


def _increase(
    study: Study, judged: Estimate | None, in_unit: Estimate | None
) -> dict[str, float | None]:
    """A script gets the result's unit. On a log scale, it also gets the factor that was judged."""
    is_by_ratio = study.data.samples.outcome.is_by_ratio
    return {
        "increase": in_unit.value if in_unit else None,
        "se": in_unit.se if in_unit else None,
        "fold_increase": fold_change(judged.value) if judged and is_by_ratio else None,
    }


def _table_output(table: EffectsTable) -> Output:
    lack, notes, formula = table.lack_of_fit, table_notes(table), equation_text(table)
    content = {
        "terms": [
            {
                "name": one.term.name,
                "estimate": table.back(one.inference.estimate),
                "low": table.back(one.inference.low),
                "high": table.back(one.inference.high),
                "p": one.inference.p,
                "df": one.inference.freedom,
                "method": one.inference.method,
                "aliases": [term.name for term in one.aliases],
            }
            for one in table.effects
        ],
        "lack_of_fit": {"f": lack.f, "p": lack.p} if lack else None,
        "scale": "log" if table.is_log else "linear",
        "equation": formula,
        "notes": notes,
    }
    rows = aligned(effects_rows(table, table.effects))
    return Output(content, [*about_table(table), *rows, *notes, formula])


def _pairs_output(study: Study, table: EffectsTable | None, is_for_script: bool) -> Output:
    """A script gets the held-out increase even where the table decides what is clear."""
    data, profiler, validation = study.data, study.profiler, study.validation
    held_out = interactions(profiler, validation, show_progress)
    judged = in_unit = {frozenset(one.columns): one.increase for one in held_out}
    if is_for_script and data.samples.outcome.is_by_ratio:
        again = interactions(profiler, validation.in_unit, show_progress)
        in_unit = {frozenset(one.columns): one.increase for one in again}
    pairs = table.pairs if table else held_out
    entries, text = [], [about_interactions(pairs, table)]
    for one in pairs:
        pair, sentence = frozenset(one.columns), None
        if one.is_clear:
            curves = interaction_curves(profiler, validation, one.columns, table)
            sentence = about_interaction(data, one, curves)
            text.append(sentence)
        entries.append(
            {
                "names": [data.fields[column].name for column in one.columns],
                **_increase(study, judged.get(pair), in_unit.get(pair)),
                "clear": one.is_clear,
                "sentence": sentence,
            }
        )
    if held_out and not table:
        text += aligned(interactions_table(data, held_out))
    return Output({"interactions": entries}, text)
