"""Scans that were taken on different axes, brought to one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Bools, Floats, InputError, limits
from engine.storage.reading.instruments.scan import Scan

WIDEST_GAP = 3.0  # in a scan's usual steps; nothing is made up across a wider one
MOST_POINTS = limits.MAX_COLUMNS - 100  # which leaves room for names and results


def points_per_channel(scan: Scan) -> int:
    """A power of two, so that NMR scans of 32,768 and of 65,536 points come to one grid."""
    size = 1
    while not scan.is_peak_list and len(scan.axis) > size * MOST_POINTS:
        size *= 2
    return size


def binned(scan: Scan) -> Scan:
    """Neighbouring points averaged, if a table could not hold them all. Peaks keep their area."""
    if (size := points_per_channel(scan)) == 1:
        return scan
    channel = np.arange(len(scan.axis)) // size
    counts = np.bincount(channel)
    axis, values = (np.bincount(channel, own) / counts for own in (scan.axis, scan.values))
    return replace(scan, axis=axis, values=values)


def commonest_axis(scans: Sequence[Scan]) -> Floats:
    """For lists of peaks, every whole mass from the lightest to the heaviest."""
    curves = [scan for scan in scans if not scan.is_peak_list]
    if not curves:
        masses = np.concatenate([scan.axis for scan in scans]).round()
        if np.ptp(masses) > limits.MAX_COLUMNS:
            raise InputError(f"The masses span more than {limits.MAX_COLUMNS:,} units.")
        return np.arange(masses.min(), masses.max() + 1)
    extent = Counter(_extent(scan.axis) for scan in curves).most_common(1)[0][0]
    return next(scan.axis for scan in curves if _extent(scan.axis) == extent)


def _extent(axis: Floats) -> tuple[int, str]:
    return len(axis), f"{axis.min():.5g} {axis.max():.5g}"


def is_on(scan: Scan, axis: Floats) -> bool:
    return len(scan.axis) == len(axis) and np.allclose(np.sort(scan.axis), np.sort(axis), 1e-5, 0)


def on_grid(scan: Scan, axis: Floats) -> Floats:
    """Interpolated linearly, and blank wherever the scan did not look."""
    if scan.is_peak_list:
        return _peaks_on_grid(scan, axis)
    order = np.argsort(scan.axis)
    own, values = scan.axis[order], scan.values[order]
    if is_on(scan, axis):
        return values if axis[0] < axis[-1] else values[::-1]
    return np.where(_is_covered(own, axis), np.interp(axis, own, values), np.nan)


def _is_covered(own: Floats, axis: Floats) -> Bools:
    """An end may fall short by half a step, as rounding leaves it."""
    steps = np.diff(own)
    is_covered = (own[0] - steps[0] / 2 <= axis) & (axis <= own[-1] + steps[-1] / 2)
    for gap in np.flatnonzero(steps > WIDEST_GAP * np.quantile(steps, 0.9)):
        is_covered &= (axis <= own[gap]) | (own[gap + 1] <= axis)
    return np.asarray(is_covered)


def _peaks_on_grid(scan: Scan, axis: Floats) -> Floats:
    """Each peak at its whole mass, and zero where none is listed."""
    heights = defaultdict[float, float](float)
    for mass, height in zip(scan.axis.round().tolist(), scan.values.tolist(), strict=True):
        heights[mass] += height
    return np.array([heights[mass] for mass in axis.tolist()], float)


def shortfall(scan: Scan, axis: Floats) -> str:
    """Why the scan does not cover the axis. Empty if it does."""
    if scan.is_peak_list:
        is_whole = np.array_equal(axis, axis.round()) and (np.abs(np.diff(axis)) == 1).all()
        return "" if is_whole else "is a list of peaks, and the others are curves"
    own = np.sort(scan.axis)
    missed = axis[~_is_covered(own, axis)]
    if not len(missed):
        return ""
    if missed.min() < own[0] or own[-1] < missed.max():
        wanted = f"{axis.min():g} to {axis.max():g}"
        return f"runs from {own[0]:g} to {own[-1]:g}, short of the {wanted} that the others cover"
    return f"has nothing from {missed.min():g} to {missed.max():g}"
