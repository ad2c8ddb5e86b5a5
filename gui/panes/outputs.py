"""What can be handed on: the commands that write a file for someone else."""

from PySide6.QtWidgets import QGridLayout

from engine.study.study import Study
from gui.panes.base import Pane
from gui.state.session import Session
from gui.widgets import Text, button, down


class OutputsPane(Pane):
    title, topic = "Hand it on", "outputs"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        grid = QGridLayout()
        grid.setSpacing(14)
        grid.setColumnStretch(1, 1)
        self.buttons = [button(one.text().replace("&", ""), one.trigger) for one in session.outputs]
        for line, (opener, output) in enumerate(zip(self.buttons, session.outputs, strict=True)):
            grid.addWidget(opener, line, 0)
            grid.addWidget(Text(output.whatsThis(), "muted"), line, 1)
        figures = Text(
            "For a slide or a paper, go to any pane and choose File ▸ Export a figure, or "
            "right-click a plot to copy it.",
            "muted",
        )
        self.lay_out(layout := down(grid, figures, None))
        layout.setSpacing(18)
        layout.setContentsMargins(0, 8, 0, 0)

    def show_study(self, study: Study) -> None:
        self.say("")
