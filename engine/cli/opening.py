"""A command reads its project once, though it needs it again to guard, record and save."""

from functools import lru_cache
from pathlib import Path

from engine.cli.output import show_progress
from engine.numerics.options import Tuning
from engine.project.project import Project, ReadChoices
from engine.storage.files import digest_of
from engine.storage.opening import open_any
from engine.storage.project_file import is_project, load_project
from engine.storage.reading import NO_CHOICES

Opened = tuple[Project, tuple[Tuning, ...]]


def saved_project(path: Path) -> Opened:
    """As the file is now: it is read anew if its content has changed."""
    return _loaded(path, digest_of(path))


def project_or_table(path: Path, choices: ReadChoices = NO_CHOICES) -> Opened:
    return saved_project(path) if is_project(path) else open_any(path, choices, show_progress)


@lru_cache(maxsize=1)
def _loaded(path: Path, _digest: str) -> Opened:
    return load_project(path)
