"""The panes and the report share what they work out."""

from dataclasses import replace

import pytest

from engine.base import silent
from engine.edits.naming import rename_column
from engine.edits.roles import mark_results, show
from engine.study import campaign_questions, questions
from gui.report.topics import sections
from tests.gui.driver import texts, wait_until
from tests.support import smooth

SHARED = {  # a pane's topic: the report's section, and the work behind both
    "compare": ("compare", questions, "compare"),
    "map": ("sigma-lambda", questions, "surface"),
    "drift": ("drift", questions.drift, "newest_against_rest"),
    "curve": ("curve", questions, "learning_curves"),
    "columns": ("importance", questions, "importances"),
    "effects": ("effects", questions, "main_effects"),
    "interactions": ("interactions", questions, "interaction_curves"),
    "embedding": ("rows", questions, "embedding"),
    "next": ("next", campaign_questions, "advise"),
    "progress": ("next", campaign_questions, "advise"),
}
KEYS = [key for key, _, _ in SHARED.values()] + ["replay"]


@pytest.fixture
def opened(user):
    user.open(smooth(18))
    user.document.set_options("Fewer folds", folds=2)
    user.rest()
    return user


def forbid_work(monkeypatch):
    for _, module, name in SHARED.values():
        monkeypatch.setattr(module, name, None)
    monkeypatch.setattr(questions, "replay", None)  # it is beside the learning curve


@pytest.mark.slow
def test_the_report_repeats_nothing_that_a_pane_has_done(opened, monkeypatch):
    for topic in SHARED:
        opened.pane(topic)
    statement = opened.pane("compare").statement.text()
    forbid_work(monkeypatch)
    found = {one.title: one for one in sections(opened.session.every_current, KEYS, silent)}
    assert found["Other methods"].paragraphs == [statement]
    assert len(found["Next experiments"].table) == 1 + opened.project.batch_size


@pytest.mark.slow
def test_after_a_report_every_pane_is_drawn_at_once(opened, monkeypatch):
    sections(opened.session.every_current, KEYS, silent)
    forbid_work(monkeypatch)
    for topic in SHARED:
        pane = opened.space.panes.show_pane(topic)
        assert pane.result is not None and not pane.worker.is_busy, topic
        assert not pane.message.isVisible()


@pytest.mark.slow
def test_a_new_name_is_shown_and_undo_needs_no_work(opened, monkeypatch):
    pane = opened.pane("columns")
    first = pane.result
    opened.document.edit("Rename", lambda project: rename_column(project, 0, "width"))
    opened.rest()
    assert set(texts(pane.sheet, 0)) == {"width", "b", "c"}
    forbid_work(monkeypatch)
    opened.document.history.undo()
    opened.rest()
    assert pane.result is first and set(texts(pane.sheet, 0)) == {"a", "b", "c"}


@pytest.mark.slow
def test_switching_results_brings_each_one_s_answer_back_at_once(user):
    frame = smooth(18)
    user.open(frame.assign(z=(3 * frame.c + smooth(18, 1).a / 9).round(3)))
    user.document.edit("Mark", lambda p: replace(mark_results(p, p.table.columns[4:]), shown=3))
    pane, found = user.pane("columns"), {}
    for own in (4, 3):
        user.document.edit("Show", lambda project, own=own: show(project, own))
        user.rest()
        found[own] = pane.result
    user.document.edit("Show", lambda project: show(project, 4))
    assert pane.result is found[4] is not found[3] and not pane.worker.is_busy
    assert texts(pane.sheet, 0)[0] == "c"


@pytest.mark.slow
def test_a_cancelled_curve_is_not_kept_and_is_finished_on_resuming(opened, monkeypatch):
    def first_size_only(*given, curves=questions.learning_curves):
        yield next(curves(*given))
        while True:
            given[-1](0, "")  # until it is cancelled

    with monkeypatch.context() as patch:
        patch.setattr(questions, "learning_curves", first_size_only)
        pane = opened.space.panes.show_pane("curve")
        wait_until(lambda: pane.result is not None)
        assert not pane.result[0].is_complete
        opened.session.cancel()
    assert questions.learning(opened.study).known() is None
    assert pane.message.text().startswith("Stopped")
    opened.session.resume()
    opened.rest()
    assert pane.result[0].is_complete
    assert pane.replay.lines.isVisible() and "those before it" in pane.replay.statement.text()
