"""How two projects differ outside their tables. A new field is covered without being named."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from itertools import zip_longest
from typing import Any

from engine.base.phrases import count_of, figure
from engine.domain.values import Dismissal, StrandedRule
from engine.planning.recipe.values import Confirmation, Expectation, Setpoint
from engine.project.frozen import Frozen
from engine.project.journal import Mark, MarkChange, SettingChange, text_of
from engine.project.project import Project, Source
from engine.project.related import RelatedCampaign
from engine.project.response import OWN_AXIS, Response
from engine.table.curves import curve_of
from engine.table.formula import Formula
from engine.table.table import Table
from engine.validation.claim import Look

VIEW = ("shown", "order")
# What is worked out, or remembered of other files. Some of it quotes cells that may be sealed.
BOOKKEEPING = ("as_read", "exchange", "giveaways", "journal", "last_row_id", "last_column_id")
RECORDED_APART = ("table", "excluded", "sealed", "filled", "kept_cells")
# As paths, since a field further down may share a name with one of these: a goal has an order.
LEFT_OUT = {(name,) for name in (*VIEW, *BOOKKEEPING, *RECORDED_APART)} | {("responses", "trusted")}
COLUMN_IDS = ("column", "columns", "baseline", "rises", "falls")  # the fields that hold them
# Where a field's name would mean nothing to the user. An empty one adds nothing to its parts'.
WORDS = {
    "responses": "",
    "domain": "",
    "options": "model",
    "factors": "factor",
    "rules": "rule",
    "dismissed": "removed rule",
    "stranded": "rule that cannot be applied",
    "listed": "values",
    "lost_levels": "levels no longer in the table",
    "block_size": "runs per block",
    "kind": "",
    "wanted": "class",
    "timed": "on the curve",
    "order": "order of grades",
    "low_grade": "lowest grade in spec",
    "high_grade": "highest grade in spec",
    "chance": "chance in spec",
    "column": "",
    "merged": "file taken in",
    "related": "related campaign",
    "looks": "final test",
    "spans": "range",
    "setpoints": "setpoint",
    "confirmations": "confirmation",
    "sign_off": "report",
    "is_set_up": "set-up confirmed",
    "is_hard": "hard to change",
    "is_log": "log scale",
    "low": "lower limit",
    "high": "upper limit",
    "rises": "only rises with",
    "falls": "only falls with",
    "sigma": "σ",
    "lam": "λ",
    "sigma_factor": "σ slider",
    "lam_factor": "λ slider",
}
Path = tuple[str, ...]
Phrased = (
    Formula
    | Source
    | Look
    | StrandedRule
    | Dismissal
    | Setpoint
    | Confirmation
    | RelatedCampaign
    | Frozen
)


def decision_changes(old: Project, new: Project) -> Iterator[MarkChange | SettingChange]:
    yield from _marks("excluded", old.excluded, new.excluded)
    yield from _marks("sealed", old.sealed, new.sealed)
    was, now = ({r.column: r.trusted for r in project.responses} for project in (old, new))
    for column in was | now:
        none = frozenset[int]()
        yield from _marks("trusted", was.get(column, none), now.get(column, none), column)
    yield from _Comparison(old.table, new.table).of_fields((), old, new, None)


def source_text(source: Source) -> str:
    """Without its notes, which quote cells."""
    return f"{source.name} (SHA-256 {source.sha256[:12]}…)" if source.sha256 else source.name


def _marks(
    mark: Mark, old: frozenset[int], new: frozenset[int], column: int | None = None
) -> Iterator[MarkChange]:
    for rows, is_set in ((old - new, False), (new - old, True)):
        if rows:
            yield MarkChange(mark, tuple(sorted(rows)), is_set, column)


class _Comparison:
    """Walks two values side by side. `column` is the one that the present part is about."""

    def __init__(self, old: Table, new: Table) -> None:
        self._tables = (new, old)

    def of_fields(
        self, path: Path, old: Any, new: Any, column: int | None
    ) -> Iterator[SettingChange]:
        for field in fields(new):
            if (*path, field.name) not in LEFT_OUT:
                was, now = getattr(old, field.name), getattr(new, field.name)
                yield from self._of_values((*path, field.name), was, now, column)

    def _of_values(
        self, path: Path, old: Any, new: Any, column: int | None
    ) -> Iterator[SettingChange]:
        if old is new or old == new:
            return
        if is_dataclass(old) and type(old) is type(new) and not isinstance(old, Phrased):
            yield from self.of_fields(path, old, new, column)
        elif isinstance(old, tuple) and isinstance(new, tuple) and is_dataclass((old + new)[0]):
            yield from self._of_items(path, old, new, column)
        else:
            yield from self._setting(path, old, new, column)

    def _of_items(
        self, path: Path, old: tuple[Any, ...], new: tuple[Any, ...], column: int | None
    ) -> Iterator[SettingChange]:
        """Those that are each about one column are paired by it. The others come and go whole."""
        if all(map(_is_one_per_column, (old, new))):
            was, now = ({item.column: item for item in items} for items in (old, new))
            for own in was | now:
                before, after = was.get(own), now.get(own)
                if isinstance(before or after, Response):  # a result without one has the defaults
                    before, after = before or Response(own), after or Response(own)
                yield from self._of_values(path, before, after, own)
            return
        gone = [item for item in old if item not in new]
        added = [item for item in new if item not in old]
        for before, after in zip_longest(gone, added):
            yield from self._setting(path, before, after, column)

    def _setting(
        self, path: Path, old: Any, new: Any, column: int | None
    ) -> Iterator[SettingChange]:
        was, now = self._text(old, path[-1], column), self._text(new, path[-1], column)
        if was != now:
            name = ": ".join(filter(None, map(_word, path)))
            yield SettingChange(name, was, now, () if column is None else (column,))

    def _text(self, value: Any, name: str, column: int | None = None) -> str:
        if value is None:
            return ""
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int) and name in COLUMN_IDS:
            return self._name(value)
        if isinstance(value, float):
            return text_of(value)
        if isinstance(value, Mapping):
            return "; ".join(self._text(item, name) for item in value.items())
        if isinstance(value, tuple | frozenset):
            separator = "; " if any(map(is_dataclass, value)) else ", "
            return separator.join(self._text(item, name) for item in value)
        if isinstance(value, Phrased):
            return self._phrase(value)
        return self._record_text(value, column) if is_dataclass(value) else str(value)

    def _phrase(self, value: Phrased) -> str:
        match value:
            case Formula():
                return value.text({own: self._name(own) for own in value.columns})
            case Source():
                return source_text(value)
            case RelatedCampaign():
                source = Source(value.name, sha256=value.sha256)
                return f"{source_text(source)}: {count_of(len(value), 'row')}"
            case Frozen():
                return f"since {value.when}"
            case Look():
                return value.statement
            case StrandedRule():
                return f"{value.text}. {value.why}"
            case Dismissal():
                return f"{self._text(value.columns, 'columns')} ({value.pattern})"
            case Setpoint():
                return value.level if value.value is None else f"{value.value:.10g}"
            case Confirmation():
                runs = count_of(len(value.row_ids), "run")
                setting = ", ".join(
                    f"{self._name(one.column)} = {self._phrase(one) or 'none'}"
                    for one in value.setpoints
                )
                expected = ", ".join(map(self._expected, value.expected))
                return f"{runs} planned on {value.when}, at {setting}. Expected: {expected}."

    def _expected(self, one: Expectation) -> str:
        name = self._name(one.column)
        if one.point:
            curves = (curve_of(table, one.column) for table in self._tables)
            name = next((curve.label for curve in curves if curve), name)
            name += f" at {self._phrase(one.point)}"
        if one.value is None or one.low is None or one.high is None:
            return f"{name} = {one.level}"
        return f"{name} = {figure(one.value, 4)} ({figure(one.low, 4)} to {figure(one.high, 4)})"

    def _record_text(self, value: Any, column: int | None) -> str:
        parts = []
        for field in fields(value):
            part = getattr(value, field.name)
            is_default = field.default is not MISSING and part == field.default
            if is_default or (field.name == "column" and part == column):
                continue
            if part is True:
                parts.append(_word(field.name))
            elif text := self._text(part, field.name):
                parts.append(f"{_word(field.name)} {text}".strip())
        return ", ".join(parts)

    def _name(self, column_id: int) -> str:
        if column_id == OWN_AXIS:
            return "its own axis"
        tables = (table for table in self._tables if column_id in table.index_of_id)
        return next((table.column(column_id).name for table in tables), "a deleted column")


def _is_one_per_column(items: tuple[Any, ...]) -> bool:
    ids = [getattr(item, "column", "") for item in items if not isinstance(item, Look)]
    return len({own for own in ids if isinstance(own, int | None)}) == len(items)


def _word(name: str) -> str:
    return WORDS.get(name, name.replace("_", " "))
