"""Which kernels Auto averages. An average of weighted sums of rows is still one."""

from dataclasses import replace

import numpy as np

from engine.base import InputError, Progress
from engine.numerics.auto import curves, kernels, quadratic, spectra, structured
from engine.numerics.auto.screening import screen, screened_rows
from engine.numerics.auto.search import scout, search
from engine.numerics.inputs.encoding import Encoding
from engine.numerics.inputs.layout import MANY, WIDE
from engine.numerics.kernel import Kernel, Member
from engine.numerics.options import Hyperparameters
from engine.numerics.samples import Settings
from engine.numerics.terms.parameters import Values
from engine.numerics.terms.term import Rows
from engine.numerics.threads import side_by_side

PAIR_UP_TO = 350  # settings; with more, one kernel has the evidence to find both effects


def _names(columns: int, settings: int, has_classes: bool) -> list[str]:
    if columns > WIDE:
        return ["shared"]
    if has_classes:  # zeros and ones look noise-free, which tempts a freer kernel to overfit
        return ["even"] if settings > PAIR_UP_TO else ["even", "shared"]
    if settings > PAIR_UP_TO:
        return ["sole"]
    return ["sole", "shared"] if columns > MANY else ["steady", "growing"]


def kernel_named(name: str, training: Rows) -> Kernel:
    """Raises KeyError for a name that these inputs have no kernel for."""
    if spectra.spectra_of(training.encoding):
        kernel = spectra.kernel(name, training)
    elif structured.has_structured(training.encoding):
        kernel = structured.named(name, training)
    elif name == quadratic.NAME:
        kernel = quadratic.kernel(training)
    elif name == curves.NAME:
        kernel = curves.kernel(training)
    elif name == "shared":
        kernel = kernels.shared_length(training.encoding)
    else:
        kernel = kernels.adaptive(training, kernels.PRIORS[name])
    return kernels.with_groups(kernel, training)


def _chosen(
    training: Rows, settings: Settings, seed: int, progress: Progress
) -> dict[str, tuple[Kernel, Values]]:
    """By name, each with its start. The first is the likeliest."""
    encoding, has_classes = training.encoding, settings.y.shape[1] > 1
    if spectra.spectra_of(encoding):
        starts = spectra.likely_kernels(encoding, settings, seed, progress)
        return {name: (kernel_named(name, training), start) for name, start in starts.items()}
    if structured.has_structured(encoding):
        names = structured.names_for_structures(encoding, has_classes)
    else:
        names = _names(len(encoding.used), len(settings), has_classes)
    chosen: dict[str, tuple[Kernel, Values]] = {}
    for name in names:
        kernel = kernel_named(name, training)
        start: Values = kernel.start
        if has_classes and len(encoding.used) > MANY and not structured.has_structured(encoding):
            rows = screened_rows(settings, seed)
            _, start = screen(kernel, kernels.starts_to_screen(kernel), settings, rows)
        chosen[name] = (kernel, start)
    return chosen


def tune(
    encoding: Encoding,
    settings: Settings,
    seed: int,
    progress: Progress,
    warm: Hyperparameters | None = None,
) -> Hyperparameters:
    training = Rows(encoding, settings.features, settings.groups)
    chosen = _chosen(training, settings, seed, progress)

    def tuned(name: str) -> Member:
        kernel, start = chosen[name]
        if settings.is_monotone:
            kernel = replace(kernel, is_cuspless=True)
        earlier = warm.values(name) if warm and name in warm.parameters else {}
        is_warm = kernel.fits(earlier)
        start = earlier if is_warm else kernel.start | dict(start)
        return Member(kernel, search(kernel, start, is_warm, settings, seed, progress))

    found = dict(zip(chosen, side_by_side(tuned, list(chosen), len(settings)), strict=True))
    weights = dict.fromkeys(found, 1 / len(found))

    def admit(name: str, member: Member, share: float) -> None:
        weights.update({other: (1 - share) * weight for other, weight in weights.items()})
        found[name], weights[name] = member, share

    if quadratic.suits(training, settings):
        chosen[quadratic.NAME] = (kernel_named(quadratic.NAME, training), {})
        member = tuned(quadratic.NAME)
        if share := quadratic.weight(member, list(found.values()), settings):
            admit(quadratic.NAME, member, share)
    if curves.suits(training, settings):
        kernel = kernel_named(curves.NAME, training)
        chosen[curves.NAME] = (kernel, {})
        # A search hardly moves this one's misses, so only a member that has earned a share has one.
        if share := curves.weight(Member(kernel, kernel.start), list(found.values()), settings):
            admit(curves.NAME, tuned(curves.NAME), share)
    return _as_hyperparameters(found, weights, settings)


def scouted(
    encoding: Encoding, settings: Settings, size: int, seed: int, progress: Progress
) -> Hyperparameters:
    """Where to start `tune` on `size` settings of plain columns, among them these."""
    training, found = Rows(encoding, settings.features, settings.groups), {}
    for name in _names(len(encoding.used), size, has_classes=False):
        kernel = kernel_named(name, training)
        found[name] = Member(kernel, scout(kernel, settings, seed, progress))
    return _as_hyperparameters(found, dict.fromkeys(found, 1 / len(found)), settings)


def _as_hyperparameters(
    found: dict[str, Member], weights: dict[str, float], settings: Settings
) -> Hyperparameters:
    lead = next(iter(found.values()))
    lengths = lead.lengths
    known = 0.0 if settings.variance is None else np.median(settings.variance) / lead.amplitude**2
    return Hyperparameters(
        sigma=float(np.exp(np.log(lengths[np.isfinite(lengths)]).mean())),
        lam=float(np.exp(lead.values["noise"][0]) + known),
        parameters={
            name: {key: tuple(vector.tolist()) for key, vector in member.values.items()}
            for name, member in found.items()
        },
        weights=weights,
    )


def members(training: Rows, tuned: Hyperparameters) -> list[Member]:
    damaged = InputError("The project's saved tuning is damaged. Change the seed to tune anew.")
    try:
        found = [
            Member(kernel_named(name, training), tuned.values(name), tuned.weights[name])
            for name in tuned.parameters
        ]
    except KeyError:
        raise damaged from None
    if not found or not all(member.kernel.fits(member.values) for member in found):
        raise damaged
    return found
