"""Today's value of a condition, in the Next pane."""

import numpy as np
import pytest

from engine.edits.roles import set_role
from tests.support import smooth


@pytest.mark.slow
def test_todays_value_moves_the_advice_and_goes_into_the_new_rows(user):
    user.open(smooth(30).assign(Lot=["old", "new", "old"] * 10))
    pane = user.pane("next")
    assert not pane.today.isVisible()
    user.document.edit("Conditions", lambda project: set_role(project, [1, 4], "condition"))
    user.rest()
    assert "Lot at old" in pane.statement.text()
    user.enter(pane.today.editors["b"], "0.25")
    user.rest()
    assert "b at 0.25" in pane.statement.text()
    user.click(pane.add)
    user.rest()
    assert set(user.project.table.columns[1].values[30:]) == {0.25}
    assert np.all(user.project.table.columns[4].missing[30:])
    user.choose(pane.today.editors["Lot"], "new")
    user.rest()
    assert "Lot at new" in pane.statement.text()
