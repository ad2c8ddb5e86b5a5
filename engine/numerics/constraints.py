"""Make the mean monotone, by virtual observations of the difference between pairs of settings.

This is a cutting-plane method. Each round looks along random lines for drops, adds their ends as
pairs, and finds the likeliest mean that rises over every pair. The pairs that bind act as exact
observations, so the mean stays a weighted sum of rows. They narrow no interval.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, share
from engine.numerics import lapack
from engine.numerics.kernel import Points
from engine.numerics.monotone import ProbeLines
from engine.numerics.ridge import Answer, Ridge
from engine.numerics.samples import Samples

# The rise asked of a new pair, in its SD given the rows and the pairs before it. Pairs that were
# merely levelled would leave dips all around them, and a larger margin would tilt a plateau.
MARGIN = 0.1
TOLERANCE = 1e-4  # a drop that is let be, in SDs of the results
SLIGHT = 2e-3  # by so much more, it is mended, but is no reason to look for others
# Every pair slows every later round, and a flat result has no end of tiny dips. So the tolerance
# grows with the square of the number of pairs, and has doubled at this many.
FEW_PAIRS = 25
FEW_INPUTS = 2  # with no more, the dips do run out, and each would show in a profile
NEW_PAIRS, FOLLOWED_UP = 40, 10  # the worst drops of a round
BATCH = 512  # points between two chances to cancel
JITTERS = (1e-8, 1e-6, 1e-4, 1e-2, 1.0)  # of each pair's variance


@dataclass(frozen=True)
class Effort:
    lines: int  # per round and stated column
    rounds: int
    patience: int  # rounds in a row with no more than a slight drop


QUICK, THOROUGH = Effort(24, 4, 1), Effort(64, 100, 20)


def rises(at_ends: Floats) -> Floats:
    """Per pair, from values at each pair's start and end in turn."""
    return at_ends[1::2] - at_ends[::2]


def _ends_of(pairs: Ints) -> Ints:
    return np.column_stack([2 * pairs, 2 * pairs + 1]).ravel()


@dataclass(frozen=True, eq=False)
class Pull:
    """How some pairs move one ridge."""

    ridge: Ridge
    ends: Points
    shared: Floats  # (pairs, settings): the kernel between each rise and each setting
    solved: Floats  # the same, times A⁻¹

    @classmethod
    def of(cls, ridge: Ridge, answer: Answer) -> "Pull":
        """`answer` is the ridge's, at the ends."""
        shared = rises(answer.kernel * answer.points.gain[:, None])
        return cls(ridge, answer.points, shared, lapack.solve(ridge.factor, shared))

    def take(self, pairs: Ints) -> "Pull":
        ends = self.ends.take(_ends_of(pairs))
        return replace(self, ends=ends, shared=self.shared[pairs], solved=self.solved[pairs])

    def covariance(self) -> Floats:
        """(pairs, pairs): of the rises, given the measured rows."""
        prior = self.ends.between(self.ends) * np.outer(self.ends.gain, self.ends.gain)
        return self.ridge.power * (rises(rises(prior).T) - self.shared @ self.solved.T)

    def weights(self, forces: Floats) -> tuple[Floats, Floats]:
        """What `forces`, (pairs, columns), add to the ridge's weights, and put on the ends."""
        forces = self.ridge.power * forces
        signed = np.stack([-forces, forces], axis=1).reshape(-1, forces.shape[1])
        return -self.solved.T @ forces, self.ends.gain[:, None] * signed

    def shift(self, answer: Answer, forces: Floats) -> Floats:
        on_settings, on_ends = self.weights(forces)
        moved = answer.kernel @ on_settings + answer.points.between(self.ends) @ on_ends
        return answer.points.gain[:, None] * moved


@dataclass(frozen=True, eq=False)
class Constraints:
    """The pairs that bind. Everything is on the ridges' scale."""

    ends: Floats  # (2 × pairs, columns of x)
    pulls: tuple[Pull, ...]  # per ridge
    covariance: Floats  # of the rises
    margins: Floats
    forces: Floats  # (pairs, 1): the Lagrange multipliers

    def shift(self, answers: Sequence[Answer], forces: Floats | None = None) -> Floats:
        """(queries, columns of `forces`): what they add to the mean."""
        forces = self.forces if forces is None else forces
        both = zip(self.pulls, answers, strict=True)
        parts = [pull.ridge.member.weight * pull.shift(answer, forces) for pull, answer in both]
        return np.asarray(sum(parts))

    def leverage(self, answers: Sequence[Answer]) -> Floats:
        """(queries, pairs): the shift is this times what each pair's rise lacks of its margin."""
        return self.shift(answers, np.linalg.inv(self.covariance).astype(float))


# Gives each ridge's answer at some rows, and the mean there, (rows,), with any baseline.
Ask = Callable[[Floats], tuple[list[Answer], Floats]]


def constrain(
    ridges: Sequence[Ridge], ask: Ask, samples: Samples, progress: Progress
) -> Constraints | None:
    """None if the mean has no drop to begin with."""
    if (monotone := samples.monotone) is None:
        return None
    lines, effort = ProbeLines(monotone, samples), THOROUGH if monotone.is_thorough else QUICK
    found: Constraints | None = None
    near, clean = samples.x[:0], 0
    for done in range(effort.rounds if lines.signs else 0):
        step = share(progress, done / effort.rounds, (done + 1) / effort.rounds)
        tolerance = _tolerance(found) if len(samples.inputs) > FEW_INPUTS else TOLERANCE
        drawn = [lines.draw(effort.lines, column, sign, near) for column, sign in lines.signs]
        ends, worst = worst_drops(drawn, partial(_mean, ask, found, step), tolerance)
        if len(ends):
            found, near = _solved(ridges, ask, found, ends), ends[: 2 * FOLLOWED_UP]
        clean = 0 if worst > tolerance + SLIGHT else clean + 1
        if clean == effort.patience:
            break
    return found


def _mean(ask: Ask, found: Constraints | None, progress: Progress, x: Floats) -> Floats:
    parts = []
    for top in range(0, len(x), BATCH):
        progress(0, "Solving")
        answers, free = ask(x[top : top + BATCH])
        parts.append(free + found.shift(answers)[:, 0] if found else free)
    return np.concatenate(parts)


def _tolerance(found: Constraints | None) -> float:
    pairs = len(found.margins) if found else 0
    return TOLERANCE * (1 + (pairs / FEW_PAIRS) ** 2)


def worst_drops(
    drawn: Sequence[Floats], mean: Callable[[Floats], Floats], tolerance: float = TOLERANCE
) -> tuple[Floats, float]:
    """The top and foot of each stretch along which the mean falls, and the first one's size."""
    pairs, sizes = [], []
    for x in drawn:
        height = mean(x.reshape(-1, x.shape[2])).reshape(x.shape[:2])
        is_falling = np.pad(np.diff(height, axis=1) <= 0, ((0, 0), (1, 1)))
        turns = np.diff(is_falling.astype(int), axis=1)
        (line, top), (_, foot) = np.nonzero(turns == 1), np.nonzero(turns == -1)
        pairs.append(np.stack([x[line, top], x[line, foot]], axis=1))
        sizes.append(height[line, top] - height[line, foot])
    size = np.concatenate(sizes)
    worst = np.argsort(-size, kind="stable")[: min(NEW_PAIRS, np.sum(size > tolerance))]
    return np.concatenate(pairs)[worst].reshape(-1, drawn[0].shape[2]), float(size.max(initial=0))


def _solved(
    ridges: Sequence[Ridge], ask: Ask, earlier: Constraints | None, ends: Floats
) -> Constraints:
    """The dual of the quadratic programme is a non-negative least squares in the forces."""
    from scipy.optimize import nnls

    if earlier:
        ends = np.vstack([earlier.ends, ends])
    answers, free = ask(ends)
    pulls = [Pull.of(ridge, answer) for ridge, answer in zip(ridges, answers, strict=True)]
    covariance = np.asarray(sum(pull.ridge.member.weight * pull.covariance() for pull in pulls))
    sd = np.sqrt(np.maximum(covariance.diagonal(), TOLERANCE**2))
    root = _root(covariance / np.outer(sd, sd))
    margins = MARGIN * sd * root.diagonal()
    if earlier:
        margins[: len(earlier.margins)] = earlier.margins
    lacking = lapack.whiten(root, ((margins - rises(free)) / sd)[None])[0]
    forces = nnls(root.T, lacking, maxiter=30 * len(sd))[0] / sd
    binding = np.flatnonzero(forces)
    kept = root[binding] * sd[binding, None]
    return Constraints(
        ends[_ends_of(binding)],
        tuple(pull.take(binding) for pull in pulls),
        kept @ kept.T,
        margins[binding],
        forces[binding, None],
    )


def _root(correlation: Floats) -> Floats:
    """Its Cholesky factor. Rounding can leave it indefinite where the rows pin a rise down."""
    for jitter in JITTERS:
        with suppress(np.linalg.LinAlgError):
            root = np.linalg.cholesky(correlation + jitter * np.eye(len(correlation)))
            return np.ascontiguousarray(root, float)
    raise InputError("The model cannot be made to only rise or fall. Withdraw that, or raise λ.")
