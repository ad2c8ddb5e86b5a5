"""Apply the flags of `fit` to a project."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

import numpy as np

from engine.base import InputError
from engine.cli.output import warn
from engine.cli.substances import with_substance_flags
from engine.edits.columns import set_kind
from engine.edits.curves import result_called
from engine.edits.forms import set_form, set_hold_out
from engine.edits.measurements import set_detection_limit, set_meaning, trust_rows
from engine.edits.monotone import id_for_direction, set_direction
from engine.edits.roles import mark_results, set_role
from engine.edits.spectra import set_ordinates, set_regions
from engine.numerics.options import Options
from engine.project.project import Project
from engine.table.cells import words
from engine.table.table import Form, Role, Table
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


def with_fit_flags(project: Project, args: Namespace) -> Project:
    table = project.table  # names are looked up here, before a flag changes any kind or unit
    target_ids = []
    for name in args.target or ():
        project, column = result_called(project, name, as_curve=args.as_curve)
        target_ids.append(column.id)
    role_flags = _RoleFlags(table, target_ids)
    project = _with_cell_flags(project, table, args)
    project = _with_forms(project, table, args)
    if target_ids:
        project = mark_results(project, [project.table.column(own) for own in target_ids])
    for flag, role in ROLE_FLAGS.items():
        project = role_flags.apply(project, flag, role, getattr(args, flag))
    project = with_substance_flags(project, args)
    if not target_ids:
        if project.shown is None:
            raise InputError("Name the column to predict with --target.")
        target_ids = [project.shown]
    by_result = args.by_result or {}
    for place in reversed(range(len(target_ids))):  # so that the first result ends up shown
        flags = vars(args) | by_result.get(place, {})
        project = _with_result_flags(project.showing(target_ids[place]), table, role_flags, flags)
    return project


class _RoleFlags:
    """Gives columns the roles that flags ask for, and refuses two for one column."""

    def __init__(self, table: Table, target_ids: list[int]) -> None:
        self._table = table
        self._flag_of_index = {table.index_of_id[own]: "target" for own in target_ids}

    def apply(
        self, project: Project, flag: str, role: Role, names: str | list[str] | None
    ) -> Project:
        if names is None:
            return project
        indices = [
            self._table.index(name) for name in ([names] if isinstance(names, str) else names)
        ]
        for index in indices:
            if (earlier := self._flag_of_index.setdefault(index, flag)) != flag:
                name = self._table.columns[index].name
                raise InputError(f"{name} cannot be both --{earlier} and --{flag}.")
        return set_role(project, indices, role)


def _with_cell_flags(project: Project, table: Table, args: Namespace) -> Project:
    """The flags that say how cells are read: --category, --detection-limit and --word."""
    for name in args.category or ():
        project = set_kind(project, table.index(name), "category")
    for name, limit in args.detection_limit or ():
        project = set_detection_limit(project, table.index(name), limit)
    for word, meaning in args.word or ():
        project = _with_meaning(project, word, meaning)
    return project


def _with_forms(project: Project, table: Table, args: Namespace) -> Project:
    for flag, form in FORM_FLAGS.items():
        for name in getattr(args, flag) or ():
            column = table.columns[table.index(name)]
            project = set_form(project, table.places_of(table.array_of(column.id) or column), form)
    return project


def _with_result_flags(
    project: Project, table: Table, role_flags: _RoleFlags, flags: dict[str, Any]
) -> Project:
    """The flags that concern the model of the result that is shown."""
    for role in RESULT_ROLE_FLAGS:
        project = role_flags.apply(project, role, role, flags.get(role))
    project = _with_model_flags(project, flags)
    project = _with_trusted(project, flags.get("trust", []))
    project = _with_directions(project, flags)
    if name := flags["hold_out_scaffolds"] or flags["hold_out"]:
        project = set_hold_out(project, table.index(name), bool(flags["hold_out_scaffolds"]))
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
    """Converts the spectra. What they hold is never guessed, as a mistake would go unseen."""
    is_stated = values or project.options.spectrum_values
    if not (is_stated or all(spectrum.quantity for spectrum in project.table.spectra)):
        raise InputError(
            "The files do not say what the spectra hold. To convert them, add --spectrum-values "
            "with absorbance, transmittance or percent."
        )
    return set_ordinates(project, values, modelled)
