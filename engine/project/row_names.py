"""What a row is called: its number, and the user's own label for it."""

from engine.base.phrases import shorten
from engine.project.project import Project
from engine.table.table import Column

RUN = "Run"


def counter_names(name: str) -> tuple[str, str]:
    """For a column in which the program numbers runs or days: the second if the first is taken."""
    return name, f"{name} no."


class RowNames:
    """The first of the user's label columns names a row, or else the program's run number."""

    def __init__(self, project: Project) -> None:
        # A formula could give a sealed result away.
        labels = [column for column in project.columns_as("label") if not column.formula]
        added = [column for column in labels if _is_added_counter(project, column)]
        own = [column for column in labels if column not in added]
        self.columns = [*own[:1], *added[:1]]

    def name(self, place: int) -> str:
        """As “T61”. A bare number would read as a row's, so it comes as “Vial 7”."""
        for column in self.columns:
            if text := shorten(column.text(place)):
                return f"{shorten(column.name)} {text}" if column.kind == "number" else text
        return ""

    def text(self, place: int) -> str:
        """As “61 (T61)”, or the number alone where the row has no name."""
        name = self.name(place)
        return f"{place + 1} ({name})" if name else f"{place + 1}"


def _is_added_counter(project: Project, column: Column) -> bool:
    is_read = project.as_read is not None and column.id in project.as_read.index_of_id
    return column.kind == "number" and not is_read and column.origin.name in counter_names(RUN)
