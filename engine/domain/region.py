"""The experimental region: a domain bound to columns, which tests, samples and repairs settings.

`x` is (rows, fields) throughout, with a category's level codes as in a `Dataset`.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.base import Bools, Floats, InputError
from engine.base.phrases import count_of, figure, listing, shorten
from engine.chemistry.notation import identity
from engine.dataset import Field
from engine.dataset.relations import MixtureConstraint
from engine.domain.axis import FactorAxis
from engine.domain.conditions import Condition, Linear, Nonlinear, RepairScope
from engine.domain.dependence import Applies, Count, Dependence
from engine.domain.values import Dismissal, Statement
from engine.numerics.samples import number_settings
from engine.table.formula import Formula

MOST_ENUMERATED = 30_000
PASSES = 6  # of repair, since meeting one rule can break another
PROBE = 3000  # draws after which rules that none has met count as contradictory
HOW_TO_MEND = (
    "No run is advised until you change the column back, or edit or remove the rule under "
    "Factors and rules (“ridgelab rules” on the command line)."
)


@dataclass(frozen=True, eq=False)
class BoundRule:
    text: str
    condition: Condition
    formula: Formula | None  # in the rule language; every stated rule and every guess has one
    reason: str = ""  # the evidence, if the data showed it
    dismissal: Dismissal | None = None  # what removes it then
    is_guess: bool = False  # the runs may keep it only by habit, so the user is asked

    @property
    def columns(self) -> tuple[int, ...]:
        return self.condition.columns

    @property
    def is_inferred(self) -> bool:
        """Whether the data showed it. Otherwise the user stated it."""
        return bool(self.reason)

    @property
    def quoted(self) -> str:
        return f"“{self.text}” (seen in the data)" if self.is_inferred else f"“{self.text}”"

    @property
    def key(self) -> Dismissal | Formula | None:
        """What removes it from a domain."""
        return self.dismissal or self.formula

    @property
    def is_equation(self) -> bool:
        return isinstance(self.condition, Linear | Nonlinear) and self.condition.relation == "="

    @property
    def is_definition(self) -> bool:
        """Whether it fixes one column by others, where the rest only keep settings apart."""
        return isinstance(self.condition, Dependence) or (
            self.is_equation and len(self.columns) > 1
        )


def dependent_columns(rules: Iterable[BoundRule]) -> set[int]:
    """The columns that these rules work out from others, so that nobody sets them."""
    conditions = (rule.condition for rule in rules)
    return {c for one in conditions if isinstance(one, Dependence) for c in one.dependents}


@dataclass(frozen=True)
class UnusableRule:
    """A stated rule, range or list of levels that cannot be applied to the table as it is."""

    text: str
    why: str
    key: Statement  # what removes it from a domain

    @property
    def message(self) -> str:
        return f"The rule “{shorten(self.text, 90)}” cannot be applied. {self.why}"


@dataclass(frozen=True, eq=False)
class Region:
    fields: tuple[Field, ...]
    axes: Mapping[int, FactorAxis]  # by position, of the columns that are set
    rules: tuple[BoundRule, ...] = ()
    limits: Mapping[int, FactorAxis] = field(default_factory=dict)  # on columns that follow others
    computed: Callable[[Floats], Floats] = lambda x: x  # works out the computed columns
    obstacle: str = ""  # why no setting can be made up, if none can
    held: Mapping[int, float] = field(default_factory=dict)  # the same in every setting
    unusable: tuple[UnusableRule, ...] = ()  # with any of these, nothing may be advised
    offered: tuple[BoundRule, ...] = ()  # guessed from the runs, and not in force until accepted

    @property
    def unusable_rule(self) -> str:
        """Why a stated rule cannot be applied, and what to do. Empty when all can be."""
        if not self.unusable:
            return ""
        message = self.unusable[0].message
        if others := len(self.unusable) - 1:
            message += f" Nor can {count_of(others, 'other rule')} be applied."
        return f"{message} {HOW_TO_MEND}"

    @property
    def rules_text(self) -> str:
        """A sentence that names the rules in force. Empty if there are none."""
        texts = [rule.quoted for rule in self.rules]
        if not texts:
            return ""
        return f"{'Rule' if len(texts) == 1 else 'Rules'} in force: {listing(texts, len(texts))}."

    @property
    def conditions(self) -> dict[int, float]:
        """The held columns that nobody can set, but for the axis of a curve."""
        return {
            c: value for c, value in self._held_conditions.items() if not self.fields[c].is_axis
        }

    @property
    def _held_conditions(self) -> dict[int, float]:
        return {c: value for c, value in self.held.items() if self.fields[c].is_condition}

    def under_conditions(self, x: Floats) -> Floats:
        """The same recipes, with each condition at the value that it is held at."""
        if not (conditions := self._held_conditions):
            return x
        x = x.copy()
        x[:, list(conditions)] = list(conditions.values())
        return self.computed(x)

    def holding(self, columns: Collection[int], setting: Floats) -> "Region":
        """The part in which these factors stay as they are in one setting."""
        axes = {column: axis for column, axis in self.axes.items() if column not in columns}
        held = {column: float(setting[column]) for column in columns}
        return replace(self, axes=axes, held={**self.held, **held})

    @cached_property
    def mixtures(self) -> list[MixtureConstraint]:
        """The rules that plain parts sum to a total."""
        return [
            MixtureConstraint(np.array(c.terms), c.bound / c.weights[0])
            for c in self._balances
            if len(set(c.weights)) == 1 and c.bound / c.weights[0] > 0
        ]

    @cached_property
    def _balances(self) -> list[Linear]:
        linear = (rule.condition for rule in self.rules if isinstance(rule.condition, Linear))
        return [c for c in linear if c.is_balance]

    def obeys(self, x: Floats) -> Bools:
        """Whether each row is known to keep every rule in force, if it were run today.

        Only an equation, or what the data showed, may be missed by the rounding of its parts.
        """
        if self.unusable:
            return np.zeros(len(x), bool)
        if not self.rules:
            return np.ones(len(x), bool)
        x = self.under_conditions(x)
        if self._computed_in_rules:
            x = self.computed(x)
        return _all([self._is_known_to_keep(rule, x) for rule in self.rules], len(x))

    def _is_known_to_keep(self, rule: BoundRule, x: Floats) -> Bools:
        condition, columns = rule.condition, list(rule.columns)
        if isinstance(condition, Dependence):  # a blank that follows from others is worked out
            columns = [column for column in columns if column not in condition.dependents]
        keeps = condition.holds(x)
        if rule.is_definition or rule.is_inferred:
            keeps = keeps | (condition.holds(x, True) & ~np.isnan(x[:, columns]).any(axis=1))
        for column in columns:
            own = self.fields[column]
            if column not in self._blank_when_left_out:
                keeps = keeps & ~np.isnan(x[:, column])
            if own.levels and not rule.is_inferred:
                keeps = keeps & ~_is_unrecognised(own, x[:, column])
        return keeps

    @cached_property
    def _computed_in_rules(self) -> set[int]:
        """A blank there, as the logarithm of zero gives, keeps no rule."""
        return {c for rule in self.rules for c in rule.columns if self.fields[c].is_computed}

    @cached_property
    def _blank_when_left_out(self) -> set[int]:
        """The columns in which a blank means “not used”. In any other, it means “not known”."""
        columns = {c for c, axis in self.axes.items() if axis.is_off(np.array([np.nan]))[0]}
        for condition in (rule.condition for rule in self.rules):
            if isinstance(condition, Applies) and self.fields[condition.usage.column].levels:
                columns.add(condition.usage.column)
            elif isinstance(condition, Count):
                columns.update(c for c in condition.columns if self.fields[c].levels)
        return columns

    def allows(self, x: Floats) -> Bools:
        """Whether each row keeps every range, step and rule exactly."""
        tests = [axis.holds(x[:, c]) for c, axis in (*self.axes.items(), *self.limits.items())]
        tests += [rule.condition.holds(x) for rule in self.rules]
        tests += [~np.isnan(x[:, column]) for column in self._computed_in_rules]
        tests += [np.isclose(x[:, c], v, 0, 0, equal_nan=True) for c, v in self.held.items()]
        return _all(tests, len(x))

    def snap(self, x: Floats) -> Floats:
        """Each factor at its nearest allowed value, whatever that does to the rules."""
        x = x.copy()
        for column, axis in self.axes.items():
            x[:, column] = axis.snap(x[:, column])
        x[:, list(self.held)] = list(self.held.values())
        return x

    def _blank_settings(self, count: int) -> Floats:
        x = np.full((count, len(self.fields)), np.nan)
        x[:, list(self.held)] = list(self.held.values())
        return x

    def complete(self, x: Floats) -> Floats:
        """With the columns that follow others, and the computed ones, worked out."""
        return self.computed(self._with_dependents(x.copy()))

    def _with_dependents(self, x: Floats) -> Floats:
        following = [r.condition for r in self.rules if isinstance(r.condition, Dependence)]
        for _ in range(min(len(following), 3)):  # one may follow another
            for condition in following:
                x = condition.complete(x)
        return x

    def scaled(self, x: Floats) -> Floats:
        """(rows, axes), each from 0 to 1, with levels evenly spaced. Left out counts as -0.25."""
        places = [
            np.where(axis.is_off(x[:, c]) & (axis.off != axis.low), -0.25, axis.unit(x[:, c]))
            for c, axis in self.axes.items()
        ]
        return np.column_stack(places)

    def recoded(self, x: Floats, fields: Sequence[Field]) -> Floats:
        """The same settings in another dataset's columns and level codes. Others are blank."""
        own = {field.id: place for place, field in enumerate(self.fields)}
        other = np.full((len(x), len(fields)), np.nan)
        for place, wanted in enumerate(fields):
            if wanted.id in own:
                other[:, place] = values = x[:, own[wanted.id]]
                if levels := self.fields[own[wanted.id]].levels:
                    codes = np.append(wanted.codes(levels), np.nan)
                    other[:, place] = codes[np.fmin(values, len(levels)).astype(int)]
        return other

    def moved(self, x: Floats, held: Collection[int]) -> Floats:
        """After the `held` columns were set by hand: what depends on them follows, unrounded.

        The other parts of a mixture keep their proportions, and may leave their ranges.
        """
        x, axes = x.copy(), {c: axis for c, axis in self.axes.items() if c not in held}
        for equation in self._balances:
            for column, weight in zip(equation.terms, equation.weights, strict=True):
                if axis := axes.get(column):
                    high = max(axis.high, equation.bound / weight)
                    axes[column] = FactorAxis(min(axis.low, 0), high, off=axis.off)
        scope = RepairScope(axes)
        touched = set(held)
        for rule in (*self.rules, *self.rules):  # twice, since one repair may call for another
            if touched.intersection(rule.columns) and not isinstance(rule.condition, Dependence):
                x = rule.condition.repaired(x, scope)
                touched.update(rule.columns)
        return self.complete(x)

    def sample(self, count: int, random: np.random.Generator) -> Floats:
        """Up to `count` distinct allowed settings, evenly spread. If there are no more, all."""
        if self.obstacle:
            raise InputError(self.obstacle)
        found = self._enumerated()
        if not len(found):
            wanted = max(count, PROBE // 3)
            for _ in range(6):
                before = len(found)
                found = _distinct(np.vstack([found, self.drawn(wanted, random)]))
                is_exhausted = before > 0 and len(found) == before
                if len(found) >= count or is_exhausted:
                    break
                wanted = min(2 * wanted, max(count, 20_000))
        if not len(found):
            raise InputError(self._contradiction())
        return found[random.permutation(len(found))[:count]] if len(found) > count else found

    def check(self) -> None:
        """Refuses, naming the rules at fault, if no setting is allowed."""
        if self.axes:  # or else settings come from a list, and are tested one by one
            usable = replace(self, obstacle="", unusable=())
            usable.sample(1, np.random.default_rng(0))

    def near(self, x: Floats, random: np.random.Generator, reach: float = 0.1) -> Floats:
        """An allowed random move from each row, by about `reach` of a range, or no move."""
        moved = self._blank_settings(len(x))  # a baseline does not move along
        places = self.scaled(x)
        # Each factor moves with some chance, and the one with the lowest draw always does.
        draws = random.random(places.shape)
        is_moved = (draws < max(2 / len(self.axes), 0.3)) | (draws == draws.min(1, keepdims=True))
        for place, (column, axis) in enumerate(self.axes.items()):
            shift = random.normal(0, reach, len(x))
            shift += np.sign(shift) * 0.51 / max(len(axis.grid) - 1, 1)  # at least one step
            jumps = axis.draw(len(x), random, may_be_off=True)
            may_jump = bool(axis.codes) or axis.off is not None
            is_jump = may_jump & (random.random(len(x)) < max(reach, 0.2))
            stays = axis.is_off(x[:, column]) | bool(axis.codes)
            walked = np.where(stays, x[:, column], axis.at(np.nan_to_num(places[:, place]) + shift))
            moved[:, column] = np.where(
                is_moved[:, place], np.where(is_jump, jumps, walked), x[:, column]
            )
        moved = self._repaired(self.snap(moved), RepairScope(self.axes, random))
        return np.where(self.allows(moved)[:, None], moved, x)

    def drawn(self, count: int, random: np.random.Generator) -> Floats:
        """The allowed settings that come of `count` random draws and their repair."""
        x = self._blank_settings(count)
        for column, axis in self.axes.items():
            x[:, column] = axis.draw(count, random, may_be_off=True)
        for equation in self._balances:
            _draw_parts(x, equation, self.axes, random)
        x = self._repaired(x, RepairScope(self.axes, random, spreads=True))
        return x[self.allows(x)]

    def _repaired(self, x: Floats, scope: RepairScope) -> Floats:
        rows = np.arange(len(x))
        for _ in range(PASSES):
            part = self._with_dependents(x[rows])
            for rule in self.rules:
                part = rule.condition.repaired(part, scope)
            x[rows] = part = self._with_dependents(part)
            tests = [rule.condition.holds(part) for rule in self.rules]
            if not len(rows := rows[~_all(tests, len(rows))]):
                break
        return self.computed(x)

    def _enumerated(self) -> Floats:
        """Every allowed setting; or none, if there are too many or they lie on no grid."""
        grids = [
            axis.grid if axis.off is None else np.unique(np.append(axis.grid, axis.off))
            for axis in self.axes.values()
        ]
        count = math.prod(map(len, grids))
        solved = (self.axes.get(c) for r in self.rules if r.is_equation for c in r.columns)
        if count > MOST_ENUMERATED or any(axis and axis.is_continuous for axis in solved):
            return np.empty((0, len(self.fields)))
        x = self._blank_settings(count)
        place = np.arange(count)
        for column, grid in reversed(list(zip(self.axes, grids, strict=True))):
            place, own = np.divmod(place, len(grid))
            x[:, column] = grid[own]
        x = self.complete(x)
        return x[self.allows(x)]

    def _contradiction(self) -> str:
        """Why no setting is allowed."""
        rules = self._conflicting_rules()
        asked = listing([rule.quoted for rule in rules], 6) if rules else "the ranges"
        if len(rules) == 2:
            asked = f"both {asked}"
        ranges = self._range_texts({column for rule in rules for column in rule.columns})
        return f"No run can meet {asked}, with {'; '.join(ranges[:8])}. Change a rule or a range."

    def _conflicting_rules(self) -> list[BoundRule]:
        """An irreducible infeasible subset, by the deletion filter; then what it depends on."""
        dependences = [rule for rule in self.rules if isinstance(rule.condition, Dependence)]
        conflict = [rule for rule in self.rules if rule not in dependences]
        for rule in conflict.copy():
            others = {*conflict, *dependences} - {rule}
            if not self._can_meet(tuple(one for one in self.rules if one in others)):
                conflict.remove(rule)
        if not conflict:
            return dependences
        columns = {column for rule in conflict for column in rule.columns}
        return conflict + [rule for rule in dependences if rule.columns[0] in columns]

    def _range_texts(self, columns: Collection[int]) -> list[str]:
        """What bounds these columns, with every limit on a column that follows others."""
        ranges = [
            f"{self.fields[column].name} {axis_text(axis, self.fields[column])}"
            for column, axis in (*self.axes.items(), *self.limits.items())
            if column in columns or column in self.limits
        ]
        held = [
            f"{self.fields[column].name} held at {self.fields[column].amount(value)}"
            for column, value in self.held.items()
            if column in columns
        ]
        return ranges + held

    def _can_meet(self, rules: tuple[BoundRule, ...]) -> bool:
        fewer = replace(self, rules=rules)
        return bool(len(fewer._enumerated()) or len(fewer.drawn(PROBE, np.random.default_rng(0))))


def axis_text(axis: FactorAxis, field: Field) -> str:
    if axis.codes or axis.listed:
        return f"one of {listing([field.show(value) for value in axis.grid], 8)}"
    if axis.low == axis.high:
        return f"at {field.amount(axis.low)}"
    steps = f" in steps of {figure(axis.step, 6)}" if axis.step else ""
    if axis.is_log:
        steps += ", on a log scale"
    return f"from {field.show(axis.low)} to {field.amount(axis.high)}{steps}"


def _is_unrecognised(field: Field, codes: Floats) -> Bools:
    """A new level may be another spelling of one that a rule names, unless it is a structure."""
    is_new = np.asarray(codes >= len(field.levels))
    if notation := field.notation:
        is_new[is_new] = [not identity(notation, field.label(code)) for code in codes[is_new]]
    return is_new


def _all(tests: list[Bools], rows: int) -> Bools:
    return np.asarray(np.all([np.ones(rows, bool), *tests], axis=0))


def _distinct(x: Floats) -> Floats:
    return x[np.sort(np.unique(number_settings(x), return_index=True)[1])] if len(x) else x


def _draw_parts(
    x: Floats, equation: Linear, axes: Mapping[int, FactorAxis], random: np.random.Generator
) -> None:
    """Draw the parts of a sum so that, once scaled to it, they cover its simplex evenly.

    Even draws conditioned on their sum are close to independent draws whose densities are tilted
    exponentially, by the rate that makes the sum right on average. On a plain simplex it is exact.
    """
    parts = list(zip(equation.terms, equation.weights, strict=True))
    terms = [(c, w) for c, w in parts if c in axes and not axes[c].is_log]
    if not terms or any(column not in axes for column in equation.terms):
        return
    spans = np.array([w * (axes[c].high - axes[c].low) or 1e-300 for c, w in terms])
    taken = sum(w * (axes[c].grid.mean() if axes[c].is_log else axes[c].low) for c, w in parts)
    spare = equation.bound - taken
    rates = np.sinh(np.linspace(-6, 6, 200))[:, None] * spans / np.abs(spans).max()
    rates = np.copysign(np.maximum(np.abs(rates), 1e-4), rates)
    means = 1 / rates - 1 / np.expm1(rates)
    for (column, _), rate in zip(terms, rates[np.abs(means @ spans - spare).argmin()], strict=True):
        axis, is_on = axes[column], ~axes[column].is_off(x[:, column])
        unit = -np.log1p(random.random(is_on.sum()) * np.expm1(-rate)) / rate
        x[is_on, column] = axis.snap(axis.low + unit * (axis.high - axis.low))
