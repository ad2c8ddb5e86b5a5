"""Related campaigns on the command line: adding them, and what they are worth."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from engine.base import InputError
from engine.cli.output import Output, show_progress
from engine.edits.related import add_related, match_related, remove_related
from engine.project.project import Project
from engine.storage.opening import corrections_from, explaining_units, open_related
from engine.study.study import Study
from engine.table.table import Table
from engine.wording.borrowing import likeness_text


def with_related(project: Project, args: Namespace) -> tuple[Project, list[str]]:
    """The project after the flags for related campaigns, and notes on how each file was matched."""
    for name in args.drop_related:
        project = remove_related(project, name)
    if (borrows := getattr(args, "borrow", None)) is not None:
        for column in project.modelled:
            shown = project.showing(column.id).with_response(borrows=borrows)
            project = shown.showing(column.id if project.shown is None else project.shown)
    notes = []
    for path in args.related:
        other = open_related(path, project.table, progress=show_progress)
        is_alone = len(args.related) == 1 and not getattr(args, "candidates", None)
        texts = args.match if is_alone else _matches_for(other.table, args.match)
        try:
            told = corrections_from(texts, other.table, project.table)
            with explaining_units():
                project = add_related(project, other, match_related(project, other, told))
        except InputError as error:
            raise InputError(f"{path.name} cannot be taken as related. {error}") from None
        added = project.related[-1]
        notes += [f"{added.name}: {note}" for note in added.notes]
    return project, notes


def _matches_for(other: Table, texts: Sequence[str]) -> list[str]:
    """With several files, each takes those that name one of its columns or levels."""
    levels = {label for c in other.columns if not c.is_numeric for label in c.values.tolist()}
    named = {text: text.rpartition("=")[0].strip() for text in texts}
    return [
        text
        for text, theirs in named.items()
        if theirs in levels or other.names.find(theirs, any_case=True)
    ]


def related_json(study: Study) -> list[dict[str, Any]]:
    return [
        {
            "name": one.name,
            "kind": "result" if one.is_result else "campaign",
            "rows": one.rows,
            "used": one.is_used,
            "correlation": one.correlation,
            "chance": one.chance,
            "worth_in_runs": one.runs,
            "sentence": likeness_text(study.data, one),
        }
        for one in study.likenesses
    ]


def before_any_model(project: Project, notes: Sequence[str]) -> Output:
    """What `fit` says while only related campaigns can guide the runs."""
    assert project.target
    verdict = (
        f"{project.target.name} has too few results for a model, so no error can be stated. "
        "“ridgelab suggest” plans runs from the related campaigns until it has."
    )
    related = [{"name": one.name, "kind": "campaign", "rows": len(one)} for one in project.related]
    content = {"verdict": verdict, "rmse": None, "related": related, "notes": notes}
    return Output(content, [*notes, verdict])
