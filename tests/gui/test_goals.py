"""Grades, weights and formulas in the Goals dialog, and rules in the Next pane."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from engine.edits.campaign import add_rule
from engine.edits.roles import set_role
from gui.dialogs.goals import GoalsForm
from tests.campaigns import reaction
from tests.curves import mixtures
from tests.gui.driver import texts


def coatings():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 40).round(2)
    grades = np.array(["cracked", "tacky", "matt", "glossy"])[np.digitize(x, [0.3, 0.55, 0.8])]
    cost = (10 + 5 * x + random.normal(0, 0.05, 40)).round(2)
    return pd.DataFrame({"Binder": x, "Film": grades, "Cost": cost})


def test_the_channels_of_a_spectrum_are_not_offered_as_results(user):
    user.open(mixtures(12).assign(Oven=np.resize([60, 80], 12)), target=None)
    more = GoalsForm(user.window, user.document).more
    assert more.findText("Oven") > 0 and more.findText("1200") < 0


@pytest.mark.slow
def test_an_order_typed_for_classes_makes_them_grades(user):
    user.open(coatings(), "Cost")
    pane = user.pane("next")

    def fill(form):
        if "Film" not in form.goal_rows:
            user.choose(form.more, "Film")
        film, cost = form.goal_rows["Film"], form.goal_rows["Cost"]
        assert film.kind.findText("Maximise") < 0
        user.enter(film.order, "cracked < tacky < matt < glossy", end="\t")
        user.choose(film.low, "matt")
        user.choose(cost.kind, "Minimise")
        user.enter(cost.weight, "2", end="\t")

    assert user.in_dialog(lambda: user.click(pane.goals), fill) == ""
    user.rest()
    assert pane.result.campaign.text == "Minimise Cost, with Film at least “matt”"
    assert 0.53 < pane.result.best.x[0] < 0.7

    def look(form):
        assert form.goal_rows["Film"].order.text() == "cracked < tacky < matt < glossy"
        assert (form.goal_rows["Film"].low.value, form.goal_rows["Cost"].weight.value) == (
            "matt",
            2,
        )
        user.enter(form.goal_rows["Film"].order, "cracked < matt", end="\t")

    assert "has no place" in user.in_dialog(lambda: user.click(pane.goals), look)


@pytest.mark.slow
def test_a_formula_gets_a_limit_in_one_undoable_step(user):
    frame = reaction()
    user.open(frame.assign(Dimer=(frame.Impurity / 2 + frame.Time / 50).round(3)), "Yield")
    for name in ("Impurity", "Dimer"):
        user.document.edit("Mark", lambda p, n=name: set_role(p, [p.table.index(n)], "result"))
    pane, columns = user.pane("next"), len(user.project.table.columns)

    def fill(form):
        user.enter(form.formula, "Impurity + Trimer", end="\t")
        user.click(form.add)
        assert "Trimer" in form.problem.text()
        user.enter(form.formula, "Impurity + Dimer", end="\t")
        user.click(form.add)
        user.enter(form.goal_rows["Impurity + Dimer"].high, "0.8", end="\t")

    assert user.in_dialog(lambda: user.click(pane.goals), fill) == ""
    user.rest()
    temp, time = pane.result.best.x
    assert 0.7 < 1.5 * (0.1 + 0.01 * (temp - 40)) + time / 50 <= 0.8
    user.document.history.undo()
    assert len(user.project.table.columns) == columns


def test_blank_rows_that_break_a_rule_are_left_out_and_the_rule_is_named(user):
    user.open(pd.concat([reaction(20), reaction(20, 1)[["Temp", "Time"]]]), "Yield")
    user.document.edit("Add a rule", lambda project: add_rule(project, "Temp <= 70"))
    pane = user.pane("next")
    assert pane.source.value == "rows" and pane.ranges.isEnabled()
    rows = [int(number) - 1 for number in texts(pane.sheet, 0)]
    assert len(rows) == 5 and user.project.table.columns[0].values[rows].max() <= 70
    assert any("“Temp <= 70”" in label.text() for label in pane.findChildren(QLabel))
