"""Colours and the style sheet, in light and dark. The data colours are colour-blind safe."""

from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6bb1", "#999933")


@dataclass(frozen=True)
class Colours:
    window: str
    paper: str
    ink: str
    muted: str
    rule: str
    accent: str  # the model: curves and predictions
    data: str
    pull: str  # positive influence
    push: str  # negative influence
    good: str
    warn: str
    bad: str

    def of_influence(self, influence: float) -> str:
        return self.pull if influence >= 0 else self.push


LIGHT = Colours(
    window="#f3f4f6",
    paper="#ffffff",
    ink="#1c2330",
    muted="#626b7a",
    rule="#d9dde3",
    accent="#1766b5",
    data="#5d7590",
    pull="#e8790c",
    push="#8a5fc7",
    good="#14795a",
    warn="#9a6400",
    bad="#c0362c",
)
DARK = Colours(
    window="#1d2027",
    paper="#262a33",
    ink="#e7eaf0",
    muted="#9ca5b4",
    rule="#3b414d",
    accent="#6cb2f7",
    data="#93a7bf",
    pull="#ffa23e",
    push="#b995f0",
    good="#5bd0a5",
    warn="#f0bb55",
    bad="#ff8a7e",
)

_STYLE = """
QToolBar {{ border: 0; padding: 4px 8px; spacing: 4px; background: {c.window}; }}
QMenuBar {{ background: {c.window}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar::item {{ border: 0; }}
QSplitter::handle {{ background: {c.window}; }}
QFrame#card {{ background: {c.paper}; border: 1px solid {c.rule}; border-radius: 8px; }}
QFrame#card[asking="true"] {{ border: 2px solid {c.accent}; }}
QFrame#drop {{ background: {c.paper}; border: 2px dashed {c.rule}; border-radius: 12px; }}
QLabel[tone="muted"], QLabel:disabled {{ color: {c.muted}; }}
QLabel[tone="good"] {{ color: {c.good}; }}
QLabel[tone="warn"] {{ color: {c.warn}; }}
QLabel[tone="bad"] {{ color: {c.bad}; }}
QStatusBar QLabel[tone="bad"] {{ color: {c.paper}; background: {c.bad}; border-radius: 3px; }}
QPushButton {{ background: {c.paper}; border: 1px solid {c.rule}; border-radius: 5px;
    padding: 4px 11px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {c.accent}; }}
QPushButton:pressed {{ background: {c.rule}; }}
QPushButton:checked, QPushButton[primary="true"] {{ background: {c.accent}; color: {c.paper};
    border-color: {c.accent}; }}
QPushButton[primary="true"]:focus, QPushButton:checked:focus {{ border-color: {c.ink}; }}
QPushButton:disabled {{ color: {c.muted}; background: {c.window}; border-color: {c.window}; }}
QPushButton#link {{ color: {c.accent}; border: 0; padding: 0 4px; font-weight: bold; }}
QPushButton#link:hover, QPushButton#link:focus {{ text-decoration: underline; }}
QCheckBox::indicator:unchecked {{ width: 12px; height: 12px; border: 1px solid {c.muted};
    border-radius: 2px; background: {c.paper}; }}
QPushButton::menu-indicator {{ image: none; width: 0; }}
QTabBar::tab {{ padding: 4px 9px; color: {c.muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:hover {{ color: {c.ink}; }}
QTabBar::tab:selected {{ color: {c.accent}; border-bottom-color: {c.accent}; }}
QTabBar#questions::tab {{ padding: 4px 12px; margin-right: 3px; border: 1px solid transparent;
    border-radius: 5px; color: {c.ink}; background: {c.window}; }}
QTabBar#questions::tab:hover {{ border-color: {c.accent}; }}
QTabBar#questions::tab:selected {{ color: {c.paper}; background: {c.accent}; }}
QTabBar#questions::tab:selected:focus {{ border-color: {c.ink}; }}
QTableView, QScrollArea, QPlainTextEdit#plain {{ border: 0; background: {c.paper}; }}
QWidget#page {{ background: {c.paper}; }}
QScrollArea#start QWidget#page {{ background: {c.window}; }}
QLineEdit {{ border: 1px solid {c.rule}; border-radius: 4px; padding: 2px 1px; }}
QLineEdit:focus {{ border-color: {c.accent}; }}
QTableView {{ gridline-color: {c.window}; }}
QTableWidget {{ selection-background-color: {c.rule}; selection-color: {c.ink}; }}
QHeaderView {{ background: {c.paper}; }}
QHeaderView::section, QTableCornerButton::section {{ background: {c.paper}; color: {c.muted};
    border: 0; border-bottom: 1px solid {c.rule}; padding: 3px 4px; }}
QProgressBar {{ border: 0; background: {c.rule}; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {c.accent}; border-radius: 3px; }}
"""


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours, self.choice = LIGHT, "system"
        QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: self.apply(self.choice))

    def apply(self, choice: str) -> None:
        """The choice is light, dark or system."""
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.choice = choice
        self.colours = DARK if choice == "dark" or (choice == "system" and is_dark) else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(_palette(self.colours))
        application.setStyleSheet(_STYLE.format(c=self.colours))
        self.changed.emit()


@cache
def theme() -> Theme:
    QApplication.setStyle("Fusion")
    return Theme()


@lru_cache(maxsize=2048)
def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(min(max(opacity, 0.0), 1.0))
    return tinted


def _palette(colours: Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.paper), QColor(colours.window)), QPalette.ColorRole
    texts = (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)
    for roles, colour in (
        (texts, colours.ink),
        ((role.Base, role.ToolTipBase, role.HighlightedText), colours.paper),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.PlaceholderText,), colours.muted),
        ((role.AlternateBase,), colours.window),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, tint(colours.muted, 0.7))
    return palette
