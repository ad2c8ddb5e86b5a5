"""The kernels that Auto can average: their terms and their priors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base import Floats
from engine.numerics.inputs.block import Private, View
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.kernel import Kernel, noise_parameter, power_parameter
from engine.numerics.terms.blend import BLEND, ROUNDED_BLEND
from engine.numerics.terms.groups import GroupEffect
from engine.numerics.terms.parameters import (
    SHORTEST_LOG_LENGTH,
    Bimodal,
    Normal,
    Parameter,
    Values,
    normal,
)
from engine.numerics.terms.smooth import WarpedSmooth
from engine.numerics.terms.term import Rows
from engine.numerics.terms.tilt import Tilt
from engine.numerics.terms.trend import Trend
from engine.numerics.terms.views import Views

LEVEL = 3**0.5
LENGTH_SD, WEIGHT_SD = 1.2, 3.0  # of a view
STRAIGHT_LENGTH, STRAIGHT_WEIGHT = 4.0, 2.0  # of a spectrum that follows Beer's law


@dataclass(frozen=True)
class Priors:
    """Of a kernel for ordinary columns. Those that err in different ways average well."""

    length: float  # how far the columns' ln lengths may differ
    gain: float  # how fast the signal's size may change across the table
    noise: float  # the same for the noise alone
    trend: float = -1.0  # the centre of the additive trends' ln weight


PRIORS = {
    "steady": Priors(length=0.7, gain=0.0, noise=0.5, trend=-1.5),
    "growing": Priors(length=0.35, gain=0.35, noise=0.0, trend=-3.0),
    "sole": Priors(length=0.5, gain=0.15, noise=0.3),
    "even": Priors(length=0.1, gain=0.0, noise=0.0),
}


def adaptive(training: Rows, priors: Priors) -> Kernel:
    """A length, a warp and a trend for each column. Signal and noise may grow across the table."""
    blend = ROUNDED_BLEND if training.is_centre_point.any() else BLEND
    return Kernel(
        training.encoding,
        WarpedSmooth(training.encoding, priors.length, blend),
        (Trend(training, priors.trend),),
        LEVEL,
        gain=Tilt("gain", training, priors.gain) if priors.gain else None,
        noise_tilt=Tilt("noise tilt", training, priors.noise) if priors.noise else None,
    )


def shared_length(encoding: Encoding) -> Kernel:
    """For many columns: one length for all of them, and a linear part."""
    factor = encoding.width**-0.5
    coordinates = partial(encoding.standardized, scale=factor)
    view = View(encoding.owner, coordinates, partial(_scaled_private, encoding, factor))
    parameters = (
        Parameter("length", normal(1, 1.5), low=SHORTEST_LOG_LENGTH),
        Parameter("weight", normal(0, 5)),
        BLEND,
    )
    return Kernel(encoding, Views([view], encoding.features, parameters))


def _scaled_private(encoding: Encoding, factor: float, features: Floats) -> Private:
    return encoding.private(features).scaled(factor)


def of_structures(encoding: Encoding, views: Sequence[View]) -> Kernel:
    views = sorted(views, key=lambda view: not view.is_radial)
    radial = sum(view.is_radial for view in views)
    lengths = normal(np.log(radial) / 2 + 0.7, LENGTH_SD, radial)
    parameters = (
        Parameter("length", lengths, low=SHORTEST_LOG_LENGTH),
        Parameter("weight", normal(-1 - np.log(len(views)), WEIGHT_SD, len(views))),
        BLEND,
    )
    noise = noise_parameter(normal(-4, 3), start=-4)
    return Kernel(encoding, Views(views, encoding.features, parameters), noise=noise)


def of_spectra(encoding: Encoding, views: Sequence[View]) -> Kernel:
    """Absorbance follows composition smoothly and almost linearly, down to very little noise."""
    views = sorted(views, key=lambda view: not view.is_radial)
    radial = sum(view.is_radial for view in views)
    is_curve = np.array([len(view.columns) > 1 for view in views])
    length = np.full(radial, np.log(radial) / 2 + 1.6)
    weight = np.full(len(views), -4 - np.log(len(views)))
    lengths = Bimodal(length, np.where(is_curve[:radial], STRAIGHT_LENGTH, length), LENGTH_SD)
    weights = Bimodal(weight, np.where(is_curve, STRAIGHT_WEIGHT, weight), WEIGHT_SD)
    parameters = (
        Parameter("length", lengths, low=SHORTEST_LOG_LENGTH),
        Parameter("weight", weights),
        Parameter("blend", Normal(np.array([2.0, -6.0]), np.array([2.0, 3.0]))),
    )
    return Kernel(
        encoding,
        Views(views, encoding.features, parameters),
        power=power_parameter(normal(2, 4)),
        noise=noise_parameter(normal(-7, 4), start=-7),
    )


def with_groups(kernel: Kernel, training: Rows) -> Kernel:
    """With a random effect for each grouping. Unequal groups also move the level."""
    if training.groups is None:
        return kernel
    rows = replace(training, encoding=kernel.encoding)
    effects = [GroupEffect(rows, grouping) for grouping in range(training.groups.shape[1])]
    return replace(kernel, others=(*kernel.others, *effects), level=LEVEL)


def starts_to_screen(kernel: Kernel) -> list[Values]:
    """The usual start, and for a kernel of views also one that is nearly linear."""
    if not isinstance(kernel.smooth, Views):
        return [kernel.start]
    priors = {one.name: one.prior for one in kernel.parameters}
    straight = {name: one.other for name, one in priors.items() if isinstance(one, Bimodal)}
    if not straight:
        straight = {
            "length": np.array([4.0]),
            "weight": np.array([6.5]),
            "blend": np.array([2.0, -5.0]),
        }
    return [kernel.start, kernel.start | straight]
