import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel, QMenu, QPushButton

from gui.dialogs.knowledge.estimate import EstimatePage
from gui.panes import PANES
from gui.panes.slicing import SlicingPane
from gui.state.worker import LatestWorker
from tests.gui.driver import texts
from tests.support import smooth, two_classes

RANDOM = np.random.default_rng(0)
SLICING_PANES = [pane for pane in PANES if issubclass(pane, SlicingPane)]
ODD_TABLES = {
    "three rows": smooth(3),
    "one feature": smooth(12)[["a", "y"]],
    "only categories": pd.DataFrame(
        {"p": list("uvw") * 4, "q": list("jklm") * 3, "y": RANDOM.random(12)}
    ),
    "a level per row": smooth(12).assign(name=list("ABCDEFGHIJKL")),
    "a class of one": two_classes(14).assign(y=lambda f: f.y.mask(f.index == 3, "rare")),
    "many columns": pd.DataFrame(RANDOM.random((14, 400)).round(3))
    .add_prefix("w")
    .assign(y=RANDOM.random(14)),
    "gaps and markup": smooth(14)
    .assign(b=lambda f: f.b.mask(f.b > 0), c=["<b>x", "&amp;"] * 7)
    .rename(columns={"a": "<i>a</i> & =b"}),
    "one result": smooth(9).assign(y=[0] * 8 + [3.5]),
    "no noise": pd.DataFrame(
        {
            "a": np.arange(12.0) / 4,
            "b": np.arange(12.0) % 3,
            "y": np.arange(12.0) / 2 + np.arange(12.0) % 3,
        }
    ),
}


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("name", ODD_TABLES)
def test_every_pane_shows_a_result_or_says_what_it_needs(user, name):
    user.open(ODD_TABLES[name])
    user.document.set_options("Fewer folds", folds=3)
    if name == "a level per row":
        user.space.table.commands.add_roles(menu := QMenu(user.window), [4])
        user.menu("Feature", menu)
    assert user.study
    for kind in PANES:
        pane = user.pane(kind.topic)
        pane.grab()
        said = " ".join(
            label.text() for label in user.window.findChildren(QLabel) if label.isVisible()
        )
        assert not any(word in said for word in ("Working…", "Updating…", " nan", "could not be"))
    user.paths.append(user.folder / "r.html")
    user.in_dialog(lambda: user.menu("Report"), lambda _: None)
    assert user.study.verdict in (user.folder / "r.html").read_text("utf-8")


@pytest.mark.slow
def test_only_the_visible_pane_works(user, monkeypatch):
    user.open(smooth(20))
    hidden, started = user.pane("columns"), []
    user.pane("errors")
    monkeypatch.setattr(
        LatestWorker,
        "submit",
        lambda worker, job, submit=LatestWorker.submit: (
            started.append(worker),
            submit(worker, job),
        ),
    )
    user.document.set_options("Seed", seed=1)
    assert user.study and hidden.worker not in started


def test_groups_choose_the_folds_and_the_errors_pane_shows_the_headline(user):
    user.open(smooth(24).assign(batch=list("pqrs") * 6), folds=10)
    pane = user.pane("errors")
    assert len(user.study.validation.folds) == 4
    assert float(texts(pane.sheet, 1)[2].split()[0]) == pytest.approx(
        user.study.validation.error.value, abs=0.006
    )


def test_the_worst_misses_are_a_click_away(user):
    user.open(frame := smooth(24))
    pane, misses = user.pane("errors"), (frame.y - user.study.validation.predictions).abs()
    for row in misses.nlargest(2).index:
        user.click(pane.worst)
        assert user.selection.row_ids == {row}


@pytest.mark.slow
def test_a_click_on_the_map_sets_sigma_and_lambda(user):
    user.open(smooth(20))
    pane = user.pane("map")
    surface = pane.result
    user.click(pane.map.viewport(), user.pixel(pane.map, 5.0, 10.0))
    spec = user.study.model.spec
    assert (spec.sigma, spec.lam, pane.result) == (
        pytest.approx(5, rel=0.05),
        pytest.approx(10, rel=0.1),
        surface,
    )


@pytest.mark.slow
def test_the_learning_curve_compares_baselines_and_pins(user):
    user.open(smooth(16))
    pane = user.pane("curve")
    user.click(pane.pin)
    user.in_dialog(
        lambda: user.click(user.window.menus.knowledge),
        lambda form: form.turn_to(EstimatePage).formula.setText("sin(2.5 * a) + b^2"),
    )
    user.rest()
    with_it, without = pane.result
    assert with_it.rmse[-1] < without.rmse[-1]
    user.enter(pane.wanted, "0.0001")
    assert "not get" in pane.answer.text() and pane.unpin.isVisible()


def test_a_finding_s_button_mends_it(user):
    user.open(smooth(30).assign(y=lambda f: f.y.mask(f.index == 4, 900)))
    user.click(user.space.verdict.findings)
    user.rest()
    user.click(
        next(b for b in user.space.panes.current.findChildren(QPushButton) if b.text() == "Exclude")
    )
    assert user.study.validation.error.value < 0.3


@pytest.mark.slow
def test_the_profiler_follows_a_drag(user):
    user.open(smooth(50))
    pane = user.pane("what-if")
    user.enter(pane.threshold, "5")
    plot, chances = pane.dials[0].plots[0], []
    for a in (-0.6, 0.6):
        user.drag(plot.viewport(), user.pixel(plot, 0, 5), user.pixel(plot, a, 5))
        user.rest()
        assert user.selection.focus.why.x[0] == pytest.approx(a, abs=0.03)
        chances.append(pane.chance.text())
    assert chances == ["under 1%", "over 99%"]
    highest = user.pane("plane").statement.text().partition(": ")[2]
    assert float(highest.split()[0]) == pytest.approx(7, abs=0.3)


@pytest.mark.slow
def test_costs_change_decisions_and_the_matrix_selects_rows(user):
    user.click(user.window.start.examples["maintenance"])
    pane = user.pane("costs")
    before = texts(pane.sheet, 1).count("fails")
    user.enter(pane.fields["fails", "keeps running"], "12")
    assert texts(pane.sheet, 1).count("fails") > before
    user.click(pane.matrix.viewport(), user.pixel(pane.matrix, 0.42, 0.42))
    assert len(user.selection.row_ids) > 30
    assert {user.project.target.values[row] for row in user.selection.row_ids} == {"fails"}


@pytest.mark.slow
def test_the_final_test_is_recorded_for_good(user):
    user.open(smooth(50))
    pane = user.pane("test")
    user.menu("A fifth", pane.aside.menu())
    user.enter(pane.numbers["limit"], "5")
    assert len(user.study.data.samples) == 40
    user.click(pane.run)
    assert (
        pane.claim.text()
        == "With 95% confidence, at most 26% of new predictions will miss by more than 5."
    )
    user.menu("Undo")
    user.click(user.space.model.models["textbook"])
    user.rest()
    assert "The model has changed since" in pane.details.text()


@pytest.mark.slow
def test_another_file_is_checked_for_drift(user):
    user.open(smooth(30))
    smooth(30, 1).assign(b=lambda f: f.b + 2).to_csv(path := user.folder / "new.csv", index=False)
    pane = user.pane("drift")
    user.paths.append(path)
    user.choose(pane.source, "a file")
    user.rest()
    assert "differ in b" in pane.statement.text()


def test_clusters_become_a_group_column_with_no_target(user):
    user.open(smooth(30).add(20 * (np.arange(30) % 2), axis=0), target=None)
    user.click(user.pane("embedding").group)
    (group,) = user.project.columns_as("group")
    assert len({*zip(group.values, np.arange(30) % 2, strict=True)}) == 2


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("topic", [pane.topic for pane in SLICING_PANES])
def test_a_cancelled_slice_says_so_and_is_drawn_on_resuming(user, topic):
    user.open(smooth())
    pane = user.space.panes.show_pane(topic)
    user.selection.select([3])
    assert pane.worker.is_busy
    user.session.cancel()
    user.rest()
    assert pane.message.isVisible() and pane.message.text().startswith("Stopped")
    user.click(user.space.verdict.resume)
    user.rest()
    assert pane.shown and not pane.message.isVisible()


def test_the_errors_plots_clear_their_controls_in_a_short_window(user):
    user.open(smooth(30))
    user.window.resize(1366, 700)
    pane = user.pane("errors")
    assert pane.residuals.geometry().bottom() < pane.against.geometry().top()


def test_a_column_that_is_all_but_blank_is_not_the_first_offered(user):
    user.open(smooth(20).assign(Notes=["dewetted", "flicker", *[""] * 18]), None)
    assert user.pane("overview").predict.text() == "Predict y"
