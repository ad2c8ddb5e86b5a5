"""One setting shows one prediction, with the same digits, wherever it is seen."""

import re

import numpy as np
import pytest

from engine.edits.roles import mark_results
from engine.study.results import answer_cell
from engine.wording.reasons import said_once
from gui.arrangement import Area
from tests.gui.driver import pause, texts
from tests.support import smooth


def plain():
    frame = smooth(16)
    return frame.assign(y=(40 * frame.y).round(1))


TABLES = {
    "plain": plain,
    "log": lambda: smooth(16).assign(y=lambda frame: (10 ** (1.5 * frame.y)).round(4)),
    "grouped": lambda: plain().assign(batch=list("pqrs") * 4, y=plain().y + [-9, 3, 9, -3] * 4),
    "several": lambda: plain().assign(z=lambda frame: (frame.a + frame.c**2).round(2)),
}


def open_table(user, frame):
    user.open(frame, target="")
    user.choose(user.window.menus.target, "y")
    user.document.set_options("Fewer folds", folds=2)
    if "z" in frame:
        user.document.edit("Mark", lambda project: mark_results(project, project.table.columns[4:]))
    user.rest()


def shown_by_why(user):
    """The heading's prediction, once the sheet and the steps are seen to agree with it."""
    user.space.reveal(Area.WHY)
    user.rest()
    why = user.space.why
    heading = re.fullmatch(r"Why (.*)\?", why.headline.text())[1]
    value = heading.partition(" (")[0]
    assert why.sheet.lines.table.line(0)[1].text == value == why.waterfall.numbers()[-1]
    return heading


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("name", TABLES)
def test_a_suggestion_and_a_measured_row_each_show_one_prediction(user, name):
    open_table(user, TABLES[name]())
    assert user.study.model.target.log == (name == "log")
    user.selection.select([3])
    profile = user.pane("what-if").shown[1].layers[0]
    assert profile.text == shown_by_why(user)
    user.pane("fit")
    assert user.selection.focus.why.value == user.study.validation.predictions[3]
    shown_by_why(user)

    pane = user.pane("next")
    pane.sheet.selectRow(1)
    suggested = texts(pane.sheet, 3)[1]
    assert shown_by_why(user) == suggested
    assert user.pane("what-if").shown[1].layers[0].text == suggested
    user.click(user.space.why.add)
    assert shown_by_why(user) == suggested == answer_cell(user.study, 0)


@pytest.mark.slow
def test_eight_suggestions_fit_a_laptop_and_a_shared_reason_is_said_once(user):
    open_table(user, TABLES["several"]())
    user.document.decide("Change the count", batch_size=8)
    pane = user.pane("next")
    user.space.reveal(Area.WHY)
    pause(50)
    assert pane.sheet.rowCount() == 8 and pane.sheet.verticalScrollBar().maximum() == 0
    said = " ".join([pane.shared.text(), *texts(pane.sheet, pane.sheet.columnCount() - 1)])
    assert len(set(pane.result.suggestions.reasons)) < 8
    for reason in pane.result.suggestions.reasons:
        assert said.count(reason.partition(". ")[0]) == 1


def test_reasons_are_grouped_by_the_suggestions_that_share_them():
    shared, own = said_once([["Good.", "Far off."], ["Good.", "New."], ["Good.", "Far off."]])
    assert shared == ["Each of these: Good.", "Suggestions 1 and 3: Far off."]
    assert own == ["", "New.", ""]


def test_a_full_stop_in_a_name_does_not_cut_a_reason():
    reasons = [f"A star point, to tell whether Conc. {name} curves." for name in ("HCl", "NaOH")]
    assert said_once([[reason] for reason in reasons]) == ([], reasons)


def test_fit_has_a_key_to_the_orange_rows_while_there_are_any(user):
    user.open(smooth(12))
    pane = user.pane("fit")
    assert "neighbours" in pane.key.text() and pane.parity.colours.pull[1:] in pane.key.text()
    user.selection.select([])
    assert not pane.key.text()


@pytest.mark.slow
def test_the_factors_names_stay_in_sight_under_four_results(user):
    frame = smooth(12)
    frame = frame.assign(u=frame.a + frame.y, v=frame.b - frame.y, w=np.exp(frame.c)).round(2)
    open_table(user, frame.rename(columns={"u": "z"}))
    pane = user.pane("what-if")
    user.space.reveal(Area.WHY)
    pause(50)
    for dial in pane.dials[:3]:
        assert len(dial.plots) == 4
        assert dial.number.visibleRegion().boundingRect() == dial.number.rect()
