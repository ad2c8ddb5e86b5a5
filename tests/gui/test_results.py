"""Several results in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QMenu

from engine.numerics.auto import committee
from gui.dialogs.knowledge.bounds import BoundsPage
from tests.gui.driver import texts
from tests.support import smooth


def table():
    frame = smooth(18)
    frame = frame.assign(z=(2 * frame.c - frame.a).round(2), w=(frame.b**2 + frame.c / 3).round(3))
    frame.loc[17, ["y", "z", "w"]] = np.nan
    return frame


def mark(user, index):
    user.space.table.commands.add_roles(menu := QMenu(), [index])
    user.menu("Result", menu)


@pytest.fixture
def three(user):
    user.open(table(), None)
    user.document.set_options("Fewer folds", folds=2)
    for index in (3, 4, 5):
        mark(user, index)
    user.rest()
    return user


@pytest.mark.slow
def test_results_keep_their_settings_through_switching_and_reopening(three, monkeypatch):
    user, box = three, three.window.menus.target
    assert [box.itemText(line) for line in range(1, 6)] == [
        "Results",
        "y",
        "z",
        "w",
        "Other columns",
    ]
    verdicts = {}
    for name, highest in (("y", "9"), ("z", "4"), ("w", "2")):
        user.choose(box, name)
        user.in_dialog(
            user.window.menus.knowledge.click,
            lambda f, h=highest: user.enter(f.turn_to(BoundsPage).highest, h),
        )
        assert [field.name for field in user.study.data.features] == ["a", "b", "c"]
        verdicts[name] = (user.study.verdict, float(highest))
    user.paths.append(path := user.folder / "p.ridgelab")
    user.menu("Save")
    monkeypatch.delattr(committee, "tune")
    user.window.files.open(path)
    user.rest()
    for name in "yzw":
        user.choose(box, name)
        assert not user.session.is_fitting  # at once
        assert (user.session.current.verdict, user.project.options.upper) == verdicts[name]


@pytest.mark.slow
def test_a_blank_row_and_the_export_show_every_result(three):
    assert [
        three.cells.cell(17, index).style in ("predicted", "outside") for index in range(6)
    ] == [
        *[False] * 3,
        *[True] * 3,
    ]
    three.paths.append(out := three.folder / "out.csv")
    three.menu("Export")
    predicted = pd.read_csv(out).loc[17, ["Predicted y", "Predicted z", "Predicted w"]]
    assert predicted.tolist() == pytest.approx(
        [s.answers.value[0] for s in three.session.every_current]
    )


@pytest.mark.slow
def test_the_results_pane_compares_them_and_switches(three):
    pane = three.pane("results")
    assert texts(pane.sheet, 0) == ["y", "z", "w"]
    validation = three.session.every_current[1].validation
    removed = 1 - validation.error.value / validation.null_error.value
    assert float(texts(pane.sheet, 4)[1].rstrip("%")) == pytest.approx(100 * removed, abs=0.5)
    three.click(pane.sheet.viewport(), pane.sheet.visualItemRect(pane.sheet.item(2, 0)).center())
    assert three.session.current.data.target.name == "w"


def test_a_result_with_no_rows_yet_does_not_stop_the_others(user):
    user.open(smooth(12).assign(later=np.nan))
    mark(user, 4)
    assert texts(user.pane("results").sheet, 4)[1].startswith("Too few rows")
    assert user.study.data.target.name == "y"


@pytest.mark.slow
def test_a_look_at_an_input_changes_no_result_until_it_is_marked(user):
    user.open(smooth(12))
    box, before = user.window.menus.target, user.study.validation
    user.choose(box, "c")
    assert [field.name for field in user.study.data.features] == ["a", "b"]
    user.choose(box, "y")
    assert user.session.current.validation is before and not box.mark.isVisible()
    user.choose(box, "c")
    user.click(box.mark)
    user.choose(box, "y")
    assert [field.name for field in user.study.data.features] == ["a", "b"]


@pytest.mark.parametrize(("answer", "kept"), [("keep_all", "7"), ("take_all", "8")])
def test_reloading_asks_only_about_a_conflict(user, answer, kept):
    user.open(frame := smooth(8).assign(Sample=[f"S{n}" for n in range(8)]), "y")
    user.click_cell(0, 3)
    user.type("7\n")
    frame.assign(y=frame.y.mask(frame.index == 1, 6)).to_csv(user.folder / "table.csv", index=False)
    user.menu("Reload")
    assert (user.asked, [user.cells.cell(line, 3).text for line in (0, 1)]) == ([], ["7", "6"])
    frame.assign(y=frame.y.mask(frame.index == 0, 8)).to_csv(user.folder / "table.csv", index=False)

    def choose(dialog):
        assert list(dialog.items) == ["y in row 1 is “7” here and “8” in the file."]
        user.click(getattr(dialog, answer))

    user.in_dialog(lambda: user.menu("Reload"), choose)
    assert user.cells.cell(0, 3).text == kept
