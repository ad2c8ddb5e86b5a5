"""Regenerate the manual's pictures from the built-in examples."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from engine.examples import coupling
from engine.planning.decisions import Cost
from gui.application import prepare
from gui.dialogs.planning.campaign import PlanForm
from gui.panes.progress import ProgressPane
from gui.theme import theme
from gui.window import Window

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "images"
PANES = {
    "errors": "synthesis",
    "what-if": "campaign",
    "plane": "campaign",
    "next": "campaign",
    "recipe": "campaign",
    "progress": "campaign",
    "curve": "synthesis",
    "map": "fish",
    "costs": "maintenance",
}
PICTURE_NAMES = {"progress": "trade-off", "map": "sigma-lambda"}
COSTS = (
    Cost("fails", "keeps running", 5000),
    Cost("keeps running", "fails", 400),
    Cost("fails", "fails", 600),
)


def settle(window: Window) -> None:
    while True:
        loop = QEventLoop()
        QTimer.singleShot(300, loop.quit)
        loop.exec()
        if not window.session.is_busy:
            return


def save(window: Window, part: QWidget, name: str) -> None:
    settle(window)
    part.grab().save(str(FOLDER / f"{name}.png"))


def main() -> None:
    prepare(application := QApplication([]))
    theme().apply("light")
    window = Window()
    window.resize(1600, 900)
    window.show()
    document, workspace = window.session.document, window.workspace
    window.files.open_example("synthesis")
    workspace.notice.hide()
    save(window, window, "window")
    window.resize(1366, 768)
    for topic, example in PANES.items():
        window.files.open_example(example)
        workspace.notice.hide()
        document.respond("Costs", costs=COSTS)
        document.history.setClean()
        pane = workspace.panes.show_pane(topic)
        if isinstance(pane, ProgressPane):
            settle(window)
            pane.across.setCurrentIndex(1)  # the second result
            pane.refresh()
        save(window, workspace.panes, PICTURE_NAMES.get(topic, topic))
    form = PlanForm(window, coupling.project())
    form.show()
    settle(window)
    while form.design.is_busy:
        settle(window)
    save(window, form, "plan")
    form.hide()
    window.close()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            XDG_CONFIG_HOME=scratch, XDG_DATA_HOME=scratch, QT_QPA_PLATFORM="offscreen"
        )
        main()
