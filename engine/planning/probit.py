"""Gaussian-process classification with a probit likelihood, by expectation propagation (EP)."""

import numpy as np

from engine.base import Bools, Floats
from engine.numerics import lapack

SWEEPS, DAMPING = 14, 0.6


class Probit:
    """A run works where a latent function, plus unit noise, is positive.

    Even there, the share `lapse_rate` fails for reasons that have nothing to do with the setting.
    """

    def __init__(self, gram: Floats, has_worked: Bools, lapse_rate: float) -> None:
        self._lapse_rate = lapse_rate
        self._precision, self._shift = np.zeros((2, len(gram)))  # of each row's Gaussian site
        for _ in range(SWEEPS):
            self._solve(gram)
            likelihood = self._update_sites(gram, has_worked)
        self._solve(gram)
        self.log_score = float(np.log(likelihood).sum())  # each row predicted from the others

    def chance(self, cross: Floats, prior_variance: Floats) -> Floats:
        """Per query, from its kernel with the rows. Far from them all, it tends to the prior's."""
        from scipy.special import ndtr

        mean, variance = self._latent(cross, prior_variance)
        return np.asarray((1 - self._lapse_rate) * ndtr(mean / np.sqrt(1 + variance)))

    def _solve(self, gram: Floats) -> None:
        root = np.sqrt(self._precision)
        self._factor = np.eye(len(gram)) + root[:, None] * gram * root
        lapack.factorize(self._factor)
        explained = lapack.solve(self._factor, (root * (gram @ self._shift))[None])[0]
        self._weights = self._shift - root * explained

    def _latent(self, cross: Floats, prior_variance: Floats) -> tuple[Floats, Floats]:
        whitened = lapack.whiten(self._factor, cross * np.sqrt(self._precision))
        return cross @ self._weights, np.maximum(prior_variance - (whitened**2).sum(axis=1), 1e-9)

    def _update_sites(self, gram: Floats, has_worked: Bools) -> Floats:
        """Matches every site's moments at once. Returns each row's likelihood under its cavity."""
        from scipy.special import ndtr

        mean, variance = self._latent(gram, gram.diagonal())
        cavity_variance = 1 / np.maximum(1 / variance - self._precision, 1e-9)
        cavity_mean = cavity_variance * (mean / variance - self._shift)
        sign, width = np.where(has_worked, 1.0, -1.0), np.sqrt(1 + cavity_variance)
        z = (sign * cavity_mean / width).clip(-8, 8)
        likelihood = (1 - self._lapse_rate) * ndtr(z) + self._lapse_rate * ~has_worked
        ratio = (1 - self._lapse_rate) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) / likelihood
        matched_mean = cavity_mean + sign * cavity_variance * ratio / width
        matched_variance = cavity_variance - (cavity_variance / width) ** 2 * ratio * (z + ratio)
        precision = np.maximum(1 / matched_variance - 1 / cavity_variance, 1e-6)
        shift = matched_mean * (precision + 1 / cavity_variance) - cavity_mean / cavity_variance
        self._precision += DAMPING * (precision - self._precision)
        self._shift += DAMPING * (shift - self._shift)
        return np.asarray(likelihood)
