"""Choosing, widening, confirming and reporting a recipe, as a user would."""

import html
import re

import numpy as np
import pytest

from engine.base import silent
from engine.edits.goals import set_goals
from engine.edits.roles import mark_results
from engine.planning.goals import Goal
from gui.report.topics import sections
from tests.campaigns import planning_of, reaction, true_impurity, true_yield
from tests.gui.driver import texts
from tests.gui.poppler import needs_poppler, pages_of


def with_specs(user, frame):
    user.open(frame, "Yield")
    ids = {column.name: column.id for column in user.project.table.columns}
    project = mark_results(user.project, user.project.table.columns[2:])
    goals = {ids["Yield"]: Goal("max", low=45), ids["Impurity"]: Goal(high=0.5)}
    user.document.put("Set goals", set_goals(project, goals))
    user.rest()


def ends(pane, line):
    return [entry.value for entry in pane.grid.lines[line].ends]


def test_a_range_is_widened_and_the_recipe_is_confirmed(user):
    with_specs(user, reaction())
    pane = user.pane("recipe")
    temp, time = pane.grid.lines
    assert "meets every spec" in pane.statement.text() and not user.space.why.is_open
    assert texts(pane.results, 2) == ["≥ 45", "≤ 0.5"] and true_impurity(ends(pane, 0)[1], 0) < 0.5
    before = np.ptp(ends(pane, 0))
    user.enter(time.ends[0], f"{ends(pane, 1)[0] - 0.8:.1f}")
    user.rest()
    assert np.ptp(ends(pane, 0)) < before and time.ends[0].font().bold()
    user.click(pane.reset)
    user.rest()
    assert np.ptp(ends(pane, 0)) == before
    user.enter(temp.number, "72")
    user.rest()
    user.click(pane.confirm)
    user.rest()
    assert user.project.table.columns[1].values[-3:].tolist() == [72] * 3
    assert "waiting for the results of 3 runs" in pane.confirmation.text()
    assert not pane.confirm.isEnabled()
    fixed = ends(pane, 0)
    user.click_cell(30, user.project.table.index("Yield"))
    user.paste(f"{true_yield(72, time.number.value):.1f}\t0.42\n" * 3)
    user.rest()
    assert "The recipe held" in pane.confirmation.text() and ends(pane, 0) == fixed
    user.pane("next")
    assert user.space.why.isVisible()


def test_a_selected_row_becomes_the_recipe(user):
    with_specs(user, frame := reaction())
    pane = user.pane("recipe")
    user.click_cell(4, 0)
    user.choose(pane.choice, "The selected")
    user.rest()
    assert [line.number.value for line in pane.grid.lines] == frame.iloc[4, :2].tolist()
    assert pane.choice.currentText() == "Your own"


def test_what_if_and_why_know_where_a_run_failed(user):
    frame = reaction().astype(object)
    frame.loc[30] = [72, 6, "failed", "failed"]
    with_specs(user, frame)
    pane = user.pane("what-if")
    user.selection.point_at(np.array([72.0, 6.0]))
    user.rest()
    assert "1 run at this very setting failed" in pane.warning.text()
    assert int(re.search(r"\d+", pane.chance.text())[0]) <= 50
    assert "failed" in user.space.why.standing.text()


def test_a_goal_only_to_learn_has_its_section_and_nothing_to_sign():
    studies = planning_of(reaction(), {"Yield": Goal("learn")}).drafts
    found = sections(studies, ["goals"], silent)
    assert found[0].title == "Goals" and not any(section.is_front for section in found)


@pytest.mark.slow
@needs_poppler
def test_the_report_opens_with_the_chosen_recipe_on_one_page(user):
    with_specs(user, reaction())
    pane = user.pane("recipe")
    user.enter(pane.grid.lines[0].number, "71.5")
    user.rest()

    def word(dialog):
        dialog.title.setText("Step 3 <b>")
        dialog.author.setText("QC lab")
        dialog.conclusion.setPlainText("Adopt it.")

    for name in ("r.pdf", "r.html"):
        user.paths.append(user.folder / name)
        user.in_dialog(lambda: user.menu("Report"), word)
    first, *rest = pages_of(user.folder / "r.pdf")
    expected = ("Step 3 <b>", "QC lab", "Adopt it.", "71.5", "by repeat runs", "Approved by")
    assert [text for text in (*expected, "measured") if text not in " ".join(first.split())] == []
    assert "The evidence" in rest[0] and f"{reaction().Yield.iloc[-1]:g}" in rest[-1]
    assert html.escape("Step 3 <b>") in (user.folder / "r.html").read_text("utf-8")
