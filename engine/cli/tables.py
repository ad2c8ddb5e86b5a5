"""The commands that start from a table: inspect, fit and example."""

from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.base import InputError, phrases
from engine.cli.fit_choices import with_fit_flags
from engine.cli.opening import project_or_table
from engine.cli.output import Output, aligned, show_progress, warn
from engine.cli.related import before_any_model, with_related
from engine.cli.summary import summary_of
from engine.cli.writing import save_changes
from engine.project import roles
from engine.project.locks import check_locks
from engine.project.project import Project, ReadChoices
from engine.project.sealing import visible_table
from engine.storage.export import write_table
from engine.storage.project_file import is_project
from engine.study.few_results import plans_from_related
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache
from engine.table.arrays import ArrayColumn
from engine.table.table import Column


def read_choices(args: Namespace) -> ReadChoices:
    chosen = ReadChoices(**{f.name: getattr(args, f.name) for f in fields(ReadChoices)})
    return replace(
        chosen, delimiter={"tab": "\t", "space": " "}.get(args.delimiter, args.delimiter)
    )


def inspect(args: Namespace) -> Output:
    project, _ = project_or_table(args.file, read_choices(args))
    table, notes = visible_table(project), project.source.notes
    described = {column.id: _describe(project, column) for column in table.columns}
    rows = [_line(project, whole, described) for whole in table.whole_columns]
    text = aligned([["Column", "Kind", "Role", "Missing", ""], *rows])
    content = {"rows": len(table), "notes": notes, "columns": list(described.values())}
    return Output(content, [phrases.count_of(len(table), "row"), *notes, "", *text])


def _line(
    project: Project, whole: Column | ArrayColumn, described: dict[int, dict[str, Any]]
) -> list[str]:
    columns = project.table.columns_of(whole)
    first, why = described[columns[0].id], roles.why(project, columns[0])
    summary = _summary(first)
    if isinstance(whole, ArrayColumn):
        summary = phrases.count_of(len(whole), "channel" if whole.form == "spectrum" else "point")
    return [
        phrases.shorten(whole.title, 50),
        first["form"] or first["kind"],
        f"{first['role']} ({why})" if why else first["role"],
        str(sum(described[column.id]["missing"] for column in columns)),
        summary,
    ]


def _describe(project: Project, column: Column) -> dict[str, Any]:
    known = column.values[~column.missing]
    mean = first = last = None
    if column.kind == "number" and len(known):
        mean = float(np.sum(known / len(known)))  # divided first, so that the sum cannot overflow
    if column.kind == "date" and len(known):
        first, last = (phrases.date_text(day)[:10] for day in (known.min(), known.max()))
    return {
        "name": column.name,
        "kind": column.kind,
        "form": project.table.form_of(column) or None,
        "unit": column.unit or None,
        "role": project.role_of(column),
        "missing": int(column.missing.sum()),
        "mean": mean,
        "levels": None if column.is_numeric else len(set(known)),
        "first": first,
        "last": last,
    }


def _summary(described: dict[str, Any]) -> str:
    if described["first"]:
        return f"{described['first']} to {described['last']}"
    if described["mean"] is not None:
        return f"mean {phrases.figure(described['mean'], 4)}"
    return phrases.count_of(described["levels"], "level") if described["levels"] else ""


def fit(args: Namespace) -> Output:
    opened, tunings = project_or_table(args.file, read_choices(args))
    project, matched = with_related(with_fit_flags(opened, args), args)
    check_locks(opened, project)
    notes = (*project.source.notes, *matched)
    if plans_from_related(project):
        if args.save:
            save_changes(args, args.save, project, tunings)
        return before_any_model(project, notes)
    studies = StudyCache(tunings).studies(project, show_progress, None if args.target else warn)
    if args.save:
        save_changes(args, args.save, project, tunings_of(studies))
    summaries = [summary_of(study) for study in studies]
    responses = [
        {"name": study.data.target.name} | summary.json
        for study, summary in zip(studies, summaries, strict=True)
    ]
    text = [*notes, *summaries[0].text]
    for summary in summaries[1:]:
        text += ["", *summary.text]
    return Output(summaries[0].json | {"notes": notes, "responses": responses}, text)


def example(args: Namespace) -> Output:
    from engine.examples import EXAMPLES  # they load all of planning, which `fit` does not need

    if args.name not in EXAMPLES:
        raise InputError(f"The examples are {', '.join(EXAMPLES)}.")
    project, out = EXAMPLES[args.name].project(), args.out or Path(f"{args.name}.csv")
    if out.exists() and not args.out:
        raise InputError(f"{out} exists. Name the file to write with --out.")
    if is_project(out):
        save_changes(args, out, project)
    else:
        write_table(out, [project.table.columns])
    return Output({"file": str(out)}, [f"Wrote {out}."])
