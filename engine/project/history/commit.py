"""Every way in which the journal grows."""

import getpass
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from engine.base.phrases import count_of
from engine.project.history.cell_changes import differences_from_source
from engine.project.history.decision_changes import decision_changes, source_text
from engine.project.history.files import file_of, files_read
from engine.project.history.table_changes import table_changes
from engine.project.journal import By, File, JournalEntry, SettingChange
from engine.project.locks import check_locks
from engine.project.project import Project
from engine.project.sealing import hidden_ids, without_earlier_quotes

START, UPGRADE = "Start", "Upgrade"  # the labels of a journal's first entry


def commit(old: Project, new: Project, label: str, by: By = "user", reason: str = "") -> Project:
    """`new`, with the journal of `old` and one more entry, unless only the view has changed."""
    check_locks(old, new)
    if new.source.notes == old.source.notes and hidden_ids(new) - hidden_ids(old):
        new = without_earlier_quotes(new)  # a column has become a result since the seal
    changes = (*table_changes(old.table, new.table), *decision_changes(old, new))
    if not changes:
        return _continued(old, new)
    if len(new.merged) > len(old.merged):  # whichever command took the file in
        by = "file"
    files = tuple(files_read(old, new))
    entry = JournalEntry(
        _now(), _login(), label, changes, by, reason.strip(), files=files, filled=new.filled
    )
    return _continued(old, new, entry)


def commit_undo(old: Project, new: Project, index: int | None, *, is_redo: bool = False) -> Project:
    """Records that `new` is `old` with the entry at `index` undone, or redone.

    `index` is None for a step that changed only the view, and so has no entry.
    """
    if index is None:
        return _continued(old, new)
    label = old.journal[index].label
    if is_redo:
        return _continued(old, new, JournalEntry(_now(), _login(), f"Redo: {label}", redoes=index))
    return _continued(old, new, JournalEntry(_now(), _login(), f"Undo: {label}", undoes=index))


def give_reason(project: Project, indices: Iterable[int], reason: str) -> Project:
    """Adds a reason for earlier entries, as an entry of its own. They stay as they were written."""
    explained = tuple(sorted(set(indices)))
    entry = JournalEntry(
        _now(), _login(), "Give a reason", reason=reason.strip(), explains=explained
    )
    return _continued(project, project, entry)


def begun(project: Project, label: str = "Set up", reason: str = "") -> Project:
    """A new project with its journal started. The first table's cells are not copied into it."""
    if project.journal:
        return project
    first = Project(project.as_read or project.table, project.source)
    size = f"{count_of(len(first.table), 'row')}, {count_of(len(first.table.columns), 'column')}"
    changes = (SettingChange("source", "", f"{source_text(project.source)}: {size}"),)
    by: By = "file" if project.as_read else "user"
    file = File(project.source.name, project.source.sha256, len(first.table))
    entry = JournalEntry(_now(), _login(), START, changes, by, files=(file,))
    return commit(_continued(first, first, entry), project, label, reason=reason)


def upgraded(project: Project) -> Project:
    """A project of a format that kept no journal. Nothing says who edited it, or when."""
    files = tuple(map(file_of, (project.source, *project.merged)))
    changes = (SettingChange("history", "not kept", "kept"),)
    entries = [JournalEntry(_now(), _login(), UPGRADE, changes, files=files)]
    if project.as_read and (edits := differences_from_source(project.as_read, project.table)):
        entries.append(JournalEntry(_now(), "", "Edited before the upgrade", edits))
    return _continued(project, project, *entries)


def _continued(old: Project, new: Project, *entries: JournalEntry) -> Project:
    return replace(new.after(old), journal=old.journal + entries, filled=None, kept_cells=())


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # an account without a name, as in a container
        return ""
