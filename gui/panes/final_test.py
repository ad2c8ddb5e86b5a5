"""Set rows aside, state a claim, and test it once."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QMenu, QPushButton

from engine.base.phrases import count_of
from engine.edits import rows
from engine.edits.merging import append_sealed
from engine.findings.fit import final_mismatch
from engine.study import looks
from engine.study.study import Study
from engine.validation.final_test import LOSSES, FinalTest
from gui.dialogs import ask
from gui.panes.base import Pane
from gui.panes.other_file import OtherFile
from gui.plotting.figures.fit import final_rows
from gui.state.session import Session
from gui.state.waiting import wait_for
from gui.widgets import Choice, NumberField, Text, across, action, button, down, scrolling, tip

NUMBERS = {
    "tolerance": ("Tolerance", "Misses this small cost nothing"),
    "cost_high": ("Cost if too high", "Per unit of the miss"),
    "cost_low": ("Cost if too low", "Per unit of the miss"),
    "limit": ("Limit ℓ", "A loss above this counts as a miss"),
    "cap": (
        "Cap (optional)",
        "The most that one loss counts for: it gives a bound on the mean loss",
    ),
    "delta": ("Risk δ", "The chance that the claim is wrong: 0.05 is 95% confidence"),
}


class FinalTestPane(Pane):
    title, topic = "Final test", "test"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.aside, self.status = QPushButton("Set rows aside ▾"), Text(tone="muted", wrap=False)
        self.aside.setMenu(self._aside_menu())
        self.run = button(
            "Run the test",
            self._run,
            "Each look is recorded in the project, and cannot be undone",
            primary=True,
        )
        self.loss = Choice("Loss", [(kind.title, name) for name, kind in LOSSES.items()], 15)
        self.loss.chosen.connect(lambda: self._state("loss", self.loss.value))
        self.numbers, self._form = (
            {name: NumberField(title) for name, (title, _) in NUMBERS.items()},
            QFormLayout(),
        )
        self._form.addRow("Loss", self.loss)
        for name, field in self.numbers.items():
            field.setToolTip(tip(NUMBERS[name][1]))
            field.entered.connect(lambda name=name: self._state(name, self.numbers[name].value))
            self._form.addRow(NUMBERS[name][0], field)
        self.claim, self.details, self.rows = (
            Text(bold=True),
            Text(tone="muted"),
            self.plot("The test rows"),
        )
        self._tested: tuple[str, frozenset[int], FinalTest] | None = None
        left = scrolling(down(self._form, self.claim, self.details, None))
        self.lay_out(
            across(left, self.rows, grow=[left, self.rows]),
            [self.aside, self.status, None, self.run],
        )

    def show_study(self, study: Study) -> None:
        project, has_numbers = self.document.project, study.data.samples.outcome.is_numeric
        claim, sealed = project.response.claim, project.sealed
        self.loss.pick(claim.loss)
        self._form.setRowVisible(self.loss, has_numbers)
        owners = {"tolerance": "tolerance", "cost_high": "lopsided", "cost_low": "lopsided"}
        for name, field in self.numbers.items():
            field.put(getattr(claim, name))
            self._form.setRowVisible(
                field,
                name == "delta" or (has_numbers and owners.get(name, claim.loss) == claim.loss),
            )
        self.status.say(
            f"{count_of(len(sealed), 'row')} set aside, and out of every fit."
            if sealed
            else "Rows set aside stay out of every fit and plot."
        )
        self.run.setEnabled(bool(sealed) and self.session.is_current)
        last = next(reversed(looks.looks_at(project)), None)
        said = [*(last.details if last else ()), looks.about_looks(project, study)]
        self.claim.say(
            last.statement if last else "", "" if last and last.model == study.identity else "muted"
        )
        self.say("")
        if self._tested and self._tested[:2] == (study.identity, sealed):
            result = self._tested[2]
            if mismatch := final_mismatch(study.data, study.validation, result.error):
                self.say(f"{mismatch.message} {mismatch.remedy}", "warn")
            final_rows(self.rows, study.data, result)
        else:
            self.rows.clear("The test rows appear once the test is run")
        self.details.say(" ".join(said))

    def _aside_menu(self) -> QMenu:
        menu, edit = QMenu(self), partial(self.document.edit, "Set rows aside")
        for text, share, latest in (
            ("A fifth, at random", 0.2, False),
            ("A third, at random", 1 / 3, False),
            ("The latest fifth", 0.2, True),
            ("The latest third", 1 / 3, True),
        ):
            action(menu, text, partial(edit, partial(rows.seal_share, share=share, latest=latest)))
        action(
            menu,
            "The selected rows",
            lambda: edit(partial(rows.seal_rows, row_ids=self.selection.row_ids)),
        )
        action(menu, "Rows from another file…", self._from_file)
        menu.addSeparator()
        action(
            menu,
            "Put them all back",
            lambda: self.document.decide("Restore test rows", sealed=frozenset()),
        )
        return menu

    def _from_file(self) -> None:
        if (file := OtherFile(self)).choose("Test rows") and file.table:
            change = partial(append_sealed, other=file.table, source=file.source)
            self.document.edit("Add test rows", change)

    def _state(self, name: str, value: Any) -> None:
        if value is not None or name in ("limit", "cap"):
            self.document.respond(
                "Change the claim",
                claim=replace(self.document.project.response.claim, **{name: value}),
            )
        self.refresh()

    def _run(self) -> None:
        for field in self.numbers.values():
            field.commit()
        if study := self.session.current:
            with ask.explaining(self):
                result = wait_for(
                    "Testing", lambda _: looks.run_sealed(study, study.project.response.claim)
                )
                self._tested = (study.identity, study.project.sealed, result)
                self.document.record(looks.with_look(study.project, study, result))
