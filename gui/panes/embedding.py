"""The rows on a map. It works with no target too."""

from engine.edits.columns import add_groups
from engine.explanation.embedding import colourings
from engine.study import questions
from engine.study.store import Question
from engine.study.study import Study
from gui.panes.base import WorkingPane
from gui.plotting.figures import rows
from gui.state.session import Session
from gui.widgets import Choice, across, button


class EmbeddingPane(WorkingPane):
    title, topic = "Map of the rows", "embedding"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map, self.pairs = self.plot("Map of the rows"), self.plot("Which columns go together")
        self.colour = Choice("Colour by", width=16)
        self.colour.chosen.connect(self.refresh)
        self.group = button(
            "Make clusters a group column",
            self._add_groups,
            "The model is then tested on clusters that it has not seen",
        )
        self.lay_out(
            both := across(self.map, self.pairs), ["Colour by", self.colour, None, self.group]
        )
        both.setStretch(0, 3)
        both.setStretch(1, 2)

    def catch_up(self) -> None:
        project = self.document.project
        if project.target:
            super().catch_up()
        elif self.ask(questions.map_without_model(self.session.store, project)):
            self.draw(None, self.result)

    def question(self, study: Study) -> Question[questions.RowMap]:
        return questions.map_of_rows(study)

    def draw(self, study: Study | None, result: questions.RowMap) -> None:
        data, found = result
        offered = colourings(data, found, study.validation if study else None)
        self.colour.offer((colouring.field.name, place) for place, colouring in enumerate(offered))
        colouring = offered[self.colour.value]
        rows.embedding(self.map, data, found, colouring)
        rows.associations(self.pairs, data, found)
        alike = "the model finds them alike" if study else "their features are alike"
        said = f"Rows lie close where {alike}. Empty space has not been measured."
        self.say(said, "muted")
        self.group.setEnabled(bool(found.clusters.any()))

    def _add_groups(self) -> None:
        if self.result:
            data, found = self.result
            self.document.edit(
                "Add clusters",
                lambda project: add_groups(project, data.row_ids.tolist(), found.clusters.tolist()),
            )
