"""Questions, messages and file pickers. Users' text is always shown as plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QMessageBox,
    QWidget,
)

from engine.base import InputError
from engine.project.project import Project
from engine.storage.overwriting import is_among, source_paths
from gui.state.waiting import Stopped
from gui.widgets import Part, Text, down

TABLES = "*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls *.ods *.sdf *.sd *.mol *.gz"


def choose(parent: QWidget, question: str, answers: Sequence[str]) -> str:
    """The first answer is the default, and closing the box gives the last."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "ridgelab", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(answer, QMessageBox.ButtonRole.ActionRole) for answer in answers]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    box.exec()
    answer = box.clickedButton().text() if box.clickedButton() else answers[-1]
    box.deleteLater()
    return answer


@contextmanager
def explaining(parent: QWidget) -> Iterator[None]:
    """Show what the user can mend, and carry on."""
    try:
        yield
    except Stopped:
        pass
    except (InputError, MemoryError) as error:
        choose(parent, str(error) or "There is not enough memory for that.", ["OK"])


def start_beside(path: Path) -> None:
    """The next file picker opens in this file's folder."""
    QSettings().setValue("folder", str(path.absolute().parent))


def _picked(dialog: QFileDialog) -> Path | None:
    if folder := QSettings().value("folder"):
        dialog.setDirectory(str(folder))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        start_beside(path)
    return path


def file_to_read(parent: QWidget, title: str, patterns: str = TABLES) -> Path | None:
    dialog = QFileDialog(parent, title, filter=f"Tables ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _picked(dialog)


def files_to_read(parent: QWidget, title: str, kind: str, suffixes: Sequence[str]) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    dialog = QFileDialog(parent, title, filter=f"{kind} ({patterns});;All files (*)")
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return [Path(name) for name in dialog.selectedFiles()] if _picked(dialog) else []


def file_to_write(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` are descriptions by suffix. The path always ends in one of them."""
    suffix_of = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(parent, title, filter=";;".join(suffix_of))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffix_of[chosen]))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|.]', " ", name).strip())
    path = _picked(dialog)
    if path and path.suffix.lower() not in kinds:
        path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
        if (
            path.exists()
            and choose(parent, f"Replace {path.name}?", ["Replace", "Cancel"]) != "Replace"
        ):
            return None
    return path


def file_to_export(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], project: Project
) -> Path | None:
    """The picker asks before it replaces a file, but cannot know that it is a source."""
    sources = source_paths(project)
    while (path := file_to_write(parent, title, name, kinds)) and is_among(path, sources):
        answer = choose(
            parent,
            f"{path.name} is the file that the data came from. Replacing it loses everything "
            "in it, other sheets and notes too.",
            ["Choose another name…", "Replace", "Cancel"],
        )
        if answer != "Choose another name…":
            return path if answer == "Replace" else None
    return path


class Form(QDialog):
    """Stays open, saying why, while `apply` refuses what was entered."""

    def __init__(self, parent: QWidget, title: str, *below: Part) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.rows, self.problem = QFormLayout(), Text(tone="bad")
        self._apply: Callable[[], object] = lambda: None
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = down(self.rows, *below, self.problem, self.buttons, grow=below[:1])
        layout.setContentsMargins(14, 14, 14, 12)
        self.setLayout(layout)

    def run(self, apply: Callable[[], object]) -> None:
        self._apply = apply
        self.exec()
        self.deleteLater()

    def accept(self) -> None:
        if (typing := self.focusWidget()) is not None:
            typing.clearFocus()  # so that it commits
        try:
            self._apply()
        except InputError as error:
            self.problem.say(str(error))
        else:
            super().accept()
