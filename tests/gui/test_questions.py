import pytest
from PySide6.QtCore import QPoint

from gui.panes import PANES
from tests.support import smooth, two_classes


def titles(bar):
    return [bar.tabText(index) for index in range(bar.count())]


@pytest.mark.slow
def test_every_pane_that_suits_is_two_clicks_away(user):
    user.open(two_classes(14))
    panes, seen = user.space.panes, []
    for question in range(panes.questions.count()):
        user.click(panes.questions, panes.questions.tabRect(question).center())
        for tab in range(panes.tabs.count()):
            assert panes.tabs.rect().contains(panes.tabs.tabRect(tab))
            user.click(panes.tabs, panes.tabs.tabRect(tab).center())
            seen.append(type(panes.current))
    assert seen == [kind for kind in PANES if kind.suits(user.project)]


def test_a_question_remembers_its_pane_and_asking_again_steps_on(user):
    user.open(smooth(12))
    panes = user.space.panes
    user.menu("How well?")
    assert panes.current.topic == "errors"
    user.menu("What if?")
    assert "Costs" not in titles(panes.tabs)
    user.menu("How well?")
    assert panes.current.topic == "errors"


def test_a_warning_or_a_notice_moves_nothing(user):
    user.open(smooth(30))

    def places():
        user.rest()
        parts = (user.view, user.space.panes, user.space.why)
        return [(part.mapTo(user.window, QPoint()), part.size()) for part in parts]

    before = places()
    assert not user.space.verdict.warning.isVisible()
    user.document.set_options("Too small", model="textbook", sigma=0.01)
    user.document.refused.emit("That cannot be done. " * 30)
    assert places() == before
    assert user.space.verdict.warning.isVisible() and user.space.notice.isVisible()


@pytest.mark.slow
def test_a_click_on_a_pair_draws_its_lines(user):
    frame = smooth(50)
    user.open(frame.assign(y=frame.y + 3 * frame.b * frame.c))
    pane = user.pane("interactions")
    assert "support 1 interaction" in pane.statement.text()
    assert pane.pair.currentText() == "b × c"
    user.click(pane.bars.viewport(), user.pixel(pane.bars, 0.3, 0))
    assert "may be chance" in pane.statement.text()
    assert "a" in (pane.lines.across.shown.title, pane.lines.title[-1])


def test_the_last_question_leads_to_the_files_to_hand_on(user):
    user.open(smooth(12))
    user.menu("What to report?")
    user.paths.append(path := user.folder / "predicted.csv")
    user.click(user.space.panes.current.outputs[1])
    user.rest()
    assert "Top neighbours" in path.read_text("utf-8-sig")
