"""What matters, and what interacts."""

from collections.abc import Iterator
from functools import partial

from engine.base import Progress
from engine.explanation.effects import about_effects
from engine.explanation.embedding import colourings
from engine.explanation.importance import NOT_CAUSE
from engine.explanation.interactions import (
    about_interaction,
    about_interactions,
)
from engine.study import questions
from engine.study.ranking import ranking
from engine.study.study import Study
from engine.wording.effects import (
    about_table,
    effects_rows,
    equation_text,
    interactions_table,
    table_notes,
)
from engine.wording.tabulation import importance_table
from gui.plotting.figures import effects, rankings, rows
from gui.report.section import Section


def what_matters(study: Study, progress: Progress) -> Iterator[Section]:
    data = study.data
    found = ranking(study).answer(progress)
    yield Section(
        "Which columns matter",
        [found.statement, NOT_CAUSE],
        [partial(rankings.importance, data=data, found=found)],
        importance_table(data, found.ranked),
    )


def effects_of_inputs(study: Study, progress: Progress) -> Iterator[Section]:
    data, profiler, validation = study.data, study.profiler, study.validation
    answer = questions.effects(study).answer(progress)
    table, found = answer.table, answer.curves
    if table:
        largest = table.effects[: rankings.MOST_RANKED]
        yield Section(
            "Effects table",
            [" ".join(about_table(table)), " ".join(table_notes(table))],
            [partial(rankings.tested_effects, table=table, shown=largest, title="Largest effects")],
            effects_rows(table, table.effects),
            equation_text(table),
        )
    if not found:
        yield Section("Main effects", [effects.NONE_ALONE])
        return
    heights = effects.shared_range(data, found)
    yield Section(
        "Main effects",
        [
            " ".join(about_effects(profiler, validation, found, table)),
            effects.caption(data, found, table),
        ],
        [partial(effects.main_effect, data=data, effect=one, heights=heights) for one in found],
    )


def pairs_of_inputs(study: Study, progress: Progress) -> Iterator[Section]:
    found = questions.pairs(study).answer(progress)
    data, table, pairs = study.data, found.table, found.ranked
    if not pairs:
        yield Section("Interactions", [about_interactions(pairs, table)])
        return
    curves, listed = found.curves[0], pairs[: questions.MOST_PAIRS]
    yield Section(
        "Interactions",
        [f"{about_interactions(pairs, table)} {about_interaction(data, pairs[0], curves)}"],
        [
            partial(rankings.interactions, data=data, found=listed, table=table),
            partial(effects.interaction, data=data, curves=curves),
        ],
        interactions_table(data, pairs, table),
    )


def map_of_rows(study: Study, progress: Progress) -> Iterator[Section]:
    data, found = questions.map_of_rows(study).answer(progress)
    colouring = colourings(data, found, study.validation)[0]
    yield Section(
        "Map of the rows",
        ["Rows lie close where the model finds them alike. Empty space has not been measured."],
        [
            partial(rows.embedding, data=data, found=found, colouring=colouring),
            partial(rows.associations, data=data, found=found),
        ],
    )
