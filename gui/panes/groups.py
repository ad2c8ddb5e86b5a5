"""How much of the scatter lies between days, batches or subjects."""

from engine.explanation.groups import components
from engine.findings.finding import Finding
from engine.findings.groups import about_component
from engine.project.project import Project
from engine.study.study import Study
from gui.panes.base import Pane
from gui.plotting.figures.groups import between_groups
from gui.state.session import Session
from gui.widgets import Choice, down


class GroupsPane(Pane):
    title, topic = "Groups", "groups"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grouping, self.scatter = Choice("Group column"), self.plot("Scatter between groups")
        self.grouping.chosen.connect(self.refresh)
        self.lay_out(down(self.scatter), ["Between", self.grouping, None])

    @classmethod
    def suits(cls, project: Project) -> bool:
        return bool(project.columns_as("group"))

    def show_study(self, study: Study) -> None:
        parts = components(study.data, study.model)
        self.grouping.offer((part.field.name, place) for place, part in enumerate(parts))
        if not parts:
            self.show_need(
                "These groups are held out whole, but have no shifts to show. Shifts are learned "
                "by the Auto model, for a result that is a number."
            )
            return
        self.say(about_component(study.data, study.model, parts[self.grouping.value]))
        between_groups(self.scatter, study, self.grouping.value)

    def point_out(self, finding: Finding) -> None:
        if study := self.session.study:
            names = [field.name for field in study.data.groups]
            if finding.column in names:
                self.grouping.pick(names.index(finding.column))
        self.refresh()
