"""The common rules, put together by choosing and ticking. Each gives a rule's text."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.base import InputError
from engine.dataset import Field
from engine.domain.language import level_text, name_text
from gui.dialogs.planning.ticks import Ticks
from gui.dialogs.planning.values import line_edit
from gui.widgets import Choice, NumberField, Text, across, counter, down


class Builder(QWidget):
    title = ""
    example = ""

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__()
        self.fields = fields
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def text(self) -> str:
        raise NotImplementedError


def _number(field: NumberField) -> str:
    field.commit()
    if field.value is None:
        raise InputError("Fill in the number.")
    return f"{field.value:.12g}"


def _offered(fields: Sequence[Field]) -> list[tuple[str, object]]:
    return [(field.title, field) for field in fields]


class _OfParts(Builder):
    def parts(self, fields: Sequence[Field]) -> Ticks:
        self._parts, self.ticks = fields, Ticks("Factors")
        self.ticks.offer([field.title for field in fields])
        return self.ticks

    def ticked(self) -> list[str]:
        if len(self.ticks.ticked) < 2:
            raise InputError("Tick at least two factors.")
        return [name_text(self._parts[line].name) for line in self.ticks.ticked]


class PartsOfTotal(_OfParts):
    title, example = "Parts that add up to a total", "Water + Ethanol + THF = 100"

    def build(self) -> None:
        self.total = NumberField("Total")
        self.total.put(100)
        parts = self.parts([field for field in self.fields if not field.levels])
        self.setLayout(down("These parts", parts, across("add up to", self.total, None)))

    def text(self) -> str:
        return f"{' + '.join(self.ticked())} = {_number(self.total)}"


class SumLimit(_OfParts):
    title, example = "A limit on a sum", "Filler + Pigment at most 30"

    def build(self) -> None:
        self.side = Choice("Side", [("at most", "<="), ("at least", ">=")], 7)
        self.limit = NumberField("Limit")
        parts = self.parts([field for field in self.fields if not field.levels])
        self.setLayout(down("These", parts, across("add up to", self.side, self.limit, None)))

    def text(self) -> str:
        return f"{' + '.join(self.ticked())} {self.side.value} {_number(self.limit)}"


class AtMost(_OfParts):
    title, example = "At most so many of these", "Two of six additives at a time"

    def build(self) -> None:
        self.most = counter("How many", 1, 1, max(len(self.fields) - 1, 1))
        head = across("A run uses at most", self.most, "of these. The others are zero.", None)
        self.setLayout(down(head, self.parts(self.fields)))

    def text(self) -> str:
        if self.most.value() >= len(names := self.ticked()):
            raise InputError(f"Tick more than {self.most.value()} factors, or allow fewer.")
        return f"at most {self.most.value()} of {', '.join(names)}"


class _Clause:
    """“Temp is above 85”, or “Metal is Pd”."""

    def __init__(self, fields: Sequence[Field], number: int) -> None:
        self.factor = Choice(f"Factor {number}", [("Choose a factor", None), *_offered(fields)], 16)
        self.relation = Choice(f"Relation {number}", width=9)
        self.value, self.level = NumberField(f"Value {number}"), Choice(f"Level {number}", width=12)
        self.layout = across(self.factor, self.relation, self.value, self.level, None)
        self.factor.currentIndexChanged.connect(lambda: self.follow())

    def follow(self) -> None:
        levels = self.factor.value.levels if self.factor.value else ()
        numeric = [
            ("is above", ">"),
            ("is below", "<"),
            ("is at least", ">="),
            ("is at most", "<="),
        ]
        self.relation.offer([("is", "="), ("is not", "!=")] if levels else [*numeric, ("is", "=")])
        self.level.offer((level, level) for level in levels)
        self.level.setVisible(bool(levels))
        self.value.setVisible(not levels)

    def text(self) -> str:
        if (field := self.factor.value) is None:
            return ""
        value = level_text(self.level.value) if field.levels else _number(self.value)
        return f"{name_text(field.name)} {self.relation.value} {value}"


class Forbidden(Builder):
    title, example = "A forbidden combination", "Never hot and long together"

    def build(self) -> None:
        self.clauses = [_Clause(self.fields, number) for number in (1, 2, 3)]
        first, second, third = (clause.layout for clause in self.clauses)
        self.setLayout(
            down("Never a run in which", first, "and", second, "and, if you like", third, None)
        )
        for clause in self.clauses:
            clause.follow()

    def text(self) -> str:
        if not (texts := [text for clause in self.clauses if (text := clause.text())]):
            raise InputError("Choose a factor.")
        return f"never {' and '.join(texts)}"


class AppliesTo(Builder):
    title, example = "A factor for some levels only", "No loading without an additive"

    def build(self) -> None:
        self.factor = Choice(
            "Factor", _offered(sorted(self.fields, key=lambda f: bool(f.levels))), 16
        )
        self.key = Choice(
            "Depends on", _offered(sorted(self.fields, key=lambda f: not f.levels)), 16
        )
        self.ticks = Ticks("Levels")
        head = across(self.factor, "is used only when", self.key, "is", None)
        self.setLayout(down(head, self.ticks, Text("In other runs it is zero, or blank.", "muted")))
        self.key.currentIndexChanged.connect(lambda: self._follow())
        self._follow()

    def _follow(self) -> None:
        levels = self.key.value.levels
        self.ticks.offer(levels or ["not zero"], () if levels else ["not zero"])

    def text(self) -> str:
        factor, key = self.factor.value, self.key.value
        if factor == key or not self.ticks.ticked:
            raise InputError("Choose two different factors, and tick where the first applies.")
        levels = ", ".join(level_text(key.levels[line]) for line in self.ticks.ticked if key.levels)
        test = (
            "!= 0" if not levels else f"in ({levels})" if self.ticks.ticked[1:] else f"= {levels}"
        )
        return f"{name_text(factor.name)} only if {name_text(key.name)} {test}"


class Typed(Builder):
    title, example = "Any other rule, as a formula", "2 * Base >= Acid"

    def build(self) -> None:
        self.formula = line_edit("Rule", "such as 2 * Base >= Acid")
        names = Text(f"Factors: {', '.join(field.name for field in self.fields[:30])}.", "muted")
        signs = Text(
            "Compare with <, <=, =, !=, >= or >, and join with and, or, not. For example: "
            "Temp <= 85 or Time <= 3; Water / Cement >= 0.4; Metal in (Pd, Ni).",
            "muted",
        )
        self.setLayout(down(self.formula, names, signs, None))

    def text(self) -> str:
        return self.formula.text()


BUILDERS: tuple[type[Builder], ...] = (PartsOfTotal, SumLimit, Forbidden, AtMost, AppliesTo, Typed)
