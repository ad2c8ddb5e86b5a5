"""Notice that another window, or a command, has saved the open project."""

from dataclasses import replace

from engine.base import InputError
from engine.base.phrases import count_of
from engine.storage.files import digest_of
from engine.storage.project_file import load_project
from gui.state.document import Document
from gui.state.waiting import wait_for


class DiskWatch:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._seen: tuple[object, ...] = ()

    def is_touched(self) -> bool:
        """A quick look: whether the file may have been written since the last one."""
        before, self._seen = self._seen, self._signature()
        return self._seen != before

    def change(self) -> str:
        """Says how the file differs from when it was opened or saved here, if it does.

        Looks at the final test that it records are taken over, since they cannot be unseen.
        """
        document, self._seen = self._document, self._signature()
        path, ours = document.path, document.project
        if path is None or wait_for("Checking", lambda _: digest_of(path)) in (document.digest, ""):
            return ""
        said = f"{path.name} was changed by another window or command after you opened it here."
        try:
            theirs, _ = wait_for("Checking", lambda _: load_project(path))
        except InputError:
            return said
        if len(theirs.table) != len(ours.table):
            rows = count_of(len(theirs.table), "row")
            said += f" It has {rows}, and this window {len(ours.table):,}."
        new = (look for look in theirs.looks if look not in ours.looks)
        if looks := [look for look in new if look.column in ours.table.index_of_id]:
            runs = count_of(len(looks), "more run")
            said += f" It records {runs} of the final test, which will be kept."
            every = sorted([*ours.looks, *looks], key=lambda look: look.when)
            document.record(replace(ours, looks=tuple(every)))
        return said

    def _signature(self) -> tuple[object, ...]:
        path = self._document.path
        try:
            return (path, (found := path.stat()).st_mtime_ns, found.st_size) if path else ()
        except OSError:
            return ()
