"""Open a saved project's models, and the short commands on them: export, curve and compare."""

from argparse import Namespace

import numpy as np

from engine.cli.opening import saved_project
from engine.cli.output import Output, aligned, findings_json, findings_text, show_progress, warn
from engine.dataset import error_text
from engine.edits.curves import result_called
from engine.edits.roles import show
from engine.findings.curve import diagnose_curve
from engine.numerics.options import Tuning
from engine.numerics.outcome import fold_change
from engine.project.project import Project
from engine.storage.export import write_table
from engine.storage.project_file import rdkit_note
from engine.study.results import with_predictions
from engine.study.study import Study
from engine.study.study_cache import StudyCache
from engine.validation import comparison
from engine.validation.curve import learning_curves
from engine.wording import tabulation


def open_project(args: Namespace) -> tuple[Project, tuple[Tuning, ...]]:
    """With the result that --target names as its target."""
    project, tunings = open_as_saved(args)
    return with_target(project, args), tunings


def open_as_saved(args: Namespace) -> tuple[Project, tuple[Tuning, ...]]:
    project, tunings = saved_project(args.project)
    if note := rdkit_note(args.project):
        warn(note)
    return project, tunings


def with_target(project: Project, args: Namespace) -> Project:
    if not args.target:
        return project
    project, column = result_called(project, args.target)
    return show(project, column.id)


def open_study(args: Namespace) -> Study:
    project, tunings = open_project(args)
    return StudyCache(tunings).study(project, show_progress)


def open_studies(args: Namespace) -> list[Study]:
    project, tunings = open_project(args)
    return StudyCache(tunings).studies(project, show_progress, warn)


def export(args: Namespace) -> Output:
    if args.calculator:
        from engine.storage.calculator import write_calculator

        write_calculator(args.out, open_studies(args), show_progress)
    else:
        write_table(args.out, [with_predictions(open_studies(args), show_progress)])
    return Output({"file": str(args.out)}, [f"Wrote {args.out}."])


def curve(args: Namespace) -> Output:
    study = open_study(args)
    *_, found = learning_curves(
        study.data, study.project.options, study.model.is_doubted, show_progress
    )
    findings, noise = [diagnose_curve(study.data, found)], study.errors_in_unit.noise
    rows = [
        [f"{n:.0f}", error_text(study.data, e)]
        for n, e in zip(found.sizes, found.rmse, strict=True)
    ]
    content = {"sizes": found.sizes.astype(int), "rmse": found.rmse, "null_rmse": found.null_rmse}
    if found.in_unit:
        content |= {"rmse": found.in_unit.rmse, "null_rmse": found.in_unit.null_rmse}
        content["fold_error"] = np.array([fold_change(error) for error in found.rmse])
    content |= {"noise": noise and noise.value, "findings": findings_json(findings)}
    return Output(content, [*aligned([["Rows", "Error"], *rows]), *findings_text(findings)])


def compare(args: Namespace) -> Output:
    study = open_study(args)
    *_, found = comparison.compare(study.data, study.validation, show_progress)
    models = [
        {
            "name": c.name,
            "error": in_unit.error.value,
            "difference": in_unit.difference.value,
            "difference_se": in_unit.difference.se,
            "fold_error": fold_change(c.error.value) if c.in_unit else None,
        }
        for c in found.contenders
        for in_unit in [c.in_unit or c]
    ]
    content = {
        "models": models,
        "statement": found.statement,
        "equation": found.equation,
        "tree": found.tree,
    }
    return Output(
        content, [*aligned(tabulation.comparison_table(study.data, found)), found.statement]
    )
