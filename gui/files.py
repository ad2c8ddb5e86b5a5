"""Opening, saving and exporting, with the questions that keep work from being lost."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QThread
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from engine.base import InputError, Progress
from engine.edits.columns import blank_project, new_project
from engine.edits.run_sheet import IncomingSheet
from engine.examples import EXAMPLES
from engine.numerics.options import Tuning
from engine.project.project import Project, ReadChoices
from engine.project.runs import run_column
from engine.project.sealing import visible_table
from engine.storage.export import write_table
from engine.storage.files import digest_of, is_file, remove_abandoned_drafts
from engine.storage.opening import open_any
from engine.storage.overwriting import is_among
from engine.storage.project_file import (
    SUFFIX,
    is_project,
    load_project,
    rdkit_note,
    save_project,
    upgrade_note,
)
from engine.storage.reading import NO_CHOICES, read_spectra, read_table, sd_file
from engine.storage.reading.spectra import left_out
from engine.storage.reading.spectrum_files import SUFFIXES
from engine.storage.run_sheet import home_of_sheet
from engine.study.results import with_predictions
from engine.study.study import Study
from gui.dialogs import arrivals, ask, merging, recovering
from gui.dialogs.importing import ask_choices
from gui.dialogs.planning.campaign import plan_experiments
from gui.dialogs.reloading import reloaded
from gui.state import recovery
from gui.state.disk import DiskWatch
from gui.state.session import Session
from gui.state.waiting import Stopped, wait_for

MOST_RECENT = 8
SAVE_A_COPY = "Save mine as a copy…"
FILL_IN = "Fill in the results"


class Files:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session, self._document = window, session, session.document
        self.keeper, self._disk = recovery.Keeper(session), DiskWatch(session.document)

    def recent(self) -> list[Path]:
        return [Path(text) for text in str(QSettings().value("recent", "")).splitlines()]

    def new(self) -> None:
        if self.may_leave():
            self._adopt(blank_project())

    def plan(self) -> None:
        if self.may_leave() and (planned := plan_experiments(self._window)):
            project, assumed = planned
            self._session.start_from(())
            self._document.open(project, modified=True)
            self._document.assumed = assumed

    def open_example(self, name: str) -> None:
        if self.may_leave():
            self._adopt(wait_for("Opening", lambda _: EXAMPLES[name].project()))

    def ask_open(self) -> None:
        if path := ask.file_to_read(self._window, "Open", f"{ask.TABLES} *{SUFFIX}"):
            self.open(path)

    def read_spectra(self, paths: Sequence[Path] = ()) -> None:
        """Single-spectrum files join the open table, or become a new one."""
        paths = paths or ask.files_to_read(self._window, "Read spectra", "Spectra", SUFFIXES)
        if paths and len(self._document.project.table):
            merging.add_spectra(self._window, self._document, paths)
        elif paths:
            with ask.explaining(self._window):
                reading = wait_for("Reading spectra", partial(read_spectra, paths, NO_CHOICES))
                self._adopt(
                    wait_for("Opening", lambda _: new_project(reading.table, reading.source))
                )
                merging.point_out(self._window, left_out(reading.source))

    def take_dropped(self, origin: Path | str) -> None:
        """New samples and lab values join the open table. Anything else is opened."""
        if not arrivals.take_in(self._window, self._document, origin):
            self.open(origin)

    def take_structures(self, paths: Sequence[Path]) -> None:
        """Several molfiles or SD files make one table."""
        with ask.explaining(self._window):
            self.take_dropped(wait_for("Reading structures", lambda _: sd_file.joined(paths)))

    def paste_new(self) -> None:
        self.open(QGuiApplication.clipboard().text())

    def open(self, origin: Path | str, choices: ReadChoices | None = NO_CHOICES) -> None:
        """A `str` is pasted text. The present work stays until the new table has been read."""
        while choices is not None:
            try:
                digest = _project_digest(origin)
                project, tunings = wait_for("Opening", partial(open_any, origin, choices))
            except Stopped:
                return
            except InputError as error:
                choices = self._ask_other_choices(origin, choices, str(error))
                continue
            if isinstance(origin, Path):
                self._adopt_file(origin, project, tunings, digest)
            elif self.may_leave():
                self._adopt(project, tunings, pasted=origin)
            return

    def _ask_other_choices(
        self, origin: Path | str, failed: ReadChoices, problem: str
    ) -> ReadChoices | None:
        """Says why it could not be read. A table may be tried again, with other choices."""
        if isinstance(origin, str):
            is_table = bool(origin)
        else:
            is_table = is_file(origin) and not is_project(origin)
        answer = ask.choose(
            self._window, problem, ["Import options…", "OK"] if is_table else ["OK"]
        )
        return None if answer == "OK" else ask_choices(self._window, origin, failed)

    def _adopt_file(
        self, path: Path, project: Project, tunings: tuple[Tuning, ...], digest: str
    ) -> None:
        if self._takes_as_run_sheet(path, project) or not self.may_leave():
            return
        home = path if is_project(path) else None
        self._adopt(project, tunings, home, digest=digest)
        if home and (note := wait_for("Opening", lambda _: upgrade_note(path) or rdkit_note(path))):
            self._document.noted.emit(note)
        self._remember(path)
        remove_abandoned_drafts(path.parent)
        if path.is_dir():
            merging.point_out(self._window, left_out(project.source))

    def _takes_as_run_sheet(self, path: Path, read: Project) -> bool:
        """Offers to put a filled sheet's results in their runs, here or in a recent project."""
        sheet = IncomingSheet.of(read.table)
        if is_project(path) or not (sheet.has_codes or run_column(read)):
            return False
        home = None
        if not sheet.is_of(self._document.project):
            others = [recent for recent in self.recent() if recent != self._document.path]
            if not (home := wait_for("Opening", lambda _: home_of_sheet(sheet, others))):
                return False
        answer = ask.choose(
            self._window,
            f"{path.name} holds runs of {home.name if home else self._document.name}.",
            [FILL_IN, "Open as a new table", "Cancel"],
        )
        if answer == FILL_IN and home:
            self.open(home)
        if answer == FILL_IN and home in (None, self._document.path):
            merging.append_file(self._window, self._document, path)
        return answer in (FILL_IN, "Cancel")

    def may_leave(self) -> bool:
        _commit_typing()
        if not self._document.is_modified:
            return True
        answer = ask.choose(
            self._window,
            f"Save the changes to {self._document.name}?",
            ["Save", "Discard", "Cancel"],
        )
        return self.save() if answer == "Save" else answer == "Discard"

    def save(self) -> bool:
        return self._save_to(self._document.path) if self._document.path else self.save_as()

    def save_as(self, name: str = "") -> bool:
        path = ask.file_to_write(
            self._window, "Save the project", name or self._stem, {SUFFIX: "ridgelab project"}
        )
        return path is not None and self._save_to(path)

    def notice_change(self) -> None:
        """Ask, once for each change, what to do about a project that was saved from elsewhere."""
        document = self._document
        if QThread.currentThread().loopLevel() > 1:  # in a dialog, or waiting for its own save
            return
        with ask.explaining(self._window):
            is_modified, home = document.is_modified, document.path
            if home is None or not self._disk.is_touched() or not (change := self._disk.change()):
                return
            take = "Open it, and discard mine" if is_modified else "Open the new version"
            answers = [SAVE_A_COPY, take] if is_modified else [take]
            answer = ask.choose(self._window, change, [*answers, "Keep working here"])
            if answer == take:
                digest = wait_for("Opening", lambda _: digest_of(home))
                project, tunings = wait_for("Opening", lambda _: load_project(home))
                self._adopt(project, tunings, home, digest=digest)
            else:
                document.history.resetClean()  # what is on screen is no longer on disk
                if answer == SAVE_A_COPY:
                    self._save_a_copy()

    def append(self) -> None:
        merging.append_file(self._window, self._document)

    def join(self) -> None:
        merging.join_file(self._window, self._document)

    def reload(self, choices: ReadChoices | None = None) -> None:
        origin, project = self._document.origin, self._document.project
        with ask.explaining(self._window):
            if origin is None:
                raise InputError("This table did not come from a file.")
            reading = wait_for(
                "Reading", partial(read_table, origin, choices or project.source.choices)
            )
            source = replace(reading.source, choices=choices or project.source.choices)
            merged = reloaded(self._window, project, reading.table, source)
            self._document.put("Reload", merged, by="file")

    def import_options(self) -> None:
        origin = self._document.origin
        if origin is None:
            self.reload()
        elif choices := ask_choices(self._window, origin, self._document.project.source.choices):
            self.reload(choices)

    def export(self) -> None:
        kinds = {".xlsx": "Excel workbook", ".csv": "CSV"}
        table = visible_table(self._document.project)
        with ask.explaining(self._window):
            studies = self._finished_studies() if self._document.project.target else []
            if path := self._file_to_export("Export the table", f"{self._stem} predictions", kinds):
                wait_for(
                    "Exporting",
                    lambda progress: write_table(
                        path, [with_predictions(studies, progress) if studies else table.columns]
                    ),
                )
                self._document.noted.emit(f"Wrote {path}.")

    def export_calculator(self) -> None:
        from engine.storage.calculator import check_carried, write_calculator

        with ask.explaining(self._window):
            check_carried(studies := self._finished_studies())
            name, kinds = f"{self._stem} calculator", {".xlsx": "Excel workbook"}
            if path := self._file_to_export("Export a calculator", name, kinds):
                wait_for("Exporting", partial(write_calculator, path, studies))
                self._document.noted.emit(f"Wrote {path}.")

    def report(self) -> None:
        from gui.report.choosing import ask_sections
        from gui.report.writing import KINDS, write

        with ask.explaining(self._window):
            studies = self._finished_studies()
            if (keys := ask_sections(self._window, self._document, studies)) is None:
                return
            studies = self._finished_studies()  # now with the words for the first page
            if path := self._file_to_export("Write the report", f"{self._stem} report", KINDS):
                write(path, studies, keys, partial(wait_for, "Writing the report"))
                self._document.noted.emit(f"Wrote {path}.")

    def offer_recovery(self) -> None:
        recovering.offer(self._window, self._session, self.keeper)

    def _file_to_export(self, title: str, name: str, kinds: dict[str, str]) -> Path | None:
        return ask.file_to_export(self._window, title, name, kinds, self._document.project)

    @property
    def _stem(self) -> str:
        return Path(self._document.name).stem

    def _finished_studies(self) -> list[Study]:
        """Waits for a fit that is under way, so that nothing stale is written."""
        session = self._session
        _commit_typing()

        def wait(progress: Progress) -> None:
            while session.is_fitting:
                progress(0, "")
                time.sleep(0.02)

        wait_for("Finishing the fit", wait)
        if session.current is None:
            raise InputError(session.lack)
        if session.is_stopped and len(session.every_current) < len(
            session.document.project.modelled
        ):
            raise InputError("Some results are not fitted yet. Press Resume.")
        return session.every_current

    def _adopt(
        self,
        project: Project,
        tunings: tuple[Tuning, ...] = (),
        path: Path | None = None,
        pasted: str = "",
        digest: str = "",
    ) -> None:
        self._session.start_from(tunings)
        self._document.open(project, path, modified=bool(pasted), pasted=pasted, digest=digest)

    def _save_to(self, path: Path) -> bool:
        _commit_typing()
        with ask.explaining(self._window):
            is_home = self._document.path and is_among(path, [self._document.path])
            if is_home and (change := self._disk.change()):
                answer = ask.choose(
                    self._window,
                    f"{change}\n\nReplacing it loses those changes.",
                    [SAVE_A_COPY, "Replace it", "Cancel"],
                )
                if answer != "Replace it":
                    return answer == SAVE_A_COPY and self._save_a_copy()
            project, tunings = self._document.project, self._session.tunings
            wait_for("Saving", lambda _: save_project(path, project, tunings))
            self._document.digest = wait_for("Saving", lambda _: digest_of(path))
            self._document.path = path
            self._document.history.setClean()
            self._document.changed.emit()
            self._remember(path)
            return True
        return False

    def _save_a_copy(self) -> bool:
        return self.save_as(f"{self._stem} copy")

    def _remember(self, path: Path) -> None:
        ask.start_beside(path)
        paths = list(dict.fromkeys([path.resolve(), *self.recent()]))[:MOST_RECENT]
        QSettings().setValue("recent", "\n".join(map(str, paths)))


def _project_digest(origin: Path | str) -> str:
    """Taken before a project is read, so that a change made meanwhile is noticed. Else blank."""
    if isinstance(origin, Path) and is_project(origin):
        return wait_for("Opening", lambda _: digest_of(origin))
    return ""


def _commit_typing() -> None:
    if isinstance(typing := QApplication.focusWidget(), QLineEdit):
        typing.clearFocus()
