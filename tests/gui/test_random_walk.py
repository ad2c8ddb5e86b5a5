"""Random actions in the real window, during fits. RIDGELAB_LONG=1 walks much further."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from engine import InputError
from engine.examples import EXAMPLES
from engine.storage.project_file import load_project, save_project
from engine.study.study_cache import StudyCache
from gui.dialogs.ask import Form
from gui.panes import PANES
from gui.plotting.plot import Plot
from gui.widgets import Choice
from tests.gui.driver import pause
from tests.support import contents, smooth

WALKS, STEPS = (40, 300) if os.environ.get("RIDGELAB_LONG") else (4, 90)
CELLS = ["1.5", "-2", "0", "1e9", "", "<0.01", "p", "=A1", "<b>", "3 kg", "2024-01-02", "1 ± 0.1"]
ROW_ITEMS = [
    "Exclude rows",
    "Restore rows",
    "Set rows aside",
    "Insert rows",
    "Delete rows",
    "Fill down",
    "Clear cells",
    "Cut",
]


def actions(user, dice):
    def spot(widget):
        return QPoint(dice.randrange(widget.width()), dice.randrange(widget.height()))

    def pick_cell():
        user.click_cell(
            dice.randrange(user.cells.rowCount()), dice.randrange(user.cells.columnCount())
        )

    def edit():
        pick_cell()
        user.cells.setData(user.view.currentIndex(), dice.choice(CELLS))

    def decline():
        form = QApplication.activeModalWidget()
        if isinstance(form, Form):
            form.reject()

    def paste():
        pick_cell()
        # The lines may be taken for a header, or for new rows, which are asked about after a wait.
        (watch := QTimer(timeout=decline)).start(20)
        user.paste("\n".join("\t".join(dice.choices(CELLS, k=2)) for _ in range(2)))
        watch.stop()

    def column_menu():
        user.space.table.commands.add_column_actions(
            menu := QMenu(), [dice.randrange(user.cells.columnCount())]
        )
        items = [item for each in (menu, *menu.findChildren(QMenu)) for item in each.actions()]
        dice.choice([item for item in items if "…" not in item.text()]).trigger()

    def choose():
        choice = dice.choice(
            [c for c in user.window.findChildren(Choice) if c.isVisible() and c.count()]
        )
        if "…" not in (text := choice.itemText(dice.randrange(choice.count()))):
            user.choose(choice, text)

    def point():
        if plots := [plot for plot in user.window.findChildren(Plot) if plot.isVisible()]:
            area = dice.choice(plots).viewport()
            user.drag(area, *(spot(area) for _ in range(dice.choice([1, 1, 4]))))

    def slide():
        slider = dice.choice(list(user.space.model.sliders.values()))
        user.drag(slider, spot(slider), spot(slider))

    return [
        *(
            edit,
            edit,
            paste,
            pick_cell,
            column_menu,
            choose,
            choose,
            point,
            point,
            slide,
            user.rest,
        ),
        lambda: user.menu(dice.choice(ROW_ITEMS)),
        lambda: user.document.history.undo(),
        lambda: user.document.history.undo(),
        lambda: user.document.history.redo(),
        lambda: user.space.panes.show_pane(
            dice.choice([k.topic for k in PANES if k.topic != "compare"])
        ),
        lambda: user.space.panes.show_pane(dice.choice(PANES[:5]).topic),
        lambda: QTest.keyClick(dice.choice(list(user.space.model.models.values())), " "),
        lambda: user.menu(dice.choice(["Cancel", "Resume", "Resume"])),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(WALKS))
def test_any_walk_ends_on_the_right_result_and_undoes_to_the_start(user, seed):
    dice, history = random.Random(seed), user.document.history
    user.open(smooth(24, seed).assign(kind=list("pqr") * 8), folds=2)
    steps = actions(user, dice)
    for step in range(STEPS):
        if step == STEPS // 3:
            user.menu("Close")
            example = EXAMPLES[dice.choice(["animals", "synthesis"])]
            user.document.open(example.project().with_options(folds=2))
            start = contents(user.project)
        dice.choice(steps)()
        pause(dice.choice([0, 0, 5, 40]))
    user.menu("Resume")
    try:
        expected = StudyCache().study(user.project).verdict
    except InputError:
        expected = None
    assert (user.study and user.study.verdict) == expected
    end, position = contents(user.project), history.index()
    save_project(user.folder / "p.ridgelab", user.project)
    assert contents(load_project(user.folder / "p.ridgelab")[0]) == end
    history.setIndex(0)
    assert contents(user.project) == start
    history.setIndex(position)
    assert contents(user.project) == end
