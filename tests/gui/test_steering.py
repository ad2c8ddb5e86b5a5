"""Goals, suggestions, trade-offs and the operating window, worked by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from tests.campaigns import blend, reaction, true_impurity
from tests.gui.driver import texts
from tests.support import smooth


def limit_impurity(user, pane_button):
    def fill(form):
        if "Impurity" not in form.goal_rows:
            user.choose(form.more, "Impurity")
        user.enter(form.goal_rows["Impurity"].high, "0.5", end="\t")

    assert user.in_dialog(lambda: user.click(pane_button), fill) == ""
    user.rest()


def field_named(form, name):
    return next(f for f in form.findChildren(QLineEdit) if f.accessibleName() == name)


def dial_of(pane, name):
    return next(dial for dial in pane.dials if dial.number.accessibleName() == name)


def test_suggestions_become_rows_and_then_count_as_picked(user):
    user.open(smooth(20))
    pane = user.pane("next")
    first = pane.result.suggestions.x
    assert pane.best.text().startswith("Best setting now: a ") and pane.outlook.text()
    user.click(pane.add)
    np.testing.assert_allclose(user.study.asked_x, first)
    assert np.abs(pane.result.suggestions.x[:, None] - first).max(axis=2).min() > 0.2
    user.click_cell(20, 3)
    user.type("6.9\n")
    assert len(user.study.data.samples) == 21
    pane.count.setValue(2)
    user.rest()
    assert (pane.source.value, pane.sheet.rowCount()) == ("ranges", 2)


@pytest.mark.slow
def test_a_limit_on_a_second_result_steers_the_suggestions(user):
    user.open(reaction(24), "Yield")
    pane = user.pane("next")
    limit_impurity(user, pane.goals)
    assert pane.statement.text().startswith("Maximise Yield, with Impurity at most 0.5.")
    names = [pane.sheet.horizontalHeaderItem(c).text() for c in range(pane.sheet.columnCount())]
    assert names[:-1] == ["Temp", "Time", "Yield", "Impurity", "In spec"]
    assert true_impurity(np.array(texts(pane.sheet, 0), float), 0).max() < 0.52
    assert pane.sheet.horizontalScrollBar().maximum() == 0
    assert "The best Yield in spec so far" in user.pane("progress").statement.text()
    user.menu("Undo")
    assert user.pane("next").statement.text().startswith("Maximise Yield.")


def test_limits_that_cross_are_refused(user):
    user.open(smooth(20))
    pane = user.pane("next")

    def fill(form):
        user.enter(form.goal_rows["y"].low, "6", end="\t")
        user.enter(form.goal_rows["y"].high, "5", end="\t")

    assert "must lie below" in user.in_dialog(lambda: user.click(pane.goals), fill)


@pytest.mark.slow
def test_a_click_on_the_predicted_front_explains_it_and_adds_a_run(user):
    user.open(reaction(24), "Yield")
    limit_impurity(user, user.pane("next").goals)
    pane = user.pane("progress")
    assert not pane.front.isVisible()
    user.choose(pane.across, "Impurity")
    user.rest()
    found = pane.result[1]
    assert not pane.front.add.isEnabled()
    gaps = np.hypot(*(found.predicted_front[:, None] - found.measured).T / [[[50]], [[0.8]]])
    point = int(gaps.min(axis=0).argmax())
    user.click(pane.chart.viewport(), user.pixel(pane.chart, *found.predicted_front[point, ::-1]))
    user.rest()
    np.testing.assert_array_equal(user.selection.focus.why.x, found.predicted.x[point])
    user.click(pane.front.add)
    np.testing.assert_allclose(user.study.asked_x, found.predicted.x[[point]])


@pytest.mark.slow
def test_the_profiler_stacks_results_and_allows_for_tolerances(user):
    user.open(reaction(30, noise=0.2), "Yield")
    pane = user.pane("what-if")
    limit_impurity(user, pane.spec.limits)
    assert [p.accessibleName() for p in dial_of(pane, "Temp").plots] == [
        "Yield along Temp",
        "Impurity along Temp",
    ]

    def chance():
        user.rest()
        return int("".join(filter(str.isdigit, pane.chance.text())))

    user.enter(dial_of(pane, "Temp").number, "75")
    assert chance() > 95
    user.in_dialog(
        lambda: user.click(pane.spec.tolerances),
        lambda form: user.enter(field_named(form, "Tolerance of Temp"), "10", end="\t"),
    )
    assert chance() == pytest.approx(75, abs=5)
    pane.spec.robust.trigger()
    assert chance() > 95 and 60 < user.selection.spot[0] <= 71
    assert "with Temp ±10" in user.pane("plane").statement.text()


@pytest.mark.slow
def test_a_recipe_is_typed_part_by_part_and_mapped_as_a_triangle(user):
    user.open(blend(), "Yield")
    pane = user.pane("what-if")
    for name, amount in zip("ABC", ("25", "45", "30"), strict=True):
        user.enter(dial_of(pane, name).number, amount)
        user.rest()
    assert [dial_of(pane, name).number.text() for name in "ABC"] == ["25", "45", "30"]
    assert [dial_of(pane, name).lock.isChecked() for name in "ABC"] == [False, True, True]
    pane = user.pane("plane")
    user.choose(pane.across, "△")
    user.rest()
    user.click(pane.map.viewport(), user.pixel(pane.map, 0.5, 0.7 * 3**0.5 / 2))
    np.testing.assert_allclose(user.selection.spot[:3], [15, 15, 70], atol=1.5)
