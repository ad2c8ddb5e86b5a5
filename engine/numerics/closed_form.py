"""A model of plain numbers and categories, written out so that simple arithmetic can run it.

With s a number scaled to run from 0 to 1 over the training rows, the modelled mean is

    baseline + Σ over members of [gain · (Σᵢ weightᵢ radial(‖place − placeᵢ‖²) + trend) + offset]

where place, ln gain, trend and baseline each have one part for each column. The parts are read
off the fitted model by moving one column of a blank row, so they are all relative to a blank.
It is the mean for a new group, so no group's shift is in it.

Each model that is borrowed from adds members of its own, with s scaled over its own rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.numerics.estimate import CheapEstimate
from engine.numerics.inputs.categories import Categories
from engine.numerics.inputs.numbers import Numbers
from engine.numerics.loans.loan import Loan
from engine.numerics.model import Model
from engine.numerics.monotone import within_reach
from engine.numerics.ridge import Ridge
from engine.numerics.terms.borrowed import Borrowed
from engine.numerics.terms.geometry import Vectors
from engine.numerics.terms.peaks import Peaks
from engine.numerics.terms.ranked_curves import PlacedCurves, RankedCurves
from engine.numerics.terms.second_order import SecondOrder
from engine.numerics.terms.smooth import WarpedSmooth
from engine.numerics.terms.term import Term
from engine.numerics.terms.trend import LINE_REACH, Trend


@dataclass(frozen=True)
class RangeScaling:
    """s = (x − low) / span, and `blank` where x is missing."""

    low: float
    span: float
    blank: float


@dataclass(frozen=True, eq=False)
class NumberPart:
    """place = start + factor · (ln(1 + (e^bend − 1) t) / bend + s − t), with t = s held to 0..1."""

    start: float
    factor: float
    bend: float  # 0 for none: then place = start + factor · s
    tilt: float  # of ln gain, in t
    knots: Floats  # in s. The trend runs straight between them, and level beyond
    trend: Floats  # (knots, outputs)


@dataclass(frozen=True, eq=False)
class LevelPart:
    """Rows are the levels in order, then a new level, then a blank."""

    place: Floats  # (rows, coordinates)
    untried: Floats  # (rows, further coordinates): of levels that were not tuned on
    apart: Floats  # squared distance along a direction that no setting has
    tilt: Floats
    trend: Floats  # (rows, outputs)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """More trend: constant + u · slopes + uᵀ bends u, where u is the term's coded coordinates."""

    term: SecondOrder
    levels: dict[int, Floats]  # by a category's column: u, with the rows of a `LevelPart`
    constant: float
    slopes: Floats
    bends: Floats


@dataclass(frozen=True, eq=False)
class Ranked:
    """More trend: the weighted sum of the kernel of `RankedCurves` with each setting."""

    term: RankedCurves
    settings: PlacedCurves
    owner: list[int]  # each coordinate's column
    levels: dict[int, Floats]  # by a category's column: its places, with the rows of a `LevelPart`


@dataclass(frozen=True, eq=False)
class Bumps:
    """More trend: Σ height · exp(−sharpness · ‖place − top‖²)."""

    tops: Floats  # (peaks, coordinates)
    sharpness: Floats
    heights: Floats  # (peaks, outputs)


@dataclass(frozen=True, eq=False)
class ExpandedMember:
    """One ridge, already scaled by the target's spread and its share of the average."""

    parts: dict[int, NumberPart | LevelPart]  # by column, in the order of the coordinates
    places: Floats  # (settings, coordinates), ending with each part's `untried`
    weights: Floats  # (settings, outputs)
    radial: Callable[[Floats], Floats]
    stretch: float  # divides every distance
    linear: Floats  # (coordinates, outputs): more trend, straight in the place
    trend: Floats  # (outputs,): of a blank row
    offset: Floats
    reach: tuple[float, float]  # that ln gain is held within
    bumps: Bumps | None
    quadratic: Quadratic | None
    ranked: Ranked | None


@dataclass(frozen=True, eq=False)
class Surface:
    """The members of one model: the result's own, or one that it borrows from."""

    scalings: dict[int, RangeScaling]  # by column
    members: list[ExpandedMember]


@dataclass(frozen=True, eq=False)
class ClosedForm:
    reach: Floats  # (2, columns): x is held within these, for a stated rise or fall
    slopes: dict[int, float]  # by column: of the linear baseline, in the own surface's s
    level_baselines: dict[int, Floats]  # by column, with the rows of a `LevelPart`
    estimate: CheapEstimate | None
    estimate_slope: float
    level: Floats  # (outputs,): the baseline of a blank row, and the centres
    own: Surface
    borrowed: list[Surface]

    @classmethod
    def of(cls, model: Model, levels: Sequence[int]) -> "ClosedForm":
        """`levels` counts each column's; a number has none. Every model must be `is_plain`."""
        target, blank = model.target, np.full((1, len(levels)), np.nan)
        at_blank = target.stated_baseline(blank)

        def baseline(column: int, values: Floats | list[float]) -> Floats:
            return target.stated_baseline(_moved(blank, column, values)) - at_blank

        scalings = _scalings(model)
        slopes = {
            column: float(np.diff(baseline(column, [one.low, one.low + one.span]))[0])
            for column, one in scalings.items()
        }
        codes = {c: np.append(np.arange(n + 1.0), np.nan) for c, n in enumerate(levels) if n}
        level = model.settings.centre + at_blank
        for loan in target.loans:
            level = level + loan.slope * (loan.lender.model.settings.centre - loan.centre)
        members = [
            _member(model, ridge, *_expansion(model, ridge), codes) for ridge in model.ridges
        ]
        return cls(
            within_reach(model.samples, np.outer([-np.inf, np.inf], np.ones(len(levels)))),
            slopes,
            {column: baseline(column, values) for column, values in codes.items()},
            target.estimate,
            model.estimate_slope,
            level,
            Surface(scalings, members),
            [_borrowed(model, loan, codes) for loan in target.loans],
        )


def is_plain(model: Model) -> bool:
    """Whether every input is a number or a category."""
    return all(type(block) in (Numbers, Categories) for block in model.spec.encoding.blocks)


def _moved(blank: Floats, column: int, values: Floats | list[float]) -> Floats:
    rows = np.repeat(blank, len(values), axis=0)
    rows[:, column] = values
    return rows


def _scalings(model: Model) -> dict[int, RangeScaling]:
    """A lender may have been scaled on only some of its rows, so the least need not be at 0."""
    encoding, scalings = model.spec.encoding, {}
    least = np.fmin.reduce(model.settings.features)
    lows = least[encoding.owner] - encoding(least[None])[0] * encoding.span
    for at in np.flatnonzero(~encoding.is_level):
        scaling = RangeScaling(float(lows[at]), float(encoding.span[at]), float(encoding.mean[at]))
        scalings[int(encoding.owner[at])] = scaling
    return scalings


def _expansion(model: Model, ridge: Ridge) -> tuple[Floats, Floats]:
    """The settings that a ridge sums over, virtual ones included, and their weights in the mean."""
    size = model.settings.spread * ridge.member.weight
    if (found := model.constraints()) is None:
        return model.settings.features, size * ridge.weights
    on_settings, on_ends = found.pulls[model.ridges.index(ridge)].weights(found.forces)
    features = np.vstack([model.settings.features, model.spec.features(found.ends)])
    return features, size * np.vstack([ridge.weights + on_settings, on_ends])


def _borrowed(model: Model, loan: Loan, codes: dict[int, Floats]) -> Surface:
    """The lender's mean and the `Borrowed` terms are all sums of the lender's own kernels."""
    lender, members = loan.lender.model, []
    last = model.ridges[-1]  # only it can have such terms, and its gain is 1
    terms = {one.ridge: one for one in last.member.kernel.terms if isinstance(one, Borrowed)}
    own_features, own_weights = _expansion(model, last)
    for ridge in lender.ridges:
        features, weights = _expansion(lender, ridge)
        weights = loan.slope * weights
        if term := terms.get(ridge):
            on_theirs, on_own = term.expansion(own_features, own_weights)
            features = np.vstack([features, own_features])
            weights = np.vstack([weights + on_theirs, on_own])
        members.append(_member(lender, ridge, features, weights, codes))
    return Surface(_scalings(lender), members)


def _member(
    model: Model, ridge: Ridge, features: Floats, weights: Floats, codes: dict[int, Floats]
) -> ExpandedMember:
    """The weighted sum of the ridge's kernel with each of these settings."""
    member, kernel, encoding = ridge.member, ridge.member.kernel, model.spec.encoding
    points, scalings = member.locate(features), _scalings(model)
    blank = np.full((1, features.shape[1]), np.nan)
    terms = {type(term): term for term in kernel.terms}
    trend, peaks = terms.get(Trend), terms.get(Peaks)

    def basis(term: Term | None, features: Floats) -> Vectors:
        if term is None:
            return Vectors(features[:, :0])
        (vectors,) = term.locate(member.values, member.rows(features))
        assert isinstance(vectors, Vectors)
        return vectors

    of_settings = basis(trend, features)
    blank_trend = basis(trend, blank).between(of_settings)[0] @ weights

    def trend_at(features: Floats) -> Floats:
        return np.asarray(basis(trend, features).between(of_settings) @ weights - blank_trend)

    bends = tilts = np.zeros(encoding.width)
    if isinstance(kernel.smooth, WarpedSmooth):
        bends = kernel.smooth.bends(member.values)
    if kernel.gain:
        tilts = kernel.gain.scales * member.values[kernel.gain.name]
    parts: dict[int, NumberPart | LevelPart] = {}
    places = points.places.vectors.explicit
    for column in dict.fromkeys(encoding.owner.tolist()):
        own = np.flatnonzero(encoding.owner == column)
        if scaling := scalings.get(column):
            at, knots = own[0], np.empty(0)
            if isinstance(trend, Trend):
                knots = np.union1d(trend.knots[at], [-LINE_REACH, 1 + LINE_REACH])
            rows = _moved(blank, column, scaling.low + scaling.span * np.append([0, 1], knots))
            start, end = member.places(rows[:2]).vectors.explicit[:, at].tolist()
            heights = trend_at(rows[2:])
            parts[column] = NumberPart(start, end - start, bends[at], tilts[at], knots, heights)
        else:
            rows = _moved(blank, column, codes[column])
            vectors = member.places(rows).vectors
            private = vectors.implicit.norms if vectors.implicit else np.zeros(len(rows))
            is_untried = (private > 0) & np.isin(codes[column], features[:, column])
            lengths, untried = np.sqrt(private[is_untried]), codes[column][is_untried]
            places = np.hstack([places, (features[:, [column]] == untried) * lengths])
            parts[column] = LevelPart(
                vectors.explicit[:, own],
                (rows[:, [column]] == untried) * lengths,
                np.where(is_untried, 0.0, private),
                (encoding(rows) - encoding.mean)[:, own] @ tilts[own],
                trend_at(rows),
            )
    bumps = None
    if isinstance(peaks, Peaks):
        tops = peaks.tops.squared_distances(points.places.vectors).argmin(axis=1)
        heights = peaks.height[:, None] * (basis(peaks, features).explicit.T @ weights)
        bumps = Bumps(places[tops], peaks.sharpness, heights)
    return ExpandedMember(
        parts,
        places,
        weights,
        points.places.radial,
        points.places.stretch,
        points.places.linear * places.T @ weights,
        blank_trend,
        kernel.level**2 / points.gain @ weights,
        kernel.gain.reach(member.values) if kernel.gain else (0.0, 0.0),
        bumps,
        _quadratic(ridge, features, weights[:, 0], codes),
        _ranked(ridge, features, codes),
    )


def _ranked(ridge: Ridge, features: Floats, codes: dict[int, Floats]) -> Ranked | None:
    member = ridge.member
    term = next((one for one in member.kernel.terms if isinstance(one, RankedCurves)), None)
    if term is None:
        return None
    blank = np.full((1, features.shape[1]), np.nan)
    levels = {
        column: term.placed(member.values, member.rows(_moved(blank, column, values))).factors
        for column, values in codes.items()
    }
    settings = term.placed(member.values, member.rows(features))
    return Ranked(term, settings, member.kernel.encoding.owner.tolist(), levels)


def _quadratic(
    ridge: Ridge, features: Floats, weights: Floats, codes: dict[int, Floats]
) -> Quadratic | None:
    member = ridge.member
    term = next((one for one in member.kernel.terms if isinstance(one, SecondOrder)), None)
    if term is None:
        return None
    sizes, width = term.sizes(member.values, member.stretch), term.encoding.width
    coefficients = sizes**2 * (weights @ term.basis(member.rows(features)))
    of_products, bends = coefficients[1 + width :], np.zeros((width, width))
    bends[term.left, term.right] = of_products
    blank = np.full((1, features.shape[1]), np.nan)
    levels = {
        column: term.coded(member.rows(_moved(blank, column, values)))
        for column, values in codes.items()
        if column in term.encoding.used
    }
    constant = float(coefficients[0] - of_products @ term.product_means)
    return Quadratic(term, levels, constant, coefficients[1 : 1 + width], bends)
