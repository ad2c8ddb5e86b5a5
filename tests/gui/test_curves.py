import numpy as np
import pytest

from engine.base import silent
from engine.edits.rows import seal_rows
from gui.controls.set_up.entries import entries_of
from gui.dialogs.role_choice import RoleChoice
from gui.panes import PANES
from gui.plotting.plot import Plot
from gui.report.topics import offered, sections
from tests.release import in_columns, in_rows, release

REFITTING = ("compare", "curve", "replay")  # panes that are slow on any table


def open_curves(user, frame):
    user.open(frame, target=None)
    user.document.set_options("Few folds", folds=2)
    user.choose(user.window.menus.target, "Release")
    user.rest()


def give_goals(user):
    def fill(form):
        rows = form.goal_rows["Release"]
        if rows.whole:
            user.choose(rows.whole.kind, "Limits only")
        rows.places[0].at.setText("120 min")
        user.choose(rows.places[0].kind, "Limits only")
        user.enter(rows.places[0].high, "30", "")
        user.click(rows.more)
        rows.places[1].at.setText("12")
        user.enter(rows.places[1].low, "80", "")
        rows.target.setText("45 at 4")

    assert not user.in_dialog(lambda: user.click(user.pane("next").goals), fill)
    user.rest()


def test_a_curve_is_one_result_and_is_drawn_whole(user):
    frame = in_columns()
    frame.iloc[2, 4] += 40
    open_curves(user, frame)
    choice = user.window.menus.target
    listed = [choice.itemText(line) for line in range(choice.count())]
    assert [text for text in listed if "Release" in text] == ["Release 0.5–16 h"]
    assert [entry.name for entry in entries_of(user.project)] == [listed[2], "Heat", "Flow"]
    assert [user.cells.cell(2, index).style for index in (3, 4)] == ["plain", "doubted"]
    user.selection.select([5])
    user.rest()
    why = user.open_why().waterfall.curves
    assert set(user.study.data.row_ids[why.own]) == {5} and why.neighbours
    assert all(5 not in user.study.data.row_ids[rows] for rows in why.neighbours)
    pane = user.pane("what-if")
    drawn = pane.shown[1].curve
    truth = release(frame.iloc[[5], :2], drawn.at)
    assert pane.curve.isVisible() and np.abs(drawn.value - truth).mean() < 3
    assert [dial.name.text() for dial in pane.dials if dial.isVisible()] == ["Heat", "Flow"]
    user.click(pane.curve.viewport(), user.pixel(pane.curve, 6, 50))
    user.rest()
    assert user.selection.spot[-1] == pytest.approx(6, abs=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("table", [in_columns, in_rows])
def test_with_goals_at_times_every_pane_and_the_report_work(user, table):
    open_curves(user, table(12))
    give_goals(user)
    timed = user.project.response.goal.timed
    assert [(part.at, part.low, part.high) for part in timed] == [
        (2, None, 30),
        (4, None, None),
        (12, 80, None),
    ]
    assert (timed[1].kind, timed[1].value) == ("value", 45)
    user.document.edit("Set aside", lambda project: seal_rows(project, frozenset([0])))
    for kind in PANES:
        if kind.suits(user.project) and kind.topic not in REFITTING:
            said = user.pane(kind.topic).message.text()
            assert "could not be" not in said and " nan" not in said
    assert "Time" not in user.pane("next").best.text()
    keys = [topic.key for topic in offered([user.study]) if topic.key not in REFITTING]
    found = sections([user.study], keys, silent)
    assert "Curves" in [section.title for section in found]
    for section in found:
        for figure in section.figures:
            figure(Plot("In the report"))


@pytest.mark.slow
def test_a_curve_s_points_are_neither_rows_in_the_report_nor_offered_as_its_baseline(user):
    open_curves(user, in_columns(12))
    choice = RoleChoice("Cheap estimate", user.project, "baseline", "None")
    assert [choice.itemText(line) for line in range(choice.count())] == ["None", "Heat", "Flow"]
    user.click(user.space.model.freezer.button)
    found = sections([user.study], ["frozen"], silent)
    said = " ".join(text for section in found for text in section.paragraphs)
    assert "with 12 rows as they were" in said and "from 12 of them, with 72 readings" in said
