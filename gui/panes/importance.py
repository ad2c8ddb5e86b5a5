"""Which columns matter."""

from engine.explanation.importance import NOT_CAUSE
from engine.study.ranking import ImportanceRanking, ranking
from engine.study.store import Question
from engine.study.study import Study
from engine.wording import tabulation
from gui.panes.base import WorkingPane
from gui.plotting.figures.rankings import importance
from gui.state.session import Session
from gui.widgets import Beside, Choice, Sheet, Text, down, tip


class ImportancePane(WorkingPane):
    title, topic = "Which columns matter", "columns"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.bars, self.sheet, self.held = (
            self.plot("Which columns matter"),
            Sheet("Importance"),
            Choice("Column held fixed", width=18),
        )
        self.sheet.horizontalHeader().setToolTip(
            tip(
                "The length scale is how far a column must move, in standard deviations, to "
                "change the prediction. Short means sensitive."
            )
        )
        self.held.chosen.connect(self.refresh)
        both = Beside(self.bars, self.sheet)
        self.lay_out(
            down(both, Text(NOT_CAUSE, "muted"), grow=[both]),
            ["Does each effect survive holding fixed", self.held, None],
        )

    def question(self, study: Study) -> Question[ImportanceRanking]:
        fields, inputs = study.data.fields, study.data.samples.inputs
        columns = inputs.singles.tolist() if len(inputs) > 1 and not inputs.is_wide else []
        self.held.offer([("nothing", None), *((fields[column].name, column) for column in columns)])
        return ranking(study, self.held.value)

    def draw(self, study: Study, result: ImportanceRanking) -> None:
        data, table = study.data, tabulation.importance_table(study.data, result.ranked)
        self.say(result.statement)
        self.sheet.fill(table, stretch=0)
        importance(self.bars, data, result)
