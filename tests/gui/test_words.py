"""The window asks what a word among the results means."""

import pytest

from engine.edits.cells import set_cells
from engine.edits.roles import confirm_set_up
from engine.table.cells.states import State
from tests.support import smooth


def type_result(user, row, text):
    index = user.project.table.index("y")
    user.document.edit("Type", lambda project: set_cells(project, [row], {index: [text]}))


def opened(user):
    user.open(smooth(16))
    user.document.edit("Confirm", confirm_set_up)
    return user.space.set_up


@pytest.mark.slow
def test_each_word_is_asked_about_once_and_the_answer_can_be_changed(user):
    card = opened(user)
    type_result(user, 0, "failed")
    assert not card.isVisible()
    type_result(user, 1, "cloudy")
    type_result(user, 2, "too faint")
    assert (card.isVisible(), card.grid.isVisible()) == (True, False)
    assert card.words.word.currentText() == "“cloudy” in y"
    user.click(card.words.answers["failed"])
    assert card.words.word.currentText() == "“too faint” in y"
    user.click(card.words.answers["below"])
    type_result(user, 3, "Cloudy")
    assert not card.isVisible()
    user.rest()
    assert user.project.target.states.state[1:4].tolist() == [
        State.FAILED,
        State.BELOW,
        State.FAILED,
    ]
    assert len(user.study.data.samples) == 13

    user.click(user.window.menus.set_up)
    user.choose(card.words.word, "“cloudy” in y")
    assert card.words.answers["failed"].isChecked()
    user.click(card.words.answers["pending"])
    user.rest()
    assert user.study.asked.tolist() == [1, 3]


def test_a_word_left_for_later_does_not_bring_the_card_back(user):
    card = opened(user)
    type_result(user, 1, "cloudy")
    user.click(card.later)
    type_result(user, 2, "cloudy")
    assert not card.isVisible()
    type_result(user, 3, "sticky")
    assert card.isVisible()


def test_the_table_and_the_findings_show_how_cells_were_read(user):
    opened(user)
    for row, text in enumerate(["~4", "sample lost", "cloudy", "~4 kg"]):
        type_result(user, row, text)
    user.rest()
    cells = [user.cells.cell(row, user.project.table.index("y")) for row in range(4)]
    assert (cells[0].text, cells[0].hint.splitlines()[0]) == ("4*", "“~4” is read as 4")
    assert all("not held against the setting" in cell.hint for cell in cells[1:])
    assert {"unclear-word", "remarked-number"} <= {found.code for found in user.study.findings}
