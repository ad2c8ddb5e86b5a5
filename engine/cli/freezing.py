"""The commands `freeze` and `unfreeze`."""

from argparse import Namespace
from typing import Any

from engine.base import InputError
from engine.cli.models import open_as_saved, with_target
from engine.cli.output import Output, show_progress, warn
from engine.cli.writing import save_changes
from engine.edits import freezing
from engine.project.project import Project
from engine.storage.files import digest_of
from engine.storage.overwriting import check_unchanged
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache


def freeze(args: Namespace) -> Output:
    """The result that --target names, or else every one."""
    digest = digest_of(args.project)
    saved, tunings = open_as_saved(args)
    project = with_target(saved, args)
    cache = StudyCache(tunings)
    if args.target:
        studies = [cache.study(project, show_progress)]
    else:
        studies = cache.studies(project, show_progress, warn)
    project = _with_first_result_of(saved, freezing.freeze(project, studies))
    check_unchanged(args.project, digest)
    kept = {tuning.fingerprint: tuning for tuning in (*tunings, *tunings_of(studies))}
    save_changes(args, args.project, project, list(kept.values()))
    dates = _dates(project)
    lines = [f"The model of {name} is frozen since {when}." for name, when in dates.items()]
    return Output({"frozen": dates}, lines)


def unfreeze(args: Namespace) -> Output:
    digest = digest_of(args.project)
    saved, tunings = open_as_saved(args)
    project = with_target(saved, args)
    chosen = [
        one.column for one in project.frozen if not args.target or one.column == project.shown
    ]
    if not chosen:
        raise InputError(f"No model{f' of {args.target}' if args.target else ''} is frozen.")
    project = _with_first_result_of(saved, freezing.unfreeze(project, chosen))
    check_unchanged(args.project, digest)
    save_changes(args, args.project, project, tunings)
    names = (project.table.column(own).name for own in chosen)
    lines = [f"The model of {name} learns from the whole table again." for name in names]
    return Output({"frozen": _dates(project)}, lines)


def _with_first_result_of(saved: Project, project: Project) -> Project:
    """The first result stays first, since the main keys of every command's JSON describe it."""
    if saved.shown is None or project.shown not in saved.goals:
        return project
    return project.showing(saved.shown)


def _dates(project: Project) -> dict[str, Any]:
    return {
        project.whole(project.table.column(one.column)).name: one.when for one in project.frozen
    }
