"""Which parts of the window the user has folded, and which fills it. Kept between starts."""

from dataclasses import dataclass, replace
from enum import StrEnum

from PySide6.QtCore import QSettings


class Area(StrEnum):
    """The values are the names that menus and tooltips use."""

    TABLE = "the table"
    PANE = "the pane"
    WHY = "Why"


FOLD_KEYS = {Area.TABLE: "F7", Area.PANE: "F8", Area.WHY: "F9"}
FILL_KEYS = {area: f"Shift+{key}" for area, key in FOLD_KEYS.items()}


@dataclass(frozen=True)
class Arrangement:
    folded: Area | None = None  # the table or the pane: one of them is always open
    wants_why: bool | None = None  # None until the user has opened or folded it
    filling: Area | None = None  # it overrides the others, which are kept for the way back

    def shows(self, area: Area) -> bool:
        if self.filling:
            return area == self.filling
        return self.wants_why is not False if area == Area.WHY else area != self.folded

    def with_folded(self, area: Area) -> "Arrangement":
        if area == Area.WHY:
            return replace(self, wants_why=False, filling=None)
        return replace(self, folded=area, filling=None)

    def with_open(self, area: Area) -> "Arrangement":
        if area == self.filling:
            return self
        if area == Area.WHY:
            return replace(self, wants_why=True, filling=None)
        return replace(self, folded=None if area == self.folded else self.folded, filling=None)

    def save(self) -> None:
        settings = QSettings()
        settings.setValue("window/folded", str(self.folded or ""))
        settings.setValue("window/filling", str(self.filling or ""))
        settings.setValue("window/why", {True: "open", False: "folded", None: ""}[self.wants_why])

    @classmethod
    def saved(cls) -> "Arrangement":
        settings, areas = QSettings(), {str(area): area for area in Area}
        return cls(
            folded=areas.get(str(settings.value("window/folded"))),
            wants_why={"open": True, "folded": False}.get(str(settings.value("window/why"))),
            filling=areas.get(str(settings.value("window/filling"))),
        )
