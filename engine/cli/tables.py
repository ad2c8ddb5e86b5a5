"""The commands that start from a table: inspect, fit and example."""

from argparse import Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.base import InputError, phrases
from engine.cli.output import Output, aligned, show_progress, warn
from engine.cli.related import before_any_model, with_related
from engine.cli.substances import with_substance_flags
from engine.cli.summary import summary_of
from engine.cli.writing import save_changes
from engine.edits.columns import set_kind
from engine.edits.curves import result_called
from engine.edits.forms import set_form, set_hold_out
from engine.edits.measurements import set_detection_limit, set_meaning, trust_rows
from engine.edits.monotone import id_for_direction, set_direction
from engine.edits.roles import mark_results, set_role
from engine.edits.spectra import set_ordinates, set_regions
from engine.numerics.options import Options
from engine.project import roles
from engine.project.locks import check_locks
from engine.project.project import Project, ReadChoices
from engine.project.sealing import visible_table
from engine.storage.export import write_table
from engine.storage.opening import open_any
from engine.storage.project_file import is_project
from engine.study.few_results import plans_from_related
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache
from engine.table.arrays import ArrayColumn
from engine.table.cells import words
from engine.table.table import Column, Form, Role
from engine.table.worded import words_in

ROLE_FLAGS: dict[str, Role] = {
    "feature": "feature",
    "condition": "condition",
    "ignore": "ignored",
    "group": "group",
    "time": "time",
}
FORM_FLAGS: dict[str, Form] = {"plain": "plain", "smiles": "molecule", "formula": "formula"}
DIRECTION_FLAGS = {"rises": 1, "falls": -1, "either_way": 0}
RESULT_ROLE_FLAGS: tuple[Role, ...] = ("noise", "baseline")


def read_choices(args: Namespace) -> ReadChoices:
    chosen = ReadChoices(**{f.name: getattr(args, f.name) for f in fields(ReadChoices)})
    return replace(
        chosen, delimiter={"tab": "\t", "space": " "}.get(args.delimiter, args.delimiter)
    )


def inspect(args: Namespace) -> Output:
    project, _ = open_any(args.file, read_choices(args), show_progress)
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
    days = [
        phrases.date_text(end(known))[:10]
        for end in (min, max)
        if column.kind == "date" and len(known)
    ]
    return {
        "name": column.name,
        "kind": column.kind,
        "form": project.table.form_of(column) or None,
        "unit": column.unit or None,
        "role": project.role_of(column),
        "missing": int(column.missing.sum()),
        "mean": float(np.sum(known / len(known)))
        if column.kind == "number" and len(known)
        else None,
        "levels": None if column.is_numeric else len(set(known)),
        "first": days[0] if days else None,
        "last": days[1] if days else None,
    }


def _summary(described: dict[str, Any]) -> str:
    if described["first"]:
        return f"{described['first']} to {described['last']}"
    if described["mean"] is not None:
        return f"mean {phrases.figure(described['mean'], 4)}"
    return phrases.count_of(described["levels"], "level") if described["levels"] else ""


def fit(args: Namespace) -> Output:
    opened, tunings = open_any(args.file, read_choices(args), show_progress)
    project, matched = with_related(_as_asked(opened, args), args)
    check_locks(opened, project)
    notes = (*project.source.notes, *matched)
    if plans_from_related(project):
        if args.save:
            save_changes(args, args.save, project, tunings)
        return before_any_model(project, notes)
    studies = StudyCache(tunings).studies(project, show_progress, None if args.target else warn)
    if args.save:
        save_changes(args, args.save, project, tunings_of(studies))
    each = [summary_of(study) for study in studies]
    named = [{"name": s.data.target.name} | one.json for s, one in zip(studies, each, strict=True)]
    text = [line for place, one in enumerate(each) for line in [*[""] * bool(place), *one.text]]
    return Output(each[0].json | {"notes": notes, "responses": named}, [*notes, *text])


def _as_asked(project: Project, args: Namespace) -> Project:
    table, own = project.table, args.by_result or {}
    targets = []
    for name in args.target or ():
        project, column = result_called(project, name, as_curve=args.as_curve)
        targets.append(table.index_of_id[column.id])
    given = dict.fromkeys(targets, "target")

    def indices_for(flag: str, names: str | list[str] | None) -> list[int]:
        indices = [table.index(n) for n in ([names] if isinstance(names, str) else names or [])]
        for index in indices:
            if given.setdefault(index, flag) != flag:
                name = table.columns[index].name
                raise InputError(f"{name} cannot be both --{given[index]} and --{flag}.")
        return indices

    for name in args.category or []:
        project = set_kind(project, table.index(name), "category")
    for name, limit in args.detection_limit or []:
        project = set_detection_limit(project, table.index(name), limit)
    for word, meaning in args.word or []:
        project = _with_meaning(project, word, meaning)
    for flag, form in FORM_FLAGS.items():
        for index in map(table.index, getattr(args, flag) or []):
            column = table.columns[index]
            project = set_form(project, table.places_of(table.array_of(column.id) or column), form)
    if targets:
        project = mark_results(project, [project.table.columns[index] for index in targets])
    for flag, role in ROLE_FLAGS.items():
        if indices := indices_for(flag, getattr(args, flag)):
            project = set_role(project, indices, role)
    project = with_substance_flags(project, args)
    shown: list[int | None] = [table.columns[index].id for index in targets]
    for place, column_id in reversed(list(enumerate(shown or [project.shown]))):  # the first stays
        if column_id is None:
            raise InputError("Name the column to predict with --target.")
        project, flags = project.showing(column_id), vars(args) | own.get(place, {})
        for role in RESULT_ROLE_FLAGS:
            if indices := indices_for(role, flags.get(role)):
                project = set_role(project, indices, role)
        project = _with_trusted(_with_model_flags(project, flags), flags.get("trust", []))
        project = _with_directions(project, flags)
        if name := args.hold_out_scaffolds or args.hold_out:
            project = set_hold_out(project, table.index(name), bool(args.hold_out_scaffolds))
    return project


def _with_meaning(project: Project, word: str, meaning: words.Meaning) -> Project:
    """“Yield: cloudy” is for that column alone. A bare word is for each column that holds it."""
    table, (name, _, own_word) = project.table, word.partition(":")
    if own_word and table.names.find(name.strip(), any_case=True):
        return set_meaning(project, table.index(name.strip()), own_word, meaning)
    indices = [
        index
        for index, column in enumerate(table.columns)
        if any(held.key == words.key(word) for held in words_in(column))
    ]
    if not indices:
        warn(f"No column of numbers holds “{word}”, so --word changes nothing.")
    for index in indices:
        project = set_meaning(project, index, word, meaning)
    return project


def _with_directions(project: Project, flags: dict[str, Any]) -> Project:
    signs: dict[int, int] = {}
    for flag, sign in DIRECTION_FLAGS.items():
        for name in flags.get(flag, []):
            own = id_for_direction(project, name)
            if signs.setdefault(own, sign) != sign:
                raise InputError(f"Give {name} only one of --rises, --falls and --either-way.")
            project = set_direction(project, own, sign)
    return project


def _with_trusted(project: Project, numbers: list[int]) -> Project:
    table = project.table
    if lacking := [number for number in numbers if not 0 < number <= len(table)]:
        raise InputError(f"There is no row {lacking[0]}: the table has {len(table)}.")
    return trust_rows(project, frozenset(int(table.row_ids[number - 1]) for number in numbers))


def _with_model_flags(project: Project, flags: dict[str, Any]) -> Project:
    chosen = {field.name: flags.get(field.name) for field in fields(Options)}
    chosen["model"] = flags["model"] or ("textbook" if flags["kernel"] else None)
    if flags["spectrum_range"]:
        project = set_regions(project, flags["spectrum_range"])
    if flags["spectrum_as"]:
        project = _with_ordinates(project, flags["spectrum_values"], flags["spectrum_as"])
    if flags["kernel"] and flags["model"] == "auto":
        raise InputError("Auto learns its own kernel. Use --kernel with --model textbook.")
    if (noise := flags.get("noise_value")) is not None and not 0 < noise < np.inf:
        raise InputError("--noise-value must be above zero.")
    project = project.with_options(**{k: v for k, v in chosen.items() if v is not None})
    return project.with_response(noise=noise or project.response.noise)


def _with_ordinates(project: Project, values: str | None, modelled: str) -> Project:
    """The window shows its guess at the values. Here, a wrong one would go unseen."""
    is_stated = values or project.options.spectrum_values
    if not (is_stated or all(spectrum.quantity for spectrum in project.table.spectra)):
        raise InputError(
            "The files do not say what the spectra hold. To convert them, add --spectrum-values "
            "with absorbance, transmittance or percent."
        )
    return set_ordinates(project, values, modelled)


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
