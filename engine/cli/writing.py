"""Guards whatever a command writes, and puts its changes to a project on record."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from engine.base import InputError
from engine.base.phrases import count_of
from engine.cli import MERGES
from engine.cli.opening import saved_project
from engine.cli.output import warn
from engine.edits.run_sheet import source_mark
from engine.numerics.options import Tuning
from engine.project.exchange import Exchange
from engine.project.history.commit import begun, commit
from engine.project.journal import By
from engine.project.project import Project
from engine.storage.files import check_writable
from engine.storage.overwriting import (
    is_among,
    is_output,
    loss_from_replacing,
    record_output,
    source_paths,
)
from engine.storage.project_file import SUFFIX, is_project, save_project

WRITTEN, READ = ("out", "save"), ("project", "file", "candidates")


@contextmanager
def guarded_outputs(args: Namespace) -> Iterator[None]:
    """Refuses before any work is done, and afterwards records the outputs as a command's own."""
    if not all(is_project(path) for path in _paths(args, ("save",))):
        raise InputError(f"The name after --save must end in {SUFFIX}.")
    read, outputs = _paths(args, READ), []
    for path in _paths(args, WRITTEN):
        check_writable(path)
        # A project that is saved back where it was read keeps its typed work, and its protection.
        is_update = is_project(path) and is_among(path, read)
        if not (is_update or args.overwrite) and (
            loss := loss_from_replacing(path, _sources([*read, *getattr(args, "related", ())]))
        ):
            raise InputError(f"{loss} Choose another name, or add --overwrite to replace it.")
        if not is_update or is_output(path):
            outputs.append(path)
    yield
    for path in outputs:
        record_output(path)


def save_changes(
    args: Namespace, path: Path, project: Project, tunings: Sequence[Tuning] = ()
) -> None:
    """Every command saves its project through this, with one entry in its journal."""
    label, reason = f"ridgelab {args.verb}", getattr(args, "reason", None) or ""
    started_from = _paths(args, ("project", "file"))[:1]
    replaced = None if is_among(path, started_from) else _project_at(path)
    if started_from and is_project(started_from[0]):
        old, _ = saved_project(started_from[0])
        by: By = "file" if args.verb in MERGES else "user"
        project = commit(old, project, label, by, reason)
    else:
        project = begun(_as_successor(project, replaced), label, reason)
    save_project(path, project, tunings)
    # A command that is only run again makes the same entries, and loses nothing.
    if replaced and replaced.journal and _actions(replaced) != _actions(project):
        steps = count_of(len(replaced.journal), "step")
        warn(f"{path.name} held another project. It was replaced, with its history of {steps}.")


def with_identity_once_saved(args: Namespace, project: Project) -> Project:
    """For a run sheet that is written before --save, and must belong to the project saved."""
    if args.save and not (args.file and is_project(args.file)):
        return _as_successor(project, _project_at(args.save))
    return project


def _project_at(path: Path) -> Project | None:
    with suppress(InputError):  # there is no such file, or none that can be read
        return saved_project(path)[0]
    return None


def _actions(project: Project) -> list[tuple[str, str]]:
    return [(entry.label, entry.reason) for entry in project.journal]


def _as_successor(project: Project, replaced: Project | None) -> Project:
    """In place of a project that was made from the same table, it takes over its run sheets."""
    if replaced and project.as_read and source_mark(project) == source_mark(replaced):
        return replace(project, exchange=Exchange(replaced.exchange.identity))
    return project


def _paths(args: Namespace, names: tuple[str, ...]) -> list[Path]:
    return [path for name in names if (path := getattr(args, name, None))]


def _sources(read: list[Path]) -> Iterator[Path]:
    yield from read
    for project, _ in map(saved_project, filter(is_project, read)):
        yield from source_paths(project)
