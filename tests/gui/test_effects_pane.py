from itertools import product

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from engine.base import silent
from gui.report.topics import sections
from tests.gui.driver import texts
from tests.support import smooth


def factorial_with_centre():
    x = np.vstack([list(product([-1, 1], repeat=3))] * 2 + [np.zeros((4, 3))])
    frame = pd.DataFrame(x, columns=["A", "B", "C"])
    noise = np.random.default_rng(0).normal(0, 0.3, len(x)).round(2)
    return frame.assign(y=frame.eval("70 + 3*A - 2*A*B - 12*C**2") + noise)


@pytest.mark.slow
def test_a_design_has_one_account_in_every_pane_and_the_report(user):
    user.open(factorial_with_centre())
    pane = user.pane("effects")
    assert texts(pane.sheet, 0)[:3] == ["A² or B² or C²", "A", "A × B"]
    assert pane.bars.up.shown.levels[-2] == "A"
    user.click(pane.copy_table)
    assert QApplication.clipboard().text().splitlines()[3].startswith("A × B\t-")
    user.click(pane.copy_equation)
    user.choose(pane.view, "Equation")
    assert pane.equation.isVisible() and pane.equation.text() == QApplication.clipboard().text()
    user.choose(pane.view, "Main effects")
    assert pane.plots[0].isVisible() and "cannot say which" in pane.statement.text()
    pairs = user.pane("interactions")
    assert "supports 1 interaction" in pairs.statement.text()
    assert pairs.pair.currentText() == "A × B"
    assert "any of A, B and C" in user.pane("what-if").warning.text()
    table, _, joint, *_ = sections([user.study], ["effects", "interactions"], silent)
    assert table.plain == pane.equation.text()
    assert [row[0] for row in table.table[1:]] == texts(pane.sheet, 0)
    assert joint.table[1] == table.table[3]


def test_with_no_table_the_pane_shows_only_the_curves(user):
    user.open(smooth(50, noise=0.03))
    pane = user.pane("effects")
    assert pane.plots[0].isVisible() and not pane.view.isVisible() and not pane.sheet.isVisible()
    assert "bend" not in user.pane("what-if").warning.text()
