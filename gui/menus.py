"""The menu bar and the tool bar."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

import engine
from engine.examples import EXAMPLES
from gui.arrangement import FILL_KEYS, FOLD_KEYS, Area
from gui.controls.target import TargetChoice
from gui.dialogs import ask
from gui.dialogs.columns import edit_formula
from gui.dialogs.history import explain_last_change, show_history
from gui.dialogs.knowledge import edit_knowledge, sections_for
from gui.dialogs.planning.campaign import add_designed_runs
from gui.dialogs.planning.domain import edit_domain
from gui.panes import QUESTIONS
from gui.plotting.export_dialog import export_pane
from gui.state.document import Document
from gui.table import clipboard
from gui.theme import theme
from gui.widgets import Text, across, action, boxed, button, caption, tip

if TYPE_CHECKING:
    from gui.window import Window

Key = QKeySequence.StandardKey
ABOUT = (
    f"ridgelab {engine.__version__}\n\nKernel ridge regression for lab scientists. It uses no "
    "network.\n\nBuilt on Qt and PySide6 (LGPL v3), pyqtgraph, NumPy, SciPy and scikit-learn."
)
OUTPUTS = (
    "A PDF or a web page with the verdict, the method, and the sections that you tick.",
    "Every row with its prediction, its interval and the rows behind it, as CSV or Excel.",
    "A workbook without macros, in which a colleague types settings and gets predictions.",
)


class Menus:
    """`for_tables` are the actions and menus that need an open table."""

    def __init__(self, window: "Window") -> None:
        self._window, self._document = window, window.session.document
        self._table = window.workspace.table
        self.for_tables: list[QAction] = []
        for title, fill in (
            ("&File", self._file),
            ("&Edit", self._edit),
            ("&Data", self._data),
            ("&Model", self._model),
            ("&View", self._view),
            ("&Help", self._help),
        ):
            fill(window.menuBar().addMenu(title))
        self._tools()

    def _file(self, menu: QMenu) -> None:
        files = self._window.files
        action(menu, "&New table", files.new, Key.New)
        action(menu, "Plan experi&ments…", files.plan, "Ctrl+Shift+N")
        action(menu, "&Open…", files.ask_open, Key.Open)
        _filled_when_shown(
            menu.addMenu("Open &recent"),
            lambda recent: [
                action(recent, caption(str(path), 90), partial(files.open, path))
                for path in files.recent()
            ],
        )
        examples = menu.addMenu("Open an e&xample")
        for name, example in EXAMPLES.items():
            action(examples, example.title, partial(files.open_example, name))
        action(menu, "Read spectrum files…", files.read_spectra)
        action(menu, "&Paste as a new table", files.paste_new, "Ctrl+Shift+V")
        start = len(menu.actions())
        menu.addSeparator()
        action(menu, "&Save", files.save, Key.Save)
        action(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        action(menu, "Appen&d rows from a file…", files.append)
        action(menu, "&Join a file by a key column…", files.join)
        action(menu, "Re&load from the source", files.reload, Key.Refresh)
        action(menu, "&Import options…", files.import_options)
        menu.addSeparator()
        table = action(menu, "&Export the table with predictions…", files.export)
        calculator = action(menu, "Export calc&ulator for Excel…", files.export_calculator)
        panes = self._window.workspace.panes
        action(menu, "Export a &figure…", lambda: export_pane(panes.current), "Ctrl+Shift+F")
        report = action(menu, "Repor&t…", files.report, Key.Print)
        self._window.session.outputs = [report, table, calculator]
        for output, meaning in zip(self._window.session.outputs, OUTPUTS, strict=True):
            output.setWhatsThis(meaning)
        menu.addSeparator()
        action(menu, "&Close", self._window.close_table, Key.Close)
        self.for_tables += menu.actions()[start:]
        action(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _edit(self, menu: QMenu) -> None:
        view, history = self._table.view, self._document.history
        for made, keys in (
            (history.createUndoAction(menu), Key.Undo),
            (history.createRedoAction(menu), Key.Redo),
        ):
            usual = QKeySequence.keyBindings(keys)
            if keys == Key.Redo and QKeySequence("Ctrl+Y") not in usual:
                usual.append(QKeySequence("Ctrl+Y"))
            made.setShortcuts(usual)
            menu.addAction(made)
        self.for_tables += [
            action(menu, "&History…", partial(self._after_typing, show_history), "Ctrl+Shift+H"),
            action(
                menu,
                "Reason for the last chan&ge…",
                partial(self._after_typing, explain_last_change),
                "Ctrl+Shift+R",
            ),
        ]
        menu.addSeparator()
        cut = action(menu, "Cu&t", self._in_table(partial(clipboard.cut, view)), Key.Cut)
        copy = action(menu, "&Copy", partial(clipboard.copy, view), Key.Copy)
        copy_named = action(
            menu, "Copy with column &names", partial(clipboard.copy, view, True), "Ctrl+Shift+C"
        )
        paste = action(menu, "&Paste", self._window.paste, Key.Paste)
        erase = "Backspace" if sys.platform == "darwin" else "Del"
        clear = action(menu, "C&lear cells", self._in_table(partial(clipboard.clear, view)), erase)
        fill = action(menu, "Fill &down", self._in_table(partial(clipboard.fill, view)), "Ctrl+D")
        self._table.cell_actions += [cut, copy, copy_named, paste, clear, fill, menu.addSeparator()]
        # Keys that destroy cells work only in the table, not while a plot or a slider has focus.
        for destroyer in (cut, clear):
            destroyer.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            view.addAction(destroyer)
        self.for_tables += [cut, copy, copy_named, clear, fill]
        self.for_tables += [
            action(menu, "Select &all", view.selectAll, Key.SelectAll),
            action(menu, "&Find or filter", self._in_table(self._table.search.setFocus), Key.Find),
            action(menu, "Find ne&xt", self._in_table(self._table.find_next), Key.FindNext),
        ]

    def _after_typing(self, show: Callable[[QWidget, Document], None]) -> None:
        self._table.view.finish_typing()
        show(self._window, self._document)

    def _data(self, menu: QMenu) -> None:
        commands = self._table.commands
        commands.add_row_actions(menu)
        self._table.cell_actions += menu.actions()
        menu.addSeparator()
        _filled_when_shown(
            menu.addMenu("This &column"),
            lambda column: commands.add_column_actions(column, commands.columns_at()),
        )
        action(menu, "Add a computed column…", lambda: edit_formula(self._window, self._document))
        menu.addSeparator()
        action(menu, "Factors and rules…", partial(edit_domain, self._window, self._document))
        action(menu, "Add designed runs…", partial(add_designed_runs, self._window, self._document))
        self.for_tables += menu.actions()

    def _model(self, menu: QMenu) -> None:
        session, model = self._window.session, self._window.workspace.model
        action(menu, "Choose the column to &predict", lambda: self.target.showPopup(), "Ctrl+T")
        self._ask_set_up = action(
            menu, "Set-&up: what each column is", self._window.workspace.set_up.call, "Ctrl+U"
        )
        self._tell = action(
            menu, "Tell it what you &know…", partial(self._after_typing, edit_knowledge), "Ctrl+K"
        )
        self._settings = [
            action(menu, "&Settings…", model.settings.click, "Ctrl+,"),
            action(menu, "Use the &tuned σ and λ", model.use_tuned),
        ]
        menu.addSeparator()
        menu.addActions(model.freezer.actions)
        menu.addSeparator()
        action(menu, "&Cancel the running work", session.cancel, "Ctrl+.")
        action(menu, "&Resume", session.resume)
        self._document.changed.connect(self._lock_if_frozen)
        for_results = (self._ask_set_up, self._tell, *self._settings, *model.freezer.actions)
        self.for_tables += [item for item in menu.actions() if item not in for_results]

    def _lock_if_frozen(self) -> None:
        for setting in self._settings:
            setting.setEnabled(self._document.project.frozen_model is None)

    def _view(self, menu: QMenu) -> None:
        workspace = self._window.workspace
        for number, question in enumerate(QUESTIONS, 1):
            action(menu, question, partial(self._ask, question), f"Ctrl+{number}")
        menu.addSeparator()
        shown = {
            area: action(menu, f"Show {area}", partial(workspace.toggle_fold, area), keys)
            for area, keys in FOLD_KEYS.items()
        }
        menu.addSeparator()
        filling = {
            area: action(
                menu, f"Fill the window with {area}", partial(workspace.toggle_fill, area), keys
            )
            for area, keys in FILL_KEYS.items()
        }

        def tick() -> None:
            for area in Area:
                shown[area].setChecked(workspace.is_open(area))
                filling[area].setChecked(area == workspace.arrangement.filling)

        for item in (*shown.values(), *filling.values()):
            item.setCheckable(True)
        menu.aboutToShow.connect(tick)
        menu.addSeparator()
        action(menu, "Back to the usual layout", workspace.reset)
        action(menu, "Go to the next part of the window", workspace.focus_next_part, "F6")
        self.for_tables += menu.actions()
        menu.addSeparator()
        group = QActionGroup(menu)
        for choice in ("system", "light", "dark"):
            item = group.addAction(
                action(menu, f"{choice.capitalize()} colours", partial(_use_theme, choice))
            )
            item.setCheckable(True)
            item.setChecked(choice == theme().choice)

    def _ask(self, question: str) -> None:
        """A folded pane comes back as it was left, if it answers this question."""
        workspace = self._window.workspace
        if workspace.is_open(Area.PANE) or question != workspace.panes.question:
            workspace.panes.ask(question)
        workspace.reveal(Area.PANE)

    def _in_table(self, act: Callable[[], object]) -> Callable[[], None]:
        """A command that must not work on cells that are folded out of sight."""

        def reveal_and_act() -> None:
            self._window.workspace.reveal(Area.TABLE)
            act()

        return reveal_and_act

    def _help(self, menu: QMenu) -> None:
        action(menu, "&Manual", self._window.show_manual, Key.HelpContents)
        action(menu, "A &first analysis", partial(self._window.show_manual, "first-analysis.md"))
        action(menu, "What the f&indings mean", partial(self._window.show_manual, "findings.md"))
        action(menu, "&About", lambda: ask.choose(self._window, ABOUT, ["OK"]))

    def _tools(self) -> None:
        files, history = self._window.files, self._document.history
        undo, redo = button("Undo", history.undo), button("Redo", history.redo)
        for tool, can, named in (
            (undo, history.canUndoChanged, history.undoTextChanged),
            (redo, history.canRedoChanged, history.redoTextChanged),
        ):
            tool.setEnabled(False)
            can.connect(tool.setEnabled)
            named.connect(lambda text, tool=tool: tool.setToolTip(tip(text)))
        self.target = TargetChoice(self._document)
        self.report = button(
            "Report…", files.report, "Write an HTML or PDF report, with the sections that you tick"
        )
        self.set_up, gap = self._set_up_button(), QWidget()
        self.knowledge = self._knowledge_button()
        gap.setFixedWidth(18)
        parts = (
            button("Open…", files.ask_open),
            button("Save", files.save),
            undo,
            redo,
            gap,
            Text("Predict", bold=True, wrap=False),
            self.target,
            self.set_up,
            self.knowledge,
            self.target.mark,
            None,
            self.report,
        )
        self.tools = self._window.addToolBar("Tools")
        self.tools.setMovable(False)
        self.tools.toggleViewAction().setVisible(False)
        self.tools.addWidget(boxed(across(*parts)))

    def _set_up_button(self) -> QPushButton:
        card = self._window.workspace.set_up
        hint = "Say which columns you set, know beforehand or measure, and what runs share"
        made = button("Set-up", lambda: card.call(not card.isVisible()), hint)
        made.setCheckable(True)
        card.toggled.connect(made.setChecked)

        def follow() -> None:
            for way in (made, self._ask_set_up):
                way.setEnabled(self._document.project.target is not None)

        self._document.changed.connect(follow)
        return made

    def _knowledge_button(self) -> QPushButton:
        hint = "What you know already can save experiments"
        made = button("Tell it what you know…", self._tell.trigger, hint)

        def follow() -> None:
            project = self._document.project
            for way in (made, self._tell):
                way.setEnabled(bool(sections_for(project)) and project.frozen_model is None)

        self._document.changed.connect(follow)
        follow()
        return made


def _filled_when_shown(menu: QMenu, fill: Callable[[QMenu], object]) -> None:
    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)


def _use_theme(choice: str) -> None:
    QSettings().setValue("theme", choice)
    theme().apply(choice)
