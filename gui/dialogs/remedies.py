"""Carry out a finding's remedy, asking for what only the user knows."""

from PySide6.QtWidgets import QWidget

from engine.base.phrases import shorten
from engine.edits.measurements import set_detection_limit
from engine.edits.remedies import apply_fix
from engine.findings.finding import Finding, Fix
from gui.dialogs.ask import Form, explaining
from gui.dialogs.planning.domain import edit_domain
from gui.dialogs.planning.rules import checked
from gui.state.document import Document
from gui.state.waiting import wait_for
from gui.widgets import NumberField, Text, across


def remedy(parent: QWidget, document: Document, finding: Finding, fix: Fix) -> None:
    if fix.action == "limit":
        edit_detection_limit(parent, document, document.project.table.index(fix.column))
    elif fix.action == "edit-rules":
        edit_domain(parent, document)
    elif fix.rule:
        _answer_offer(parent, document, finding, fix)
    else:
        document.edit(fix.label, lambda project: apply_fix(project, finding, fix))


def _answer_offer(parent: QWidget, document: Document, finding: Finding, fix: Fix) -> None:
    project = document.project
    with explaining(parent):
        answered = wait_for("Looking for rules", lambda _: apply_fix(project, finding, fix))
        if fix.action == "accept-rule":
            document.decide("Accept a rule", domain=checked(answered).domain)
        else:
            document.decide("Decline a rule", domain=answered.domain)


def edit_detection_limit(parent: QWidget, document: Document, index: int) -> None:
    column = document.project.table.columns[index]
    hint = "Cells such as “n.d.” and “<LOD” lie below it. A cell such as “<0.05” keeps its own."
    form = Form(parent, f"Detection limit of {shorten(column.name)}", Text(hint, "muted"))
    limit = NumberField("Detection limit", "unknown", 10)
    limit.put(column.detection_limit)
    form.rows.addRow("Detection limit", across(limit, column.unit, None))

    def apply() -> None:
        limit.commit()
        document.put(
            "Set detection limit", set_detection_limit(document.project, index, limit.value)
        )

    form.run(apply)
