"""One result's model, as steps on the Working sheet."""

import math

import numpy as np

from engine.base import Floats
from engine.numerics import monotone
from engine.numerics.closed_form import ClosedForm, LevelPart, Member, NumberPart, Quadratic, Ranked
from engine.numerics.terms.geometry import OWN_COPY
from engine.numerics.terms.second_order import REACH
from engine.storage.calculator import spelling
from engine.storage.calculator.entries import Entries
from engine.storage.calculator.sheets import EPOCH, Constants, Working, held, number, total
from engine.study.study import Study


class Prediction:
    """`answers` are the headers and cells of what the Predict sheet shows."""

    def __init__(
        self, study: Study, entries: Entries, working: Working, constants: Constants
    ) -> None:
        self._study, self._entries = study, entries
        self._working, self._constants = working, constants
        fields = study.data.fields
        self._form = form = ClosedForm.of(study.model, [len(field.levels) for field in fields])
        self._cells = {column: entries.level(fields[column]) for column in form.level_baselines}
        for column, scaling in form.scalings.items():
            x = entries.value(fields[column])
            scaled = f"({x}-{number(scaling.low)})/{number(scaling.span)}"
            if scaling.is_held:
                scaled = held(scaled, -monotone.REACH, 1 + monotone.REACH)
            self._cells[column] = self._step(
                f"{fields[column].name} from 0 to 1",
                f"IF(ISNUMBER({x}),{scaled},{number(scaling.blank)})",
            )
        baseline = self._step("baseline", total(self._baseline()))
        shares = zip(*map(self._member, form.members), strict=True)
        means = [
            self._step("mean", self._if_ready(total([number(level), baseline, *own])))
            for level, own in zip(form.level, shares, strict=True)
        ]
        self.answers = (
            self._classes(means)
            if not study.data.samples.outcome.is_numeric
            else self._value(means[0])
        )

    def _step(self, title: str, formula: str) -> str:
        return self._working.add(f"{self._study.data.target.name}: {title}", formula)

    def _keep(self, title: str, block: Floats | list[str | float]) -> str:
        return self._constants.add(f"{self._study.data.target.name}: {title}", block)

    def _if_ready(self, formula: str) -> str:
        return f'IF({self._entries.is_ready},{formula},"")'

    def _by_level(self, title: str, column: int, values: Floats) -> list[str]:
        """A term that looks its value up, or none if all are zero."""
        if not values.any():
            return []
        row = self._keep(f"{title} by {self._study.data.fields[column].name}", values)
        return [f"INDEX({row},{self._cells[column]})"]

    def _baseline(self) -> list[str]:
        form, terms = self._form, []
        for column, values in form.level_baselines.items():
            terms += self._by_level("baseline", column, values)
        for column, scaling in form.scalings.items():
            moved = f"({self._cells[column]}-{number(scaling.blank)})"
            terms += [f"{number(scaling.slope)}*{moved}"] * bool(scaling.slope)
        if estimate := form.estimate:
            x = self._entries.value(self._study.data.fields[-1])
            e = x if estimate.floor is None else f"LN(MAX({x},{number(estimate.floor)}))"
            centred = f"IF(ISNUMBER({x}),{e}-{number(estimate.mean)},0)"
            terms.append(f"{number(form.estimate_slope)}*{centred}")
        return self._in_cells("baseline", terms)

    def _in_cells(self, title: str, terms: list[str]) -> list[str]:
        """A formula has a limit to its length, so long sums are of cells side by side."""
        cells = [self._step(title, term) for term in terms]
        return [f"SUM({cells[0]}:{cells[-1]})"] if cells else []

    def _member(self, member: Member) -> list[str]:
        """Its share of each output's mean."""
        places, apart, tilts = [], [], []
        for column, part in member.parts.items():
            if isinstance(part, NumberPart):
                s, blank = self._cells[column], self._form.scalings[column].blank
                places.append(f"{number(part.start)}+{number(part.factor)}*{_warped(s, part.bend)}")
                tilts += [f"{number(part.tilt)}*({held(s, 0, 1)}-{number(blank)})"] * bool(
                    part.tilt
                )
            else:
                places += [total(self._by_level("place", column, own)) for own in part.place.T]
                apart += self._by_level("distance", column, part.apart)
                tilts += self._by_level("ln gain", column, part.tilt)
        apart = self._in_cells("distance of a new level", apart)
        first, *_, last = [self._step("place", place) for place in places] * 2
        self._step("squared norm", total([f"SUMSQ({first}:{last})", *apart]))
        query = f"{first}:{self._step('one', '1')}"

        def squared_to(title: str, places: Floats, factor: Floats | float) -> str:
            norms = OWN_COPY * (places**2).sum(axis=1)
            matrix = np.vstack([-2 * places.T, np.full(len(norms), OWN_COPY), norms])
            return f"MMULT({query},{self._keep(title, matrix * factor)})"

        squared = squared_to("settings", member.places, member.stretch**-2)
        kernel = spelling.radial(member, self._study.model.spec.options, squared)
        gain = self._step(
            "gain", f"EXP({held(total(self._in_cells('ln gain', tilts)), *member.reach)})"
        )
        shares = []
        for output, weights in enumerate(member.weights.T):
            terms = [
                f"SUMPRODUCT({kernel},{self._keep('weights', weights)})",
                number(member.trend[output]),
                *self._in_cells("trend", self._trend(member, output)),
            ]
            if member.quadratic:
                terms += self._quadratic(member.quadratic)
            if member.ranked:
                terms.append(self._ranked(member.ranked, weights))
            if member.peaks:
                peaks, heights = member.peaks
                bumps = f"EXP({squared_to('peaks', peaks.tops.explicit, -peaks.sharpness)})"
                terms.append(f"SUMPRODUCT({bumps},{self._keep('heights', heights[:, output])})")
            if (linear := member.linear[:, output]).any():
                terms.append(f"SUMPRODUCT({first}:{last},{self._keep('slopes', linear)})")
            share = f"{gain}*({total(terms)})+{number(member.offset[output])}"
            shares.append(self._step("kernel sum", self._if_ready(share)))
        return shares

    def _quadratic(self, quadratic: Quadratic) -> list[str]:
        term, coded = quadratic.term, []
        for at, column in enumerate(term.encoding.owner.tolist()):
            if column in quadratic.levels:
                coded.append(
                    total(self._by_level("coded", column, quadratic.levels[column][:, at]))
                )
            else:
                s = held(self._cells[column], -REACH, 1 + REACH)
                coded.append(f"({s}-{number(term.centre[at])})/{number(term.spread[at])}")
        cells = [self._step("coded", formula) for formula in coded]
        u = f"{cells[0]}:{cells[-1]}"
        return [
            number(quadratic.constant),
            f"SUMPRODUCT({u},{self._keep('main effects', quadratic.slopes)})",
            f"SUMPRODUCT(MMULT({u},{self._keep('second-order effects', quadratic.bends)}),{u})",
        ]

    def _trend(self, member: Member, output: int) -> list[str]:
        terms = []
        for column, part in member.parts.items():
            heights = part.trend[:, output]
            if isinstance(part, LevelPart):
                terms += self._by_level("trend", column, heights)
            elif heights.any():
                terms.append(self._interpolated("trend", column, part.knots, heights))
        return terms

    def _interpolated(self, title: str, column: int, knots: Floats, heights: Floats) -> str:
        """Straight between the knots of a number from 0 to 1, and level beyond them."""
        if len(knots) == 1:
            return number(heights[0])
        s, name = self._cells[column], self._study.data.fields[column].name
        start = self._keep(f"{name}: {title} from", knots[:-1])
        end = self._keep(f"{name}: {title} to", knots[1:])
        rise = self._keep(f"{name}: {title}'s rise", np.diff(heights))
        along = f"({s}>{start})*({s}<{end})*({s}-{start})/({end}-{start})+({s}>={end})"
        return f"{number(heights[0])}+SUMPRODUCT({along},{rise})"

    def _ranked(self, ranked: Ranked, weights: Floats) -> str:
        term, settings, gaps = ranked.term, ranked.settings, []
        owner = self._study.model.spec.encoding.owner.tolist()
        for place, (at, ranking) in enumerate(term.factors.items()):
            if (column := owner[at]) in ranked.levels:
                rank = total(self._by_level("rank", column, ranked.levels[column][:, place]))
            else:
                rank = self._interpolated("rank", column, ranking.tried, ranking.places)
            ranks = self._keep("ranks", settings.factors[:, place])
            gaps.append(f"ABS({ranks}-{self._step('rank', rank)})")
        rank = self._interpolated("rank", owner[term.axis], term.along.tried, term.along.places)
        ranks = self._keep("ranks along the curve", settings.along)
        apart = f"{number(settings.rate)}*ABS({ranks}-{self._step('rank', rank)})"
        size = f"({number(settings.common)}+{number(settings.own)}*EXP(-({total(gaps)})))"
        return f"SUMPRODUCT({size}*(1+{apart})*EXP(-{apart}),{self._keep('weights', weights)})"

    def _value(self, mean: str) -> list[tuple[str, str]]:
        target, options = self._study.data.target, self._study.model.target.options
        value = f"EXP(MIN({mean},300))" if self._study.model.target.log else mean
        for end, limit in (("MAX", options.lower), ("MIN", options.upper)):
            value = value if limit is None else f"{end}({value},{number(limit)})"
        value += f"+{EPOCH}" * target.is_date
        return [(target.title, self._step("prediction", self._if_ready(value)))]

    def _classes(self, means: list[str]) -> list[tuple[str, str]]:
        target, scores = self._study.data.target, f"{means[0]}:{means[-1]}"
        levels = self._keep("classes", list(target.levels))
        likeliest = f"INDEX({levels},MATCH(MAX({scores}),{scores},0))"
        scale = number(self._study.validation.inverse_temperature)
        chance = f"1/SUMPRODUCT(EXP({scale}*({scores}-MAX({scores}))))"
        return [
            (target.title, self._step("likeliest", self._if_ready(likeliest))),
            (f"{target.name}: chance", self._step("its chance", self._if_ready(chance))),
        ]


def _warped(s: str, bend: float) -> str:
    if not bend:
        return s
    inside = held(s, 0, 1)
    return f"(LN(1+{number(math.expm1(bend))}*{inside})/{number(bend)}+{s}-{inside})"
