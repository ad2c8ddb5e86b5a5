"""What is wanted of one result: a direction or a value, and spec limits."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from engine.base import InputError
from engine.base.phrases import figure, listing, shorten
from engine.dataset import Field
from engine.planning.grades import check_order, usual_order
from engine.table.conversion import Conversion

GoalKind = Literal["", "max", "min", "value", "learn"]
FORMS = "“max Yield”, “min Cost”, “Size = 120”, “Impurity <= 0.5” or “5 <= pH <= 7”"
MOST_WEIGHT = 100.0
_SUCCESS = re.compile(r"pass(?:ed)?|ok|good|success(?:ful)?|accept(?:ed)?|in spec", re.I)


@dataclass(frozen=True)
class Goal:
    """With no kind, the result only has to stay within its limits, if it has any."""

    kind: GoalKind = ""
    value: float = 0.0  # to hit
    wanted: str = ""  # the class to find or avoid; see `wanted_among`
    low: float | None = None  # the spec limits
    high: float | None = None
    weight: float = 1.0  # against the other results' goals
    order: tuple[str, ...] = ()  # of grades, lowest first, if the user has stated it
    low_grade: str = ""  # the spec limits of grades
    high_grade: str = ""
    timed: "tuple[Goal, ...]" = ()  # of a curve: what is wanted at given places, in their order
    at: float | None = None  # the place of one of those
    axis_unit: str = ""  # that their places are in

    def __post_init__(self) -> None:
        if self.kind not in get_args(GoalKind):
            raise InputError(f"A goal is max, min, value or learn, or reads like {FORMS}.")
        if not all(math.isfinite(number) for number in (self.value, *self.limits)):
            raise InputError("A goal's value and limits must be finite numbers.")
        if self.wanted and self.has_grade_limits:
            raise InputError("Name one grade to find or avoid, or give limits, but not both.")
        if not 1 / MOST_WEIGHT <= self.weight <= MOST_WEIGHT:
            raise InputError(f"A weight lies between {1 / MOST_WEIGHT:g} and {MOST_WEIGHT:g}.")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise InputError(
                f"The lower limit, {figure(self.low, 6)}, must lie below the upper one, "
                f"{figure(self.high, 6)}."
            )

    @property
    def limits(self) -> tuple[float, ...]:
        return tuple(limit for limit in (self.low, self.high) if limit is not None)

    @property
    def ends(self) -> tuple[float, float]:
        """Both limits, infinite where there is none."""
        low, high = self.low, self.high
        return -math.inf if low is None else low, math.inf if high is None else high

    @property
    def has_grade_limits(self) -> bool:
        return bool(self.low_grade or self.high_grade)

    @property
    def is_set(self) -> bool:
        return bool(self.kind or self.limits or self.has_grade_limits or self.timed)

    def part_at(self, at: float | None) -> "Goal":
        """What is wanted at one place on a curve. With none, it is this goal."""
        if at is None:
            return self
        return next((part for part in self.timed if part.at == at), Goal(at=at))

    def with_part(self, part: "Goal") -> "Goal":
        """In place of what `part_at` gave."""
        if part.at is None:
            return part
        parts = [*(other for other in self.timed if other.at != part.at), part]
        return replace(self, timed=tuple(sorted(parts, key=lambda one: one.at or 0.0)))

    def grades(self, classes: Sequence[str]) -> tuple[str, ...]:
        """Lowest first, as stated or as is usual. Empty if the classes have no order."""
        return (self.order or usual_order(classes)) if classes else ()

    def is_graded(self, classes: Sequence[str]) -> bool:
        """Whether it goes by the order of grades. Of two, the higher is simply found or avoided."""
        if self.has_grade_limits:
            return bool(classes)
        return self.kind in ("max", "min") and not self.wanted and len(self.grades(classes)) > 2

    def ranks(self, target: Field) -> list[int]:
        """Per class: its place in the order."""
        grades = self.grades(target.levels)
        check_order(grades, target.name, target.levels)
        return [grades.index(level) for level in target.levels]

    def rank_limits(self, target: Field) -> tuple[int, int]:
        """The places of the lowest and the highest grade that are in spec."""
        grades = self.grades(target.levels)
        check_order(grades, target.name, target.levels)
        ends = (self.low_grade or grades[0], self.high_grade or grades[-1])
        for grade in ends:
            if grade not in grades:
                raise InputError(f"No row of {target.name} is “{grade}” now. Choose another limit.")
        low, high = map(grades.index, ends)
        if low > high:
            raise InputError(f"The lower limit of {target.name} lies above its upper one.")
        return low, high

    def converted(self, conversion: Conversion) -> "Goal":
        low, high = map(conversion.if_given, (self.low, self.high))
        timed = tuple(part.converted(conversion) for part in self.timed)
        return replace(self, value=conversion.value(self.value), low=low, high=high, timed=timed)

    def code(self, target: Field) -> int:
        """Of the wanted class."""
        if self.wanted and self.wanted not in target.levels:
            raise InputError(f"No row of {target.name} is “{self.wanted}” now. Choose a class.")
        return target.levels.index(self.wanted_among(target.levels)) if target.levels else 0

    def wanted_among(self, classes: Sequence[str]) -> str:
        """The class named. Failing that: the top grade, “Pass” to find or “Fail” to avoid."""
        grades = [grade for grade in self.grades(classes) if grade in classes]
        has_success = any(_SUCCESS.fullmatch(label) for label in classes)
        if grades and not self.wanted and (self.kind != "min" or not has_success):
            return grades[-1]
        fitting = (c for c in classes if bool(_SUCCESS.fullmatch(c)) == (self.kind != "min"))
        return self.wanted or next(fitting, classes[0] if classes else "")

    def aim_text(self, target: Field) -> str:
        """As “maximise Yield”; empty if there are only limits."""
        name = shorten(target.name, 30)
        if not self.kind:
            return ""
        if self.kind == "learn":
            return f"learn the most about {name}"
        if target.levels and not self.is_graded(target.levels):
            label = shorten(target.levels[self.code(target)], 30)
            return f"{'avoid' if self.kind == 'min' else 'get'} {name} “{label}”"
        if self.kind == "value":
            return f"bring {name} to {target.amount(self.value)}"
        if grades := self.grades(target.levels):
            sought = grades[-1 if self.kind == "max" else 0]
            return f"{self.kind}imise {name} towards “{shorten(sought, 30)}”"
        return f"{self.kind}imise {name}"

    def limits_text(self, target: Field) -> str:
        """As “Impurity at most 0.5 %”; empty if there are no limits."""
        if self.has_grade_limits:
            ends = {"at least": self.low_grade, "at most": self.high_grade}
            said = [f"{side} “{shorten(grade, 30)}”" for side, grade in ends.items() if grade]
            return f"{shorten(target.name, 30)} {' and '.join(said)}"
        if not self.limits:
            return ""
        name, last = shorten(target.name, 30), target.amount(self.limits[-1])
        if len(self.limits) == 2:
            return f"{name} from {target.show(self.limits[0])} to {last}"
        return f"{name} at {'least' if self.high is None else 'most'} {last}"


def goals_text(goals: Sequence[tuple[Field, Goal]]) -> str:
    """As “Maximise Yield, with Impurity at most 0.5 %”."""
    aimed = [(goal.aim_text(target), goal.weight) for target, goal in goals if goal.kind]
    if len({weight for _, weight in aimed}) > 1:
        aims = listing([f"{text} (weight {weight:g})" for text, weight in aimed], len(goals))
    else:
        aims = listing([text for text, _ in aimed], len(goals))
    limits = listing(
        [text for target, goal in goals if (text := goal.limits_text(target))], len(goals)
    )
    text = f"{aims}, with {limits}" if aims and limits else aims or f"keep {limits}"
    return text[0].upper() + text[1:]


_DIRECTION = re.compile(r"(max|min|learn)(?:imi[sz]e|imum)?(?:\s+(.+))?", re.I | re.S)
_RELATION = re.compile(r"\s*(<=?|>=?|!=|==?|[≤≥≠])\s*")
_SIGNS = {"≤": "<", "≥": ">", "≠": "!"}
_SIDES = {"<": "high", ">": "low"}
Find = Callable[[str], Field | None]


def read_goals(
    texts: Sequence[str],
    first: Field,
    find: Find,
    value: str | None,
    orders: Mapping[int, tuple[str, ...]] | None = None,
) -> dict[int, Goal]:
    """Goals by `Field.id`. Several texts may speak of one result; one that names none is `first`'s.

    `value` is the number to hit, or the class, for a text that does not give its own. `orders` are
    those stated for grades.
    """
    goals: dict[int, Goal] = {}
    for text in map(str.strip, texts):
        target, changes = _read_goal(text, first, find, value)
        whole = goals.get(target.id, Goal(order=(orders or {}).get(target.id, ())))
        before = whole.part_at(target.at)
        for side in changes.keys() & {"low_grade", "high_grade"}:
            changes[side] = _grade_limit(target, before, *changes[side])
        if before.kind and changes.get("kind", before.kind) != before.kind:
            raise InputError(f"{target.name} has two goals. Give it one, and any limits.")
        goals[target.id] = whole.with_part(replace(before, **changes))
    return goals


def _read_goal(
    text: str, first: Field, find: Find, value: str | None
) -> tuple[Field, dict[str, Any]]:
    if text == "value":
        if value is None:
            raise InputError("Give the value to hit with --value.")
        return first, _relation(first, "=", value)
    direction = _DIRECTION.fullmatch(text)
    if direction and (target := find(direction[2]) if direction[2] else first):
        named = _relation(target, "=", value) if target.levels and value is not None else {}
        return target, named | {"kind": direction[1].lower()}
    signs = list(_RELATION.finditer(text))  # a name may hold one itself, so try each
    for index, sign in enumerate(signs):
        left, right = text[: sign.start()], text[sign.end() :]
        if target := find(left):
            return target, _relation(target, sign[1], right)
        turned = sign[1].translate(str.maketrans("<>≤≥", "><≥≤"))
        if target := find(right):
            return target, _relation(target, turned, left)
        for second in signs[index + 1 :]:
            if target := find(text[sign.end() : second.start()]):
                upper = _relation(target, second[1], text[second.end() :])
                return target, _relation(target, turned, left) | upper
    raise InputError(f"“{shorten(text)}” names no result. A goal reads like {FORMS}.")


def _relation(target: Field, sign: str, text: str) -> dict[str, Any]:
    """The fields of a `Goal` that “target sign text” sets. A grade's limit is (label, step)."""
    step = {">": 1, "<": -1}.get(sign, 0)  # from a grade to the first that is in spec
    sign = _SIGNS.get(sign, sign[0])
    if target.levels:
        label = text.strip("\"'“”")
        if sign in "<>":
            return {f"{_SIDES[sign]}_grade": (label, step)}
        wanted = target.levels[int(target.read(label))]
        return {"kind": "max" if sign == "=" else "min", "wanted": wanted}
    if sign == "!":
        raise InputError(f"{target.name} holds numbers, so it takes =, <= or >=.")
    number = target.read(text.removesuffix(target.unit).strip().replace("−", "-"))
    return {"kind": "value", "value": number} if sign == "=" else {_SIDES[sign]: number}


def _grade_limit(target: Field, goal: Goal, label: str, step: int) -> str:
    if not (grades := goal.grades(target.levels)):
        raise InputError(
            f"{target.name} holds classes in no known order, so it takes = or !=, and no limit. "
            "If they are grades, give their order with --order."
        )
    place = int(replace(target, levels=grades).read(label)) + step
    if not 0 <= place < len(grades):
        raise InputError(f"No grade of {target.name} lies beyond “{label}”.")
    return grades[place]
