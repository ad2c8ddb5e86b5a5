"""A model of plain numbers and categories, written out so that simple arithmetic can run it.

With s a number scaled to run from 0 to 1 over the training rows, the modelled mean is

    baseline + Σ over members of [gain · (Σᵢ weightᵢ radial(‖place − placeᵢ‖²) + trend) + offset]

where place, ln gain, trend and baseline each have one part for each column. The parts are read
off the fitted model by moving one column of a blank row, so they are all relative to a blank.
It is the mean for a new group, so no group's shift is in it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.base import Floats
from engine.numerics.estimate import Estimate
from engine.numerics.inputs.categories import Categories
from engine.numerics.inputs.numbers import Numbers
from engine.numerics.model import Model
from engine.numerics.ridge import Ridge
from engine.numerics.terms.geometry import Vectors
from engine.numerics.terms.peaks import Peaks
from engine.numerics.terms.ranked_curves import PlacedCurves, RankedCurves
from engine.numerics.terms.second_order import SecondOrder
from engine.numerics.terms.smooth import WarpedSmooth
from engine.numerics.terms.term import Term
from engine.numerics.terms.trend import LINE_REACH, Trend


@dataclass(frozen=True)
class Scaling:
    """s = (x − low) / span, and `blank` where x is missing."""

    low: float
    span: float
    blank: float
    slope: float  # of the linear baseline, in s
    is_held: bool  # s stays within the reach of a stated rise or fall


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
    apart: Floats  # squared distance along a direction that no training row has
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
    levels: dict[int, Floats]  # by a category's column: its places, with the rows of a `LevelPart`


@dataclass(frozen=True, eq=False)
class Member:
    """One ridge, already scaled by the target's spread and its share of the average."""

    parts: dict[int, NumberPart | LevelPart]  # by column, in the order of the coordinates
    places: Floats  # (settings, coordinates)
    weights: Floats  # (settings, outputs)
    radial: Callable[[Floats], Floats]
    stretch: float  # divides every distance
    linear: Floats  # (coordinates, outputs): more trend, straight in the place
    trend: Floats  # (outputs,): of a blank row
    offset: Floats
    reach: tuple[float, float]  # that ln gain is held within
    peaks: tuple[Peaks, Floats] | None  # more trend: bumps, with their (peaks, outputs) heights
    quadratic: Quadratic | None
    ranked: Ranked | None


@dataclass(frozen=True, eq=False)
class ClosedForm:
    scalings: dict[int, Scaling]  # by column
    level_baselines: dict[int, Floats]  # by column, with the rows of a `LevelPart`
    estimate: Estimate | None
    estimate_slope: float
    level: Floats  # (outputs,): the baseline of a blank row, and the target's centre
    members: list[Member]

    @classmethod
    def of(cls, model: Model, levels: Sequence[int]) -> "ClosedForm":
        """`levels` counts each column's; a number has none. The model must be `is_plain`."""
        encoding, features, target = model.spec.encoding, model.settings.features, model.target
        blank = np.full((1, len(levels)), np.nan)

        def baseline(column: int, values: Floats | list[float]) -> Floats:
            return target.baseline(_moved(blank, column, values)) - target.baseline(blank)

        scalings = {}
        stated = dict(model.samples.monotone.signs) if model.samples.monotone else {}
        for at in np.flatnonzero(~encoding.is_level):
            column, span = int(encoding.owner[at]), float(encoding.span[at])
            low = float(np.nanmin(features[:, column]))
            slope = float(np.diff(baseline(column, [low, low + span]))[0])
            scalings[column] = Scaling(low, span, float(encoding.mean[at]), slope, column in stated)
        codes = {c: np.append(np.arange(n + 1.0), np.nan) for c, n in enumerate(levels) if n}
        return cls(
            scalings,
            {column: baseline(column, values) for column, values in codes.items()},
            target.estimate,
            model.estimate_slope,
            model.spec.restore(np.zeros((1, model.settings.y.shape[1])), blank)[0],
            [_member(model, ridge, scalings, codes) for ridge in model.ridges],
        )


def is_plain(model: Model) -> bool:
    """Whether every input is a number, or a category with a coordinate for each level."""
    blocks, features = model.spec.encoding.blocks, model.settings.features
    is_known = all(type(block) in (Numbers, Categories) for block in blocks)
    return is_known and not model.spec.encoding.private(features)


def _moved(blank: Floats, column: int, values: Floats | list[float]) -> Floats:
    rows = np.repeat(blank, len(values), axis=0)
    rows[:, column] = values
    return rows


def _expansion(model: Model, ridge: Ridge) -> tuple[Floats, Floats]:
    """The settings that a ridge's mean sums over, virtual ones included, and their weights."""
    if (found := model.constraints()) is None:
        return model.settings.features, ridge.weights
    on_settings, on_ends = found.pulls[model.ridges.index(ridge)].weights(found.forces)
    features = np.vstack([model.settings.features, model.spec.features(found.ends)])
    return features, np.vstack([ridge.weights + on_settings, on_ends])


def _member(
    model: Model, ridge: Ridge, scalings: dict[int, Scaling], codes: dict[int, Floats]
) -> Member:
    member, kernel, encoding = ridge.member, ridge.member.kernel, model.spec.encoding
    features, weights = _expansion(model, ridge)
    points, weights = member.locate(features), weights * model.settings.spread * member.weight
    blank = np.full((1, model.settings.features.shape[1]), np.nan)
    terms = {type(term): term for term in kernel.terms}
    trend, peaks = terms.get(Trend), terms.get(Peaks)

    def basis(term: Term | None, features: Floats) -> Floats:
        if term is None:
            return features[:, :0]
        (vectors,) = term.locate(member.values, member.rows(features))
        assert isinstance(vectors, Vectors)
        return vectors.explicit

    slopes = basis(trend, features).T @ weights

    def trend_at(features: Floats) -> Floats:
        return (basis(trend, features) - basis(trend, blank)) @ slopes

    bends = tilts = np.zeros(encoding.width)
    if isinstance(kernel.smooth, WarpedSmooth):
        bends = kernel.smooth.bends(member.values)
    if kernel.gain:
        tilts = kernel.gain.scales * member.values[kernel.gain.name]
    parts: dict[int, NumberPart | LevelPart] = {}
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
            parts[column] = LevelPart(
                vectors.explicit[:, own],
                vectors.implicit.norms if vectors.implicit else np.zeros(len(rows)),
                (encoding(rows) - encoding.mean)[:, own] @ tilts[own],
                trend_at(rows),
            )
    bumps = None
    if isinstance(peaks, Peaks):
        bumps = (peaks, peaks.height[:, None] * (basis(peaks, features).T @ weights))
    places = points.places
    return Member(
        parts,
        places.vectors.explicit,
        weights,
        places.radial,
        places.stretch,
        places.linear * places.vectors.explicit.T @ weights,
        basis(trend, blank)[0] @ slopes,
        kernel.level**2 / points.gain @ weights,
        kernel.gain.reach(member.values) if kernel.gain else (0.0, 0.0),
        bumps,
        _quadratic(ridge, features, weights[:, 0], codes),
        _ranked(model, ridge, codes),
    )


def _ranked(model: Model, ridge: Ridge, codes: dict[int, Floats]) -> Ranked | None:
    member, features = ridge.member, model.settings.features
    term = next((one for one in member.kernel.terms if isinstance(one, RankedCurves)), None)
    if term is None:
        return None
    blank = np.full((1, features.shape[1]), np.nan)
    levels = {
        column: term.placed(member.values, member.rows(_moved(blank, column, values))).factors
        for column, values in codes.items()
    }
    return Ranked(term, term.placed(member.values, member.rows(features)), levels)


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
