"""Accidents, bounds and failed runs, as someone at the window meets them."""

import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from gui.plotting.plot import Plot
from gui.widgets import NumberField
from tests.support import smooth

RESULT = 3  # the column of y


def press(user, within, text):
    user.click(
        next(b for b in within.findChildren(QPushButton) if b.text() == text and b.isVisible())
    )
    user.rest()


def keys(plot):
    return [key.label for key in plot.keys]


@pytest.mark.slow
def test_a_doubted_row_is_marked_and_can_be_trusted_or_excluded(user):
    frame = smooth(30)
    user.open(frame.assign(y=frame.y.mask(frame.index == 7, 10 * frame.y)))
    bar, pane = user.space.verdict, user.pane("fit")
    assert [line for line in range(30) if user.cells.cell(line, RESULT).style == "doubted"] == [7]
    assert "Without 1 doubted row" in user.study.verdict
    assert "doubted" in keys(pane.findChild(Plot))
    assert pane.findChild(Plot).view.viewRange()[0][1] < 10  # the slip does not squeeze the others
    press(user, bar, "Trust this row")
    assert not user.study.model.is_doubted.any()
    assert user.cells.cell(7, RESULT).text.startswith("✓")
    user.click_cell(7, RESULT)
    user.menu("Stop trusting rows")
    assert user.study.model.is_doubted[7]
    press(user, user.pane("findings"), "Exclude")
    assert user.project.excluded == {7}
    assert len(user.project.table) == 30


@pytest.mark.slow
def test_bounds_are_arrows_and_an_unknown_limit_can_be_typed(user):
    frame = smooth(30)
    cells = np.select([frame.y < 4.6, frame.y > 6.3], ["n.d.", ">6.3"], frame.y.astype(str))
    cells[[0, 1]] = "failed", ""
    user.open(frame.assign(y=cells))
    assert user.study.asked.tolist() == [1]
    assert "failed" in user.cells.cell(0, RESULT).hint
    assert {"below limit", "above limit"} <= set(keys(user.pane("fit").findChild(Plot)))
    pane = user.pane("findings")
    user.in_dialog(
        lambda: press(user, pane, "Detection limit…"),
        lambda dialog: user.enter(dialog.findChild(NumberField), "4.6", end=""),
    )
    samples = user.study.data.samples
    assert samples.y[samples.side < 0] == pytest.approx(4.6)
    assert "unknown-limit" not in [finding.code for finding in user.study.findings]
    line = cells.tolist().index("n.d.")
    assert user.cells.cell(line, RESULT).text == "n.d."
