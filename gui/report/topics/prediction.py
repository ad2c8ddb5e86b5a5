"""What the model predicts where nothing has been measured."""

from collections.abc import Callable, Iterator
from functools import partial

from engine.base import Progress, phrases
from engine.explanation.applicability import STATUS
from engine.explanation.waterfall import waterfall
from engine.planning import decisions
from engine.study.groups import labels
from engine.study.results import decisions_table
from engine.study.study import Study
from engine.table.table import NO_ID
from engine.wording import tabulation
from engine.wording.borrowing import leaning_note
from engine.wording.neighbour_table import NeighbourTable
from gui.plotting.figures import fit
from gui.plotting.figures.likeness import pictures
from gui.plotting.figures.waterfall import waterfall as waterfall_figure
from gui.plotting.plot import Plot
from gui.report.section import Section
from gui.report.topics.data import row_text

DRAWN, EXPLAINED, LISTED = 3, 12, 5_000


def costs(study: Study, progress: Progress) -> Iterator[Section]:
    levels = study.data.target.levels
    found = decisions.decide(study.data, study.validation, study.project.response.costs)
    prices = [
        [f"Really {level}", *map(phrases.figure, row)]
        for level, row in zip(levels, found.costs, strict=True)
    ]
    figure = partial(fit.confusion, study=study, decided=found.decided, verb="Act as if")
    yield Section(
        "Costs", [found.statement], [figure], [["Cost of acting as if", *levels], *prices]
    )
    if len(study.asked):
        yield Section("Decisions", table=decisions_table(study)[1], is_minor=True)


def _groups_asked(study: Study) -> dict[str, list[str]]:
    """By group column: each listed row's group, which is new if the model has not seen it."""
    table, rows = study.project.table, study.asked
    found = {}
    for field in study.data.groups:
        if field.id != NO_ID:
            found[field.name] = [
                label if label in field.levels else f"{label} (new)".strip()
                for label in labels(table.column(field.id), rows)
            ]
    return found


def _listed(study: Study) -> Section:
    data, asked, answers = study.data, study.asked, study.answers
    if len(asked) > LISTED:
        said = f"The {len(asked):,} blank rows are too many to print. Export the table to see them."
        return Section("Predictions", [said])
    columns = [["Row", *(row_text(study.project, row) for row in asked.tolist())]]
    columns += [[name, *levels] for name, levels in _groups_asked(study).items()]
    if len(data.samples.inputs.singles):  # a spectrum cannot be put in words
        settings = (tabulation.settings_text(data, x, most=len(data.fields)) for x in study.asked_x)
        columns.append(["Settings", *settings])
    predictions = (answers.text(row, data.target) for row in range(len(asked)))
    columns.append([data.samples.outcome.prediction_title, *predictions])
    columns.append(["Against the data", *(STATUS[one] for one in answers.applicability.status)])
    table = [list(line) for line in zip(*columns, strict=True)]
    note = leaning_note(data, answers)
    return Section("Predictions", [note] if note else [], table=table)


def blank_rows(study: Study, progress: Progress) -> Iterator[Section]:
    data = study.data
    yield _listed(study)
    for done, row in enumerate(study.asked[:EXPLAINED]):
        progress(done / EXPLAINED, "Explaining")
        why = study.explain(int(row))
        steps = waterfall(why, why.neighbours[0])
        drawn: list[Callable[[Plot], None]] = [*pictures(steps)]
        if len(data.samples.inputs) > 1 or not drawn:
            drawn.append(partial(waterfall_figure, found=steps))
        yield Section(
            f"Row {row_text(study.project, int(row))}: why {why.headline}?",
            [" ".join([f"{why.applicability_text}.", *why.notes]), steps.sentence()],
            drawn[: len(drawn) if done < DRAWN else 0],
            table=NeighbourTable(why).rows(),
            is_minor=True,
        )
