"""Format 1, and its upgrade. It had one target, and knew columns by name and classes by place."""

from typing import Literal

import msgspec

from engine.storage.schema import format_2 as new
from engine.storage.schema.format_2 import Record
from engine.table.formula import Formula


class Column(Record, frozen=True):
    name: str
    kind: Literal["number", "category", "text", "date"]
    unit: str
    role: Literal["feature", "target", "label", "noise", "group", "time", "baseline", "ignored"]
    reason: str
    other: str
    formula: str
    labels: tuple[str, ...] | None
    odd: tuple[str, ...] | None


class ReadChoices(Record, frozen=True):
    sheet: str | None = None
    header_row: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None


class Source(Record, frozen=True):
    name: str = "Untitled"
    path: str = ""
    sha256: str = ""
    choices: ReadChoices = ReadChoices()
    notes: tuple[str, ...] = ()


class Options(Record, frozen=True):
    model: str = "auto"
    kernel: str = "gaussian"
    kernel_shape: float | None = None
    standardize: bool = True
    inner_folds: int = 0
    sigma: float | None = None
    lam: float | None = None
    sigma_factor: float = 1.0
    lam_factor: float = 1.0
    scale: str = "auto"
    lower: float | None = None
    upper: float | None = None
    linear_baseline: bool = False
    folds: int = 10
    seed: int = 0


class Look(Record, frozen=True):
    when: str
    model: str
    statement: str
    details: tuple[str, ...] = ()


class Span(Record, frozen=True):
    column: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    levels: tuple[str, ...] = ()


class Search(Record, frozen=True):
    goal: Literal["max", "min", "value", "learn"] = "max"
    value: float = 0.0
    count: int = 5
    spans: tuple[Span, ...] = ()


class Decisions(Record, frozen=True):
    source: Source = Source()
    options: Options = Options()
    noise: float | None = None
    excluded: frozenset[int] = frozenset()
    sealed: frozenset[int] = frozenset()
    order: tuple[int, ...] = ()
    claim: new.Claim = new.Claim()
    looks: tuple[Look, ...] = ()
    search: Search = Search()
    threshold: float | None = None
    costs: tuple[new.Cost, ...] = ()


class File(Record, frozen=True):
    format: Literal[1]
    written_by: str
    row_ids: tuple[int, ...]
    columns: tuple[Column, ...]
    decisions: Decisions
    tunings: msgspec.Raw  # a cache: whatever it holds, the project opens


def upgrade(old: File) -> new.File:
    """A column's place becomes its id. The numbers, read row after row, need no change."""
    ids, decided = {column.name: place for place, column in enumerate(old.columns)}, old.decisions
    target, baseline = (
        next((ids[column.name] for column in old.columns if column.role == role), None)
        for role in ("target", "baseline")
    )
    response = new.Response(
        column=target,
        options=msgspec.convert(decided.options, new.Options, from_attributes=True),
        noise=decided.noise,
        baseline=baseline,
        goal=_goal(old, target),
        claim=decided.claim,
        threshold=decided.threshold,
        costs=decided.costs,
    )
    factors = tuple(
        new.Factor(ids[span.column], span.low, span.high, span.step, span.levels)
        for span in decided.search.spans
        if span.column in ids
    )
    tested = len(ids) if target is None else target  # looks outlive the column that they were at
    decisions = new.Decisions(
        source=msgspec.convert(decided.source, new.Source, from_attributes=True),
        responses=(response,),
        shown=target,
        excluded=decided.excluded,
        sealed=decided.sealed,
        order=decided.order,
        looks=tuple(new.Look(tested, **msgspec.structs.asdict(look)) for look in decided.looks),
        domain=new.Domain(factors=factors),
        batch_size=decided.search.count,
    )
    texts: list[tuple[str, ...]] = []
    table = new.Table(_columns(old, ids, target, texts), old.row_ids)
    return new.File(2, old.written_by, table, None, tuple(texts), decisions)


def _columns(
    old: File, ids: dict[str, int], target: int | None, texts: list[tuple[str, ...]]
) -> tuple[new.Column, ...]:
    def kept(cells: tuple[str, ...]) -> int:
        texts.append(cells)
        return len(texts) - 1

    columns, numeric = [], dict[str, int]()
    for place, column in enumerate(old.columns):
        role, reason, other = str(column.role), column.reason, ids.get(column.other)
        if role == "target" or reason == "outcome":
            role = "result"
        elif role == "baseline":
            role, reason = "feature", "plain"
        elif role == "noise":
            other = target
        formula = Formula.parse(column.formula, numeric) if column.formula else None
        start = len(numeric) * len(old.row_ids)
        if is_numeric := column.kind in ("number", "date"):
            numeric[column.name] = place
        columns.append(
            new.Column(
                id=place,
                name=column.name,
                kind=column.kind,
                values=start if is_numeric else kept(column.labels or ()),
                unit=column.unit,
                role=role,
                reason=reason,
                other=other,
                odd=None if column.odd is None else kept(column.odd),
                formula=msgspec.convert(formula, new.Formula | None, from_attributes=True),
                form="plain",  # as it was modelled then
            )
        )
    return tuple(columns)


def _goal(old: File, target: int | None) -> new.Goal:
    search, labels = old.decisions.search, None if target is None else old.columns[target].labels
    if labels is None:
        kind = "" if search.goal == "max" else search.goal  # what was there unless changed
        return new.Goal(kind=kind, value=search.value)
    unused = old.decisions.excluded | old.decisions.sealed
    used = (label for row, label in zip(old.row_ids, labels, strict=True) if row not in unused)
    classes = sorted(set(used) - {""}) or [""]
    wanted = classes[int(min(max(search.value, 0), len(classes) - 1))]
    return new.Goal(kind="" if search.goal == "max" else search.goal, wanted=wanted)
