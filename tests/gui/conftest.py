import gc

import pytest
from PySide6.QtCore import QSettings

from engine.validation import curve
from gui.application import prepare
from gui.dialogs import ask, crash
from gui.plotting.plot import Plot
from gui.state import recovery
from gui.window import Window
from tests.gui.driver import User


@pytest.fixture(scope="session", autouse=True)
def _application(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat,
        QSettings.Scope.UserScope,
        str(tmp_path_factory.mktemp("settings")),
    )
    prepare(qapp)
    yield
    gc.collect()
    gc.enable()


@pytest.fixture(autouse=True)
def _short_learning_curves(monkeypatch):
    """Three fits at each size, not twenty. The engine's tests judge the whole curve."""
    every_trial = curve._trials
    monkeypatch.setattr(curve, "_trials", lambda *given: every_trial(*given)[:3])


@pytest.fixture
def plot(qtbot):
    """Not for `qtbot.addWidget`: pyqtgraph's `close` frees a viewport that Qt may still paint."""
    plot = Plot("Plot")
    yield plot
    plot.deleteLater()


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """Someone at a new window. Their answers to questions and file pickers are queued."""
    for module in (recovery, crash):
        monkeypatch.setattr(module, "data_folder", lambda: tmp_path / "data")
    QSettings().remove("window")
    user = User(Window(), tmp_path)
    monkeypatch.setattr(ask, "choose", user.answer)
    for picker in ("file_to_read", "file_to_write"):
        monkeypatch.setattr(ask, picker, lambda *_: user.paths.pop(0))
    yield user
    user.quit()
