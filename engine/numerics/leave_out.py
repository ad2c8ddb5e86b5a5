"""Predictions for each group of settings from all the others, in closed form."""

from collections.abc import Callable

import numpy as np

from engine.base import Floats, Ints, Progress, share, silent
from engine.numerics import lapack
from engine.numerics.model import Model, Posterior


def leave_groups_out(model: Model, group: Ints, progress: Progress = silent) -> Posterior:
    """Per training row. `group` is per setting. Even the average leaves the group out."""
    settings = model.settings
    groups = None if len(np.unique(group)) == len(group) else _members(group)
    row_y = (model.spec.modelled - settings.centre) / settings.spread
    shares = np.bincount(settings.of_row, settings.centre_share)
    totals = np.zeros_like(settings.y)
    np.add.at(totals, settings.of_row, settings.centre_share[:, None] * row_y)
    means = np.zeros((len(model.ridges), *settings.y.shape))
    latents, noises = np.zeros((2, len(model.ridges), len(settings)))
    for index, ridge in enumerate(model.ridges):
        gain, parts = ridge.points.gain, len(model.ridges)
        level = lapack.solve(ridge.factor, 1 / gain)[0]
        step = share(progress, index / parts, (index + 1) / parts)
        if groups is None:
            latents[index] = 1 / ridge.inverse_diagonal(step)
            centre = -totals / np.maximum(1 - shares, 1e-9)[:, None]
            miss = latents[index, :, None] * (ridge.weights - level[:, None] * centre)
            means[index] = settings.y - gain[:, None] * miss
        else:
            for own, block in zip(groups, ridge.inverse_blocks(groups, step), strict=True):
                covariance = np.linalg.inv(block)
                centre = -totals[own].sum(axis=0) / max(1 - shares[own].sum(), 1e-9)
                miss = covariance @ (ridge.weights[own] - level[own, None] * centre)
                means[index, own] = settings.y[own] - gain[own, None] * miss
                latents[index, own] = covariance.diagonal()
        size = ridge.power * gain**2
        latents[index] = size * np.maximum(latents[index] - ridge.diagonal, 0)
        noises[index] = size * ridge.points.noise * ridge.lam_factor
    spec = model.spec
    latent = (spec.average(latents) + spec.disagreement(means))[settings.of_row]
    noise = spec.average(noises)[settings.of_row] + model.known_variance
    return Posterior(
        spec.restore(spec.average(means)[settings.of_row], model.samples.x),
        settings.spread * np.sqrt(latent),
        settings.spread * np.sqrt(latent + noise),
    )


def _members(group: Ints) -> list[Ints]:
    order = np.argsort(group, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(group[order])) + 1), key=lambda g: g[0])


def leave_one_out(model: Model, progress: Progress = silent) -> Posterior:
    return leave_groups_out(model, np.arange(len(model.settings)), progress)


def leave_sample_out(model: Model) -> Posterior:
    """Scans share one lab value, so none may confirm another. Other settings go out one by one."""
    group = np.arange(len(model.settings))
    if (sample := model.samples.tied) is not None and model.samples.has_scans:
        group[model.settings.of_row] = sample
    return leave_groups_out(model, group)


def left_out_mean(
    model: Model, group: Ints, setting: int
) -> Callable[[Floats, Ints | None], Floats]:
    """`Model.mean`, as it would be without the group of this setting."""
    settings, own = model.settings, np.flatnonzero(group == group[setting])
    shares = settings.centre_share * (group[settings.of_row] != group[setting])
    centre = shares @ (model.spec.modelled - settings.centre) / settings.spread / shares.sum()
    weights = []
    for ridge in model.ridges:
        level = lapack.solve(ridge.factor, 1 / ridge.points.gain)
        # Not from a kept inverse: the kernel would magnify its rounding to the size of a miss.
        inverse = lapack.solve(ridge.factor, np.arange(len(settings)) == own[:, None])
        recentred = ridge.weights - level.T * centre
        weights.append(recentred - inverse.T @ np.linalg.solve(inverse[:, own], recentred[own]))

    def mean(x: Floats, groups: Ints | None) -> Floats:
        pairs = zip(model.ask(x, groups), weights, strict=True)
        parts = [answer.points.gain[:, None] * (answer.kernel @ w) for answer, w in pairs]
        return model.spec.restore(centre + model.spec.average(parts), x)

    return mean


def left_out_influence(model: Model, group: Ints, asked: Ints) -> Floats:
    """(asked settings, training rows): the influences on leave-group-out predictions."""
    settings = model.settings
    own = np.flatnonzero(np.isin(group, group[asked]))
    together = group[own, None] == group[own]
    leverage = np.zeros((len(asked), len(settings)))
    for ridge in model.ridges:
        inverse, gain = ridge.inverse_rows(own), ridge.points.gain
        mix = np.linalg.solve(inverse[:, own] * together, (own[:, None] == asked) * gain[asked])
        leverage -= ridge.member.weight * mix.T @ inverse / gain
    is_other = group != group[asked, None]
    leverage *= is_other
    others = is_other[:, settings.of_row] * settings.centre_share
    average = (1 - leverage.sum(axis=1, keepdims=True)) / others.sum(axis=1, keepdims=True)
    return np.asarray(leverage[:, settings.of_row] * settings.row_share + others * average)


def left_one_out_shares(model: Model, others: Ints, progress: Progress) -> Floats:
    """(settings, k): the shares of these other settings in each one's leave-one-out prediction.

    It is `left_out_influence`, summed by setting, from only the entries of A⁻¹ that it needs.
    """
    settings, own = model.settings, np.arange(len(others))
    leverage, total = np.zeros(others.shape), np.zeros(len(others))
    for index, ridge in enumerate(model.ridges):
        step = share(progress, index / len(model.ridges), (index + 1) / len(model.ridges))
        gain, entries = ridge.points.gain, ridge.inverse_entries(np.c_[own, others], step)
        scale = ridge.member.weight * gain / entries[:, 0]
        leverage -= scale[:, None] * entries[:, 1:] / gain[others]
        total += ridge.member.weight - scale * lapack.solve(ridge.factor, 1 / gain)[0]
    in_average = np.bincount(settings.of_row, settings.centre_share)
    average = (1 - total) / (in_average.sum() - in_average)
    return np.asarray(leverage + average[:, None] * in_average[others])
