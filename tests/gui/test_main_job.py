import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

import engine
from engine.examples import EXAMPLES
from gui.table.cells import row_tint
from tests.gui.driver import LEFT, PLAIN, pause, texts, wait_until
from tests.support import codes, smooth

X = ["a", "b", "c"]


def test_the_whole_journey_with_the_mouse(user):
    frame = smooth(60)
    frame.to_csv(user.folder / "lab.csv", index=False)
    user.paths.append(user.folder / "lab.csv")
    user.click(user.window.start.open)
    target = user.window.menus.target
    user.click(target)
    pause(QApplication.doubleClickInterval() + 50)  # a list ignores the click that opened it
    user.click(
        target.view().viewport(), target.view().visualRect(target.model().index(4, 0)).center()
    )
    user.rest()
    expected = engine.validate(frame[X], frame.y)
    assert f"±{expected.rmse:.2f}" in user.space.verdict.sentence.text()

    fit, row = user.space.panes.current, int(frame.y.argmax())
    user.click(
        fit.parity.viewport(), user.pixel(fit.parity, frame.y[row], expected.predictions[row])
    )
    user.rest()
    assert user.selection.row_ids == {row}
    assert f"{expected.predictions[row]:.2f}" in user.space.why.headline.text()
    nearest = int(texts(user.space.why.sheet, 0)[1]) - 1
    assert nearest in np.hypot(frame.a - frame.a[row], frame.b - frame.b[row]).argsort()[:5].values
    assert row_tint(user.cells, nearest) is not None
    for plot in (fit.parity, fit.curve):
        np.testing.assert_allclose(plot.neighbours()[0][:1], plot.pixels(*plot.points[nearest]))

    sheet = user.space.why.sheet
    user.click(sheet.viewport(), sheet.visualRect(sheet.model().index(1, 0)).center())
    assert 0 <= user.view.rowViewportPosition(nearest) < user.view.viewport().height()


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_opens_in_one_click_with_an_explanation(user, name):
    user.click(user.window.start.examples[name])
    user.rest()
    assert user.space.why.sheet.model().rowCount() > 2 and user.space.why.waterfall
    assert user.space.notice.text.text().startswith("Try")


def test_a_dropped_file_opens(user):
    smooth(9).to_csv(path := user.folder / "dropped.csv", index=False)
    (mime := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, PLAIN))
    wait_until(lambda: len(user.project.table) == 9)


def test_a_spot_beyond_the_data_is_explained_as_outside(user):
    user.open(smooth(30))
    curve = user.space.panes.current.curve
    user.click(curve.viewport(), user.pixel(curve, 1.3, 5))
    user.rest()
    assert user.space.why.standing.text().startswith("Outside the data: a was measured from")
    user.click(user.space.why.add)
    assert user.study.asked_x[0, 0] == pytest.approx(1.3, abs=0.03)


def test_a_typed_row_with_a_blank_target_gets_its_prediction(user):
    user.open(frame := smooth(30))
    user.click_cell(30, 0)
    user.type("0.2\t-0,4\t0.1\n")
    expected = engine.fit(frame[X], frame.y).predict([[0.2, -0.4, 0.1]])[0]
    assert user.study.answers.value == pytest.approx([expected])
    assert (user.cells.cell(30, 3).style, user.cells.cell(30, 3).text[:6]) == (
        "predicted",
        f"{expected:.2f} (",
    )


@pytest.mark.slow
def test_dragging_sigma_is_one_undo_step_with_a_live_finding(user):
    user.click(user.window.start.examples["fish"])
    tuned, slider = user.study.model.spec.sigma, user.space.model.sliders["sigma"]
    user.drag(slider, *(QPoint(slider.x_of(tuned / factor), 9) for factor in (1, 2, 10, 60)))
    assert user.study.model.spec.sigma == pytest.approx(tuned / 60, rel=0.05)
    assert "too small" in user.space.verdict.warning.text()
    assert user.document.history.count() == 1
    user.click(user.space.model.tuned)
    assert user.study.model.spec.sigma == tuned
    user.enter(user.space.model.typed["lam"], "500")
    assert (user.study.model.spec.lam, "underfit" in codes(user.study)) == (500, True)


@pytest.mark.slow
def test_only_the_latest_request_is_ever_shown(user):
    user.open(smooth(120), target=None)
    shown = []
    user.session.changed.connect(
        lambda: shown.append(user.session.draft and user.session.draft.data.target.name)
    )
    for name in "abcy":
        user.choose(user.window.menus.target, name)
    user.rest()
    assert set(shown) == {None, "y"}


def test_a_fit_can_be_cancelled_resumed_and_closed_on(user):
    user.open(smooth(700), target=None)
    user.choose(user.window.menus.target, "y")
    user.menu("Cancel")
    assert (user.study, user.space.verdict.sentence.text()[:7]) == (None, "Stopped")
    user.click(user.space.verdict.resume)
    wait_until(lambda: user.session.draft)
    assert user.window.close()
    pause(20)
    assert user.session.study is None


def test_a_table_that_cannot_be_learned_says_why(user):
    user.open(smooth(9).assign(y=2.5))
    assert "y is constant" in user.space.verdict.sentence.text()


def test_the_help_menu_opens_the_manual(user):
    user.menu("A first analysis")
    assert "Read the verdict" in user.window.manual.page.toPlainText()
    assert 'width="780"' in user.window.manual.page.toHtml()
