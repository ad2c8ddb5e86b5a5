"""What a spectrum's values are: absorbance, transmittance or its percentage."""

import numpy as np

from engine.base import Floats

ORDINATES = {"absorbance": "Absorbance", "transmittance": "Transmittance", "percent": "%T"}
OTHER = "other"  # such as counts, which cannot be converted
CLEAR = {"transmittance": 1.0, "percent": 100.0}  # what a sample that absorbs nothing reads
LEAST_TRANSMITTANCE = 1e-5  # noise takes an opaque band to zero or below, which has no logarithm
HIGHEST_ABSORBANCE = 8.0
OVERSHOOT = 0.15  # of the scale: how far noise and a poor background take a transmittance beyond it


def converted(values: Floats, given: str, wanted: str) -> Floats:
    """A = −log₁₀ T. Any other name leaves the values as they are."""
    if given == wanted or not {given, wanted} <= ORDINATES.keys():
        return values
    if given == "absorbance":
        return np.asarray(CLEAR[wanted] * 10 ** -np.maximum(values, -HIGHEST_ABSORBANCE))
    transmittance = values / CLEAR[given]
    if wanted == "absorbance":
        return np.asarray(-np.log10(np.maximum(transmittance, LEAST_TRANSMITTANCE)))
    return transmittance * CLEAR[wanted]


def ordinate_text(ordinate: str) -> str:
    return "percent transmittance" if ordinate == "percent" else ordinate


def likely_ordinate(curves: Floats, quantity: str = "") -> str:
    """By the `quantity` that a file names, or else by (rows, channels) values and their bands.

    Files write a transmittance as a fraction or in percent, and do not say which.
    """
    if quantity == "absorbance":
        return quantity
    if quantity in ("transmittance", "reflectance"):  # log(1/R) is NIR's absorbance
        return "percent" if np.nanquantile(curves, 0.75) > 1 + 4 * OVERSHOOT else "transmittance"
    curves = curves[~np.isnan(curves).any(axis=1)]
    if not len(curves):
        return OTHER
    typical = np.median(curves, axis=0)
    low, high = np.quantile(typical, [0.01, 0.99])
    points_down = _points_down(typical)
    for name, clear in CLEAR.items():
        fits = low > -OVERSHOOT * clear and OVERSHOOT * clear < high < (1 + OVERSHOOT) * clear
        # Bands that absorb nearly all are blunt, but what lies between them is clear.
        has_ceiling = np.mean(np.abs(typical / clear - 1) < 0.05) > 0.15 and high < 1.05 * clear
        if fits and (points_down or has_ceiling):
            return name
    if points_down:
        return OTHER
    return "absorbance" if low > -1 and high < HIGHEST_ABSORBANCE else OTHER


def _points_down(curve: Floats) -> bool:
    """A band's tip is sharper than its feet, so it lies further from the running mean."""
    width = max(len(curve) // 8, 3) | 1
    running = np.convolve(curve, np.ones(width) / width, "valid")
    detail = curve[width // 2 : -(width // 2)] - running
    return bool(np.sum(detail**3) < 0)
