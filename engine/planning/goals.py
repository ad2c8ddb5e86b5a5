"""What is wanted of one result: a direction or a value, and spec limits."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from engine.base import InputError
from engine.base.phrases import figure, listing, shorten
from engine.dataset import Field
from engine.table.conversion import Conversion

GoalKind = Literal["", "max", "min", "value", "learn"]
FORMS = "“max Yield”, “min Cost”, “Size = 120”, “Impurity <= 0.5” or “5 <= pH <= 7”"
_SUCCESS = re.compile(r"pass(?:ed)?|ok|good|success(?:ful)?|accept(?:ed)?|in spec", re.I)


@dataclass(frozen=True)
class Goal:
    """With no kind, the result only has to stay within its limits, if it has any."""

    kind: GoalKind = ""
    value: float = 0.0  # to hit
    wanted: str = ""  # the class to find or avoid; see `wanted_among`
    low: float | None = None  # the spec limits
    high: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(GoalKind):
            raise InputError(f"A goal is max, min, value or learn, or reads like {FORMS}.")
        if not all(math.isfinite(number) for number in (self.value, *self.limits)):
            raise InputError("A goal's value and limits must be finite numbers.")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise InputError(
                f"The lower limit, {figure(self.low, 6)}, must lie below the upper one, "
                f"{figure(self.high, 6)}."
            )

    @property
    def limits(self) -> tuple[float, ...]:
        return tuple(limit for limit in (self.low, self.high) if limit is not None)

    @property
    def is_set(self) -> bool:
        return bool(self.kind or self.limits)

    def converted(self, conversion: Conversion) -> "Goal":
        low, high = map(conversion.if_given, (self.low, self.high))
        return replace(self, value=conversion.value(self.value), low=low, high=high)

    def code(self, target: Field) -> int:
        """Of the wanted class."""
        if self.wanted and self.wanted not in target.levels:
            raise InputError(f"No row of {target.name} is “{self.wanted}” now. Choose a class.")
        return target.levels.index(self.wanted_among(target.levels)) if target.levels else 0

    def wanted_among(self, classes: Sequence[str]) -> str:
        """With none named, “Pass” is found and “Fail” avoided; of other classes, the first."""
        fitting = (c for c in classes if bool(_SUCCESS.fullmatch(c)) == (self.kind != "min"))
        return self.wanted or next(fitting, classes[0] if classes else "")

    def aim_text(self, target: Field) -> str:
        """As “maximise Yield”; empty if there are only limits."""
        name = shorten(target.name, 30)
        if self.kind in ("", "learn"):
            return self.kind and f"learn the most about {name}"
        if target.levels:
            label = shorten(target.levels[self.code(target)], 30)
            return f"{'avoid' if self.kind == 'min' else 'get'} {name} “{label}”"
        if self.kind == "value":
            return f"bring {name} to {target.amount(self.value)}"
        return f"{self.kind}imise {name}"

    def limits_text(self, target: Field) -> str:
        """As “Impurity at most 0.5 %”; empty if there are no limits."""
        if not self.limits:
            return ""
        name, last = shorten(target.name, 30), target.amount(self.limits[-1])
        if len(self.limits) == 2:
            return f"{name} from {target.show(self.limits[0])} to {last}"
        return f"{name} at {'least' if self.high is None else 'most'} {last}"


def goals_text(goals: Sequence[tuple[Field, Goal]]) -> str:
    """As “Maximise Yield, with Impurity at most 0.5 %”."""
    aims = listing([text for target, goal in goals if (text := goal.aim_text(target))], 8)
    limits = listing([text for target, goal in goals if (text := goal.limits_text(target))], 8)
    text = f"{aims}, with {limits}" if aims and limits else aims or f"keep {limits}"
    return text[0].upper() + text[1:]


_DIRECTION = re.compile(r"(max|min|learn)(?:imi[sz]e|imum)?(?:\s+(.+))?", re.I | re.S)
_RELATION = re.compile(r"\s*(<=?|>=?|!=|==?|[≤≥≠])\s*")
_SIGNS = {"≤": "<", "≥": ">", "≠": "!"}
Find = Callable[[str], Field | None]


def read_goals(
    texts: Sequence[str], first: Field, find: Find, value: str | None
) -> dict[int, Goal]:
    """Goals by `Field.id`. Several texts may speak of one result; one that names none is `first`'s.

    `value` is the number to hit, or the class, for a text that does not give its own.
    """
    goals: dict[int, Goal] = {}
    for text in map(str.strip, texts):
        target, changes = _read_goal(text, first, find, value)
        before = goals.get(target.id, Goal())
        if before.kind and changes.get("kind", before.kind) != before.kind:
            raise InputError(f"{target.name} has two goals. Give it one, and any limits.")
        goals[target.id] = replace(before, **changes)  # type: ignore[arg-type]
    return goals


def _read_goal(
    text: str, first: Field, find: Find, value: str | None
) -> tuple[Field, dict[str, object]]:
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


def _relation(target: Field, sign: str, text: str) -> dict[str, object]:
    sign = _SIGNS.get(sign, sign[0])
    if target.levels:
        if sign in "<>":
            raise InputError(f"{target.name} holds classes, so it takes = or !=, and no limit.")
        wanted = target.levels[int(target.read(text.strip("\"'“”")))]
        return {"kind": "max" if sign == "=" else "min", "wanted": wanted}
    if sign == "!":
        raise InputError(f"{target.name} holds numbers, so it takes =, <= or >=.")
    number = target.read(text.removesuffix(target.unit).strip().replace("−", "-"))
    return {"kind": "value", "value": number} if sign == "=" else {_SIDES[sign]: number}


_SIDES = {"<": "high", ">": "low"}
