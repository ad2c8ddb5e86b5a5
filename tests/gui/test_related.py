"""A second campaign in the window: from adding the first one to its rows in Why."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt

from engine.edits.campaign import add_design, described_campaign
from engine.edits.roles import set_role
from engine.edits.settle import with_table
from engine.project.runs import waiting_rows
from gui.dialogs.knowledge.related import RelatedPage
from tests.engine.test_related import FACTORS, campaign, hardness_and_life, surface
from tests.gui.driver import texts, wait_until


def tell(user, change):
    def fill(dialog):
        change(dialog.turn_to(RelatedPage))

    assert user.in_dialog(lambda: user.menu("Tell it what you know"), fill) == ""
    user.rest()


def test_an_earlier_campaign_plans_the_first_runs_and_then_lends_its_rows(user):
    earlier = campaign(40, 1, level=2, scale=9).rename(columns={"Heat (°C)": "Oven (°C)"})
    earlier.to_csv(path := user.folder / "old.csv", index=False)
    user.document.open(add_design(described_campaign(FACTORS, ["Heat <= 90"], ["Yield (%)"])))
    user.paths.append(path)

    def match(form):
        wait_until(lambda: form.outcome)
        form.outcome = None
        user.choose(form.pickers["Oven"], "Heat")
        wait_until(lambda: form.outcome)

    tell(user, lambda section: user.in_dialog(section.adding.click, match))
    pane = user.pane("next")
    user.click(pane.in_place, QPoint(8, pane.in_place.height() // 2))
    user.rest()
    assert "No prediction, error or chance" in pane.outlook.text()
    suggested = list(map(float, texts(pane.sheet, 0)))
    assert len(suggested) == 5 and max(suggested) <= 90 and abs(suggested[0] - 80) < 6
    user.click(pane.add)
    _, heat, time, made = user.project.table.columns
    assert heat.values.tolist() == suggested and len(waiting_rows(user.project)) == 5

    made = replace(made, values=np.round(10 + 70 * surface(heat.values, time.values), 1))
    user.document.put("Type", with_table(user.project, user.project.table.with_columns(made)))
    user.rest()
    assert "Yield" in user.pane("next").sheet.horizontalHeaderItem(2).text()
    assert "old.csv" in user.space.verdict.sentence.text()
    user.pane("fit")
    assert any(name.startswith("†") for name in texts(user.open_why().sheet, 0))

    tell(user, lambda section: user.click(section.removing))
    assert not user.study.data.lenders
    user.menu("Undo")
    user.rest()
    assert [lender.name for lender in user.study.data.lenders] == ["old.csv"]


def test_a_predicted_cell_names_the_quick_result_until_borrowing_is_stopped(user):
    frame, life = hardness_and_life()
    user.open(frame.assign(Life=life[:12]), "Life")
    user.document.edit("Mark", lambda project: set_role(project, [2], "result"))
    user.rest()
    assert "its Hardness of" in user.cells.index(20, 3).data(Qt.ItemDataRole.ToolTipRole)
    tell(user, lambda section: section.borrows.click())
    assert "its Hardness of" not in user.cells.index(20, 3).data(Qt.ItemDataRole.ToolTipRole)


def test_a_short_warning_leaves_room_for_the_likeness(user):
    frame, life = hardness_and_life()
    frame = frame.rename(columns={"Hardness": "Vickers hardness after annealing"})
    frame.loc[3, "Time (h)"] = 400
    user.open(frame.assign(Life=life[:14]), "Life")
    user.document.edit("Mark", lambda project: set_role(project, [2], "result"))
    user.rest()
    bar = user.space.verdict
    assert bar.warning.isVisible() and bar.sentence.text().endswith("more runs.")
    assert bar.sentence.width() > 1.8 * bar.warning.width()
