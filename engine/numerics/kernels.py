"""The radial kernels of the Textbook model. Menus, tuning, reports and tests iterate over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.base import Floats, InputError

FARTHEST = 80.0  # exp(-80) is nothing, and going on to denormal numbers is very slow


@dataclass(frozen=True)
class Shape:
    """A kernel's further parameter."""

    symbol: str
    default: float
    low: float
    high: float


@dataclass(frozen=True)
class RadialKernel:
    """A function of s = r², where r is the Euclidean distance over σ, and of its shape."""

    title: str
    formula: str
    value: Callable[[Floats, float], Floats]
    shape: Shape | None = None
    max_dimensions: float = math.inf  # beyond this it is not positive definite


def decay(exponent: Floats) -> Floats:
    return np.exp(-np.minimum(exponent, FARTHEST))


def _matern(s: Floats, nu: float) -> Floats:
    from scipy.special import kv

    z = np.clip(np.sqrt(2 * nu * s), 1e-20, FARTHEST)
    return np.asarray(2 ** (1 - nu) / math.gamma(nu) * z**nu * kv(nu, z))


def _compact(polynomial: Callable[[Floats], Floats]) -> Callable[[Floats, float], Floats]:
    return lambda s, _: polynomial(np.sqrt(np.minimum(s, 1)))


KERNELS = {
    "gaussian": RadialKernel("Gaussian", "exp(−r²)", lambda s, _: decay(s)),
    "exponential": RadialKernel("Exponential", "exp(−r)", lambda s, _: decay(np.sqrt(s))),
    "matern32": RadialKernel(
        "Matérn 3/2",
        "(1 + √3 r) exp(−√3 r)",
        lambda s, _: (1 + (z := np.sqrt(3 * s).clip(max=FARTHEST))) * decay(z),
    ),
    "matern52": RadialKernel(
        "Matérn 5/2",
        "(1 + √5 r + 5r²/3) exp(−√5 r)",
        lambda s, _: (1 + (z := np.sqrt(5 * s).clip(max=FARTHEST)) + z * z / 3) * decay(z),
    ),
    "matern": RadialKernel(
        "Matérn ν", "2^(1−ν) z^ν K_ν(z) / Γ(ν), z = √(2ν) r", _matern, Shape("ν", 1.0, 0.25, 10.0)
    ),
    "rational_quadratic": RadialKernel(
        "Rational quadratic",
        "(1 + r²/2α)^−α",
        lambda s, alpha: (1 + s / (2 * alpha)) ** -alpha,
        Shape("α", 2.0, 0.05, 20.0),
    ),
    "cauchy": RadialKernel("Cauchy", "1 / (1 + r²)", lambda s, _: 1 / (1 + s)),
    "generalized_cauchy": RadialKernel(
        "Generalised Cauchy",
        "(1 + r^p)^(−2/p)",
        lambda s, power: (1 + s ** (power / 2)) ** (-2 / power),
        Shape("p", 1.5, 0.1, 2.0),
    ),
    "inverse_multiquadric": RadialKernel(
        "Inverse multiquadric", "1 / √(1 + r²)", lambda s, _: 1 / np.sqrt(1 + s)
    ),
    "powered_exponential": RadialKernel(
        "Powered exponential",
        "exp(−r^p)",
        lambda s, power: decay(s ** (power / 2)),
        Shape("p", 1.5, 0.1, 2.0),
    ),
    "wendland0": RadialKernel(
        "Wendland C⁰", "(1 − r)² for r < 1", _compact(lambda r: (1 - r) ** 2), max_dimensions=3
    ),
    "wendland2": RadialKernel(
        "Wendland C²",
        "(1 − r)⁴ (4r + 1) for r < 1",
        _compact(lambda r: (1 - r) ** 4 * (4 * r + 1)),
        max_dimensions=3,
    ),
    "wendland4": RadialKernel(
        "Wendland C⁴",
        "(1 − r)⁶ (35r² + 18r + 3) / 3 for r < 1",
        _compact(lambda r: (1 - r) ** 6 * (35 * r * r + 18 * r + 3) / 3),
        max_dimensions=3,
    ),
    "spherical": RadialKernel(
        "Spherical",
        "1 − 3r/2 + r³/2 for r < 1",
        _compact(lambda r: 1 - 1.5 * r + 0.5 * r**3),
        max_dimensions=3,
    ),
    "wave": RadialKernel(
        "Wave", "sin(r) / r", lambda s, _: np.sinc(np.sqrt(s) / np.pi), max_dimensions=3
    ),
}


def radial_kernel(name: str, shape: float | None, dimensions: int) -> Callable[[Floats], Floats]:
    """The named kernel as a function of s, if it is valid for these features."""
    if name not in KERNELS:
        raise InputError(f"There is no kernel “{name}”. Choose from {', '.join(KERNELS)}.")
    kernel = KERNELS[name]
    if dimensions > kernel.max_dimensions:
        raise InputError(
            f"The {kernel.title} kernel is valid in up to {kernel.max_dimensions} dimensions, "
            f"and these features have {dimensions}. Choose another kernel."
        )
    allowed = kernel.shape or Shape("", 0.0, -math.inf, math.inf)
    chosen = allowed.default if shape is None else shape
    if not allowed.low <= chosen <= allowed.high:
        raise InputError(f"{allowed.symbol} must be from {allowed.low:g} to {allowed.high:g}.")
    return partial(_value, name, chosen)


def _value(name: str, shape: float, squared: Floats) -> Floats:
    return KERNELS[name].value(squared, shape)
