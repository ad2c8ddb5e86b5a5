"""Tells a user who gave a table in place of a project, or the reverse, what to do."""

import zipfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from engine.base import InputError
from engine.storage.files import is_file
from engine.storage.project_file import SUFFIX, is_project

TAKE_EITHER = ("inspect", "fit", "design", "rules", "sheet")
_NO_ARCHIVE = (zipfile.BadZipFile, OSError, ValueError, NotImplementedError)


def check_file_kinds(args: Namespace) -> None:
    """A file that does not exist is left for its reader to report."""
    project, table = getattr(args, "project", None), getattr(args, "file", None)
    if args.verb in TAKE_EITHER:
        _check_suffix(project or table)
        return
    if project and _is_table(project):
        if table and is_project(table):
            raise InputError(f"The project comes first: give {table.name}, then {project.name}.")
        made = f"{project.stem}{SUFFIX}"
        raise InputError(
            f"{project.name} is not a ridgelab project, and {args.verb} needs one. To make one "
            f'from a table, run: ridgelab fit "{project}" --target COLUMN --save "{made}"'
        )
    for path in (table, getattr(args, "candidates", None)):
        if path and _holds_project(path):
            raise InputError(
                f"{path.name} is a ridgelab project, and {args.verb} needs a table there. To write "
                f'its table, run: ridgelab export "{path}" --out "{path.stem} table.csv"'
            )


def _is_table(path: Path) -> bool:
    return is_file(path) and not (is_project(path) or _holds_project(path))


def _check_suffix(path: Path | None) -> None:
    """Where a table or a project will do, its name says which it is."""
    if path and not is_project(path) and _holds_project(path):
        raise InputError(f"{path.name} is a ridgelab project. Rename it to end in {SUFFIX}.")


def _holds_project(path: Path) -> bool:
    """By its content, whatever its name. A pipe is not looked into, since that would empty it."""
    if is_file(path):
        with suppress(*_NO_ARCHIVE), zipfile.ZipFile(path) as archive:
            return "project.json" in archive.namelist()
    return False
