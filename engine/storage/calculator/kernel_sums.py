"""The members of one model, as steps on the Working sheet."""

import math

import numpy as np

from engine.base import Floats
from engine.numerics.closed_form import (
    ExpandedMember,
    LevelPart,
    NumberPart,
    Quadratic,
    RangeScaling,
    Ranked,
    Surface,
)
from engine.numerics.options import Options
from engine.numerics.terms.geometry import OWN_COPY
from engine.numerics.terms.second_order import REACH
from engine.storage.calculator import spelling
from engine.storage.calculator.sheets import clamped, number, total
from engine.storage.calculator.steps import Steps


class KernelSums:
    """`scaled` holds each number's cell, from 0 to 1. `shares` holds each member's, per output."""

    def __init__(self, steps: Steps, surface: Surface, options: Options) -> None:
        self._steps, self._scalings, self._options = steps, surface.scalings, options
        self.scaled = {column: self._scaled(column, one) for column, one in self._scalings.items()}
        self.shares = [self._member(member) for member in surface.members]

    def _scaled(self, column: int, scaling: RangeScaling) -> str:
        x = self._steps.value(column)
        scaled = f"({x}-{number(scaling.low)})/{number(scaling.span)}"
        return self._steps.add(
            f"{self._steps.fields[column].name} from 0 to 1",
            f"IF(ISNUMBER({x}),{scaled},{number(scaling.blank)})",
        )

    def _member(self, member: ExpandedMember) -> list[str]:
        """Its share of each output's mean."""
        by_level = self._steps.by_level
        places, untried, apart, tilts = [], [], [], []
        for column, part in member.parts.items():
            if isinstance(part, NumberPart):
                s, blank = self.scaled[column], self._scalings[column].blank
                places.append(f"{number(part.start)}+{number(part.factor)}*{_warped(s, part.bend)}")
                if part.tilt:
                    tilts.append(f"{number(part.tilt)}*({clamped(s, 0, 1)}-{number(blank)})")
            else:
                places += [total(by_level("place", column, own)) for own in part.place.T]
                untried += [total(by_level("place", column, own)) for own in part.untried.T]
                apart += by_level("distance", column, part.apart)
                tilts += by_level("ln gain", column, part.tilt)
        apart = self._steps.in_cells("distance of a new level", apart)
        cells = [self._steps.add("place", place) for place in (*places, *untried)]
        first, last = cells[0], cells[-1]
        self._steps.add("squared norm", total([f"SUMSQ({first}:{last})", *apart]))
        query = f"{first}:{self._steps.add('one', '1')}"

        def squared_to(title: str, places: Floats, factor: Floats | float) -> str:
            norms = OWN_COPY * (places**2).sum(axis=1)
            matrix = np.vstack([-2 * places.T, np.full(len(norms), OWN_COPY), norms])
            return f"MMULT({query},{self._steps.keep(title, matrix * factor)})"

        squared = squared_to("settings", member.places, member.stretch**-2)
        kernel = spelling.radial(member, self._options, squared)
        gain = self._steps.add(
            "gain", f"EXP({clamped(total(self._steps.in_cells('ln gain', tilts)), *member.reach)})"
        )
        shares = []
        for output, weights in enumerate(member.weights.T):
            terms = [
                f"SUMPRODUCT({kernel},{self._steps.keep('weights', weights)})",
                number(member.trend[output]),
                *self._steps.in_cells("trend", self._trend(member, output)),
            ]
            if member.quadratic:
                terms += self._quadratic(member.quadratic)
            if member.ranked:
                terms.append(self._ranked(member.ranked, weights))
            if bumps := member.bumps:
                exponents = squared_to("peaks", bumps.tops, -bumps.sharpness)
                heights = self._steps.keep("heights", bumps.heights[:, output])
                terms.append(f"SUMPRODUCT(EXP({exponents}),{heights})")
            if (linear := member.linear[:, output]).any():
                terms.append(f"SUMPRODUCT({first}:{last},{self._steps.keep('slopes', linear)})")
            share = f"{gain}*({total(terms)})+{number(member.offset[output])}"
            shares.append(self._steps.add("kernel sum", self._steps.if_ready(share)))
        return shares

    def _quadratic(self, quadratic: Quadratic) -> list[str]:
        """The terms of c + b·u + uᵀAu, where u is the row in coded units."""
        term, coded = quadratic.term, []
        for at, column in enumerate(term.encoding.owner.tolist()):
            if column in quadratic.levels:
                coded.append(
                    total(self._steps.by_level("coded", column, quadratic.levels[column][:, at]))
                )
            else:
                s = clamped(self.scaled[column], -REACH, 1 + REACH)
                coded.append(f"({s}-{number(term.centre[at])})/{number(term.spread[at])}")
        cells = [self._steps.add("coded", formula) for formula in coded]
        u = f"{cells[0]}:{cells[-1]}"
        bends = self._steps.keep("second-order effects", quadratic.bends)
        return [
            number(quadratic.constant),
            f"SUMPRODUCT({u},{self._steps.keep('main effects', quadratic.slopes)})",
            f"SUMPRODUCT(MMULT({u},{bends}),{u})",
        ]

    def _trend(self, member: ExpandedMember, output: int) -> list[str]:
        terms = []
        for column, part in member.parts.items():
            heights = part.trend[:, output]
            if isinstance(part, LevelPart):
                terms += self._steps.by_level("trend", column, heights)
            elif heights.any():
                terms.append(self._interpolated("trend", column, part.knots, heights))
        return terms

    def _interpolated(self, title: str, column: int, knots: Floats, heights: Floats) -> str:
        """Straight between the knots of a number from 0 to 1, and level beyond them."""
        if len(knots) == 1:
            return number(heights[0])
        s, name = self.scaled[column], self._steps.fields[column].name
        start = self._steps.keep(f"{name}: {title} from", knots[:-1])
        end = self._steps.keep(f"{name}: {title} to", knots[1:])
        rise = self._steps.keep(f"{name}: {title}'s rise", np.diff(heights))
        along = f"({s}>{start})*({s}<{end})*({s}-{start})/({end}-{start})+({s}>={end})"
        return f"{number(heights[0])}+SUMPRODUCT({along},{rise})"

    def _ranked(self, ranked: Ranked, weights: Floats) -> str:
        term, settings, gaps = ranked.term, ranked.settings, []
        owner = ranked.owner
        for place, (at, ranking) in enumerate(term.factors.items()):
            if (column := owner[at]) in ranked.levels:
                rank = total(self._steps.by_level("rank", column, ranked.levels[column][:, place]))
            else:
                rank = self._interpolated("rank", column, ranking.tried, ranking.places)
            ranks = self._steps.keep("ranks", settings.factors[:, place])
            gaps.append(f"ABS({ranks}-{self._steps.add('rank', rank)})")
        rank = self._interpolated("rank", owner[term.axis], term.along.tried, term.along.places)
        ranks = self._steps.keep("ranks along the curve", settings.along)
        apart = f"{number(settings.rate)}*ABS({ranks}-{self._steps.add('rank', rank)})"
        size = f"({number(settings.common)}+{number(settings.own)}*EXP(-({total(gaps)})))"
        return (
            f"SUMPRODUCT({size}*(1+{apart})*EXP(-{apart}),{self._steps.keep('weights', weights)})"
        )


def _warped(s: str, bend: float) -> str:
    if not bend:
        return s
    inside = clamped(s, 0, 1)
    return f"(LN(1+{number(math.expm1(bend))}*{inside})/{number(bend)}+{s}-{inside})"
