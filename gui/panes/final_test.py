"""Test the model on rows set aside, with or without a bounded claim, and hand it on."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QMenu, QPushButton

from engine.base.phrases import count_of
from engine.edits import rows
from engine.edits.merging import append_sealed
from engine.findings.fit import final_mismatch
from engine.study import looks
from engine.study.looks import FinalTest
from engine.study.study import Study
from engine.validation.bounded_claim import LOSSES
from engine.validation.claim import Claim
from gui.dialogs import ask
from gui.panes.base import Pane
from gui.panes.other_file import OtherFile
from gui.plotting.figures.fit import final_rows
from gui.state.session import Session
from gui.state.waiting import wait_for
from gui.widgets import Choice, NumberField, Text, across, action, button, down, scrolling, tip

NUMBERS = {
    "limit": (
        "Limit (optional)",
        "A loss above this counts as a miss. Leave it blank for no claim",
    ),
    "tolerance": ("Tolerance", "Misses this small cost nothing"),
    "cost_high": ("Cost if too high", "Per unit of the miss"),
    "cost_low": ("Cost if too low", "Per unit of the miss"),
    "cap": (
        "Cap (optional)",
        "The most that one loss counts for: it gives a bound on the mean loss",
    ),
    "delta": ("Risk δ", "The chance that the claim is wrong: 0.05 is 95% confidence"),
}
OWNERS = {"tolerance": "tolerance", "cost_high": "lopsided", "cost_low": "lopsided"}  # by loss
BEFORE = "The test gives RMSEP, bias, slope and SEP, and needs nothing more than the rows."
OFFER = "For a bound on how often predictions miss by more than a limit, give that limit"


class FinalTestPane(Pane):
    title, topic = "Final test and report", "test"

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
        for name, field in self.numbers.items():
            field.setToolTip(tip(NUMBERS[name][1]))
            field.entered.connect(lambda name=name: self._state(name, self.numbers[name].value))
            self._form.addRow(NUMBERS[name][0], field)
        self._form.insertRow(1, "Loss", self.loss)
        self.figures, self.judgement, self.offer = Text(bold=True), Text(), Text(tone="muted")
        self.claim, self.details = Text(bold=True), Text(tone="muted")
        self.rows = self.plot("The test rows")
        self._tested: tuple[str, frozenset[int], FinalTest] | None = None
        parts = (self.figures, self.judgement, self.offer, self._form, self.claim, self.details)
        left = scrolling(down(*parts, None))
        test = across(left, self.rows, grow=[left, self.rows])
        self.outputs = [
            button(output.text().replace("&", ""), output.trigger, output.whatsThis())
            for output in session.outputs
        ]
        hand_on = across(Text("Hand it on", bold=True, wrap=False), *self.outputs, None)
        self.lay_out(
            down(test, hand_on, grow=[test]),
            [self.aside, self.status, None, self.run],
        )

    def show_study(self, study: Study) -> None:
        project, has_numbers = self.document.project, study.data.samples.outcome.is_numeric
        sealed = project.sealed
        self._show_form(project.response.claim, has_numbers)
        self.status.say(
            f"{count_of(len(sealed), 'row')} set aside, and out of every fit."
            if sealed
            else "Rows set aside stay out of every fit and plot."
        )
        self.run.setEnabled(bool(sealed) and self.session.is_current)
        target = study.data.target.name
        self.say(
            f"This tests {target}. For another result, choose it under Predict."
            if len(project.modelled) > 1
            else "",
            "muted",
        )
        last = next(reversed(looks.looks_at(project)), None)
        offer = f"{OFFER} and run the test again." if last else f"{OFFER} before you run it."
        is_offered = has_numbers and project.response.claim.limit is None
        self.offer.say_or_hide(offer if is_offered else "", "muted")
        if self._tested and self._tested[:2] == (study.identity, sealed):
            self._show_test(study, self._tested[2])
            return
        self.rows.clear("The test rows appear once the test is run")
        self.judgement.say_or_hide(BEFORE if has_numbers and not last else "")
        self.claim.say_or_hide("")
        is_current = last is not None and last.model == study.identity
        self.figures.say_or_hide(last.statement if last else "", "" if is_current else "muted")
        said = [*(last.details if last else ()), looks.about_looks(project, study)]
        self.details.say(" ".join(said), "muted")

    def _show_form(self, claim: Claim, has_numbers: bool) -> None:
        """The rest of a claim waits for its limit. Classes have no limit, and only a risk."""
        has_limit = has_numbers and claim.limit is not None
        self.loss.pick(claim.loss)
        self._form.setRowVisible(self.loss, has_limit)
        for name, field in self.numbers.items():
            field.put(getattr(claim, name))
            if name == "limit":
                is_shown = has_numbers
            elif name == "delta":
                is_shown = has_limit or not has_numbers
            else:
                is_shown = has_limit and OWNERS.get(name, claim.loss) == claim.loss
            self._form.setRowVisible(field, is_shown)

    def _show_test(self, study: Study, test: FinalTest) -> None:
        if mismatch := final_mismatch(study.data, study.validation, test.plain):
            self.say(f"{mismatch.message} {mismatch.remedy}", "warn")
        self.figures.say_or_hide(test.figures, "")
        self.judgement.say_or_hide(test.judgement)
        self.claim.say_or_hide(test.statement if test.claimed else "")
        said = [*(test.claimed.details if test.claimed else ()), *test.caveats]
        said.append(looks.about_looks(self.document.project, study))
        self.details.say(" ".join(said), "muted")
        final_rows(self.rows, study.data, test)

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
        project = self.document.project
        results = (*project.columns_as("target"), *project.columns_as("result"))
        if (file := OtherFile(self)).choose("Test rows", results) and file.table:
            change = partial(append_sealed, other=file.table, source=file.source)
            self.document.edit("Add test rows", change, by="file")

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
