"""I-optimal designs by coordinate exchange: the least mean variance of a polynomial's prediction.

Blocks are random effects, so the information is that of generalised least squares. With fewer
runs than terms, the interactions get a prior (a Bayesian design, after DuMouchel and Jones).
The search is from random starts, then by iterated local search, for a fixed amount of work.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.base import Floats, InputError, Ints, Progress
from engine.base.phrases import listing
from engine.explanation.effects_table import MOST_FACTORS
from engine.numerics.threads import one_blas_thread
from engine.planning.designs.coding import tied, varying
from engine.planning.designs.moves import Moves, is_alike
from engine.planning.designs.polynomial import DesignModel

MOST_RUNS = 500
# The variance between blocks, over that within. Plain blocks are analysed as fixed, which is large.
WHOLE_PLOT_VARIANCE, BLOCK_VARIANCE = 1.0, 10.0
RIDGE = 1e-4  # lets a singular start be improved
BUDGET = 15_000  # of work, in visits to one run of a small design
RESTARTING = 0.3  # the share of it that goes on random starts
PERTURBED = 3  # runs
MOST_SWEEPS = 12
WORTHWHILE = 0.01  # the gain for which a design gives up its few, round levels


@dataclass(frozen=True, eq=False)
class DesignProblem:
    model: DesignModel
    blocks: Ints  # per run; each run is a block of its own if there are none
    hard: tuple[int, ...]
    earlier: Floats  # runs that count, and cannot be changed

    @property
    def earlier_rank(self) -> int:
        return self.model.rank(self.earlier)

    def check(self) -> None:
        """Refuses what no design could do, and says what would."""
        model, runs = self.model, len(self.blocks)
        if runs > MOST_RUNS:
            raise InputError(
                f"An optimal design has at most {MOST_RUNS} runs. Choose a space-filling one."
            )
        least = int((~model.is_interaction).sum()) - self.earlier_rank
        if runs < least:
            raise InputError(
                f"An optimal design for these factors needs at least {least} runs, and "
                f"{len(model) - self.earlier_rank} to tell every term apart. Add runs, or leave "
                "out a factor."
            )
        needed, count = model.terms_in(self.hard), int(self.blocks.max()) + 1
        if self.hard and count < needed and not len(self.earlier):
            names = listing([model.region.fields[column].name for column in self.hard])
            size = (runs - 1) // (needed - 1)
            smaller = f", or make at most {size} in each" if size > 1 else ""
            raise InputError(
                f"To learn about {names} takes at least {needed} days or batches, and these runs "
                f"fill {count}. Add runs{smaller}."
            )


def optimal(problem: DesignProblem, random: np.random.Generator, progress: Progress) -> Floats:
    """(runs, fields), in the problem's blocks."""
    problem.check()
    with one_blas_thread():
        search = _Exchange(problem, Moves(problem.model, problem.hard, 3, 7), progress)
        best, least = search.descend(_random_start(problem, random))
        while search.work < BUDGET:
            start = _random_start(problem, random)
            if search.work > RESTARTING * BUDGET:
                start = _perturbed(problem, best, start, random)
            x, variance = search.descend(start)
            if variance < least:
                best, least = x, variance
        if len(varying(problem.model.region)) > MOST_FACTORS:
            return best  # so many factors get an effects table only if they have few levels
        search.moves = Moves(problem.model, problem.hard, 21, 21)
        x, variance = search.descend(best, sweeps=4)
    return x if variance < (1 - WORTHWHILE) * least else best


def _random_start(problem: DesignProblem, random: np.random.Generator) -> Floats:
    region, hard = problem.model.region, list(problem.hard)
    x = random.choice(problem.model.pool, len(problem.blocks))
    if not hard:
        return x
    leaders = x[np.unique(problem.blocks, return_index=True)[1]][problem.blocks]
    x[:, hard] = leaders[:, hard]
    is_barred = ~region.allows(region.complete(x))
    for column in tied(region):
        x[is_barred, column] = leaders[is_barred, column]
    return region.complete(x)


def _perturbed(
    problem: DesignProblem, x: Floats, other: Floats, random: np.random.Generator
) -> Floats:
    """With a few runs taken from another design; or with hard factors, a whole block."""
    rows = random.integers(len(x), size=PERTURBED)
    if problem.hard:
        rows = np.flatnonzero(problem.blocks == problem.blocks[rows[0]])
    x = x.copy()
    x[rows] = other[rows]
    return x


class _Exchange:
    """Coordinate exchange: improves a design one run at a time, and counts its work."""

    def __init__(self, problem: DesignProblem, moves: Moves, progress: Progress) -> None:
        self._problem, self.moves, self._progress = problem, moves, progress
        model, blocks = problem.model, problem.blocks
        self._members = [np.flatnonzero(blocks == own) for own in range(blocks.max() + 1)]
        self._variance_ratio = WHOLE_PLOT_VARIANCE if problem.hard else BLOCK_VARIANCE
        if len(self._members) == len(blocks):
            self._variance_ratio = 0.0
        # Repeats belong in different blocks, unless three levels are too few to fill one.
        easy = [axis for c, axis in model.region.axes.items() if c not in problem.hard]
        variety = math.prod(len(axis.codes) or min(len(axis.grid), 3) for axis in easy)
        self._keeps_apart = 1 < len(self._members[0]) <= variety
        is_short = len(blocks) + problem.earlier_rank < len(model)
        precision = np.where(model.is_interaction & is_short, 1.0, RIDGE)
        known = model.matrix(problem.earlier)
        self._prior = model.root.T @ (precision[:, None] * model.root) + known.T @ known
        self._moments = model.root.T @ model.root
        self._steps = 0

    @property
    def work(self) -> float:
        """Counted and not timed, so that a seed gives the same design on any machine."""
        model, size = self._problem.model, len(self.moves) * len(self._problem.model)
        building = 4 + 2 * len(model.region.rules) + size / 3000
        return self._steps * (1 + size * len(model) / 2e5) + self.moves.built * building

    def descend(self, start: Floats, sweeps: int = MOST_SWEEPS) -> tuple[Floats, float]:
        """A design that no single move improves, and its mean variance."""
        self._x, self._terms = start.copy(), self._problem.model.matrix(start)
        shares = (self._block_information(self._terms[rows]) for rows in self._members)
        self._set_information(sum(shares, self._prior))
        for _ in range(sweeps):
            self._progress(min(self.work / BUDGET, 1), "Optimising the design")
            before = self._variance
            for rows in self._members:
                if self._problem.hard:
                    self._improve_block(rows)
                for run in rows.tolist():
                    self._improve_run(run, rows)
            if self._variance > before * (1 - 1e-4):
                break
        return self._x, self._variance

    def _set_information(self, information: Floats) -> None:
        self._information, self._covariance = information, np.asarray(np.linalg.inv(information))
        spread = self._covariance @ self._moments
        self._variance, self._leverage = float(np.trace(spread)), spread @ self._covariance
        self._steps += 1

    def _block_information(self, terms: Floats) -> Floats:
        """`terms` is (…, runs, terms). A block's shift hides a part of what its runs share."""
        sums = terms.sum(axis=-2, keepdims=True)
        shrinkage = self._variance_ratio / (1 + self._variance_ratio * terms.shape[-2])
        return np.asarray(terms.swapaxes(-1, -2) @ terms - shrinkage * sums.swapaxes(-1, -2) * sums)

    def _improve_run(self, run: int, block: Ints) -> None:
        """Given the rest of its block a run adds rank one, so Fedorov's exchange formula holds."""
        near, self._steps = self.moves.around(self._x[run]), self._steps + 1
        shared = self._variance_ratio / (1 + self._variance_ratio * (len(block) - 1))
        offset = shared * (self._terms[block].sum(axis=0) - self._terms[run])
        old = (self._terms[run] - offset) / np.sqrt(1 + shared)
        new = (near.terms - offset) / np.sqrt(1 + shared)
        d_old, d_both, d_new = _quadratic_forms(self._covariance, old, new)
        a_old, a_both, a_new = _quadratic_forms(self._leverage, old, new)
        determinant = (1 + d_new) * (1 - d_old) + d_both**2
        gain = (1 - d_old) * a_new + 2 * d_both * a_both - (1 + d_new) * a_old
        is_possible = near.is_easy & (determinant > 1e-6)
        if self._keeps_apart:
            is_possible &= ~(near.terms[:, None] == self._terms[block]).all(axis=2).any(axis=1)
        gain = np.where(is_possible, gain, 0) / np.maximum(determinant, 1e-6)
        if gain[move := gain.argmax()] > 1e-7 * self._variance:
            self._x[run], self._terms[run] = near.x[move], near.terms[move]
            self._set_information(
                self._information + np.outer(new[move], new[move]) - np.outer(old, old)
            )

    def _improve_block(self, rows: Ints) -> None:
        """Change a hard factor in all of a block's runs at once."""
        near = [self.moves.around(self._x[run]) for run in rows]
        moves = np.flatnonzero(np.all([own.is_allowed & ~own.is_easy for own in near], axis=0))
        x = np.stack([own.x[moves] for own in near], axis=1)  # (moves, runs, fields)
        hard = x[:, :, self._problem.hard]
        is_shared = is_alike(hard, hard[:, :1]).all(axis=(1, 2))
        if not is_shared.any():
            return
        terms = np.stack([own.terms[moves[is_shared]] for own in near], axis=1)
        rest = self._information - self._block_information(self._terms[rows])
        informations = rest + self._block_information(terms)
        variances = (np.linalg.inv(informations) * self._moments).sum(axis=(1, 2))
        self._steps += 2 + len(variances) // 2
        if variances[best := variances.argmin()] < self._variance * (1 - 1e-7):
            self._x[rows], self._terms[rows] = x[is_shared][best], terms[best]
            self._set_information(informations[best])


def _quadratic_forms(matrix: Floats, old: Floats, new: Floats) -> tuple[float, Floats, Floats]:
    """The quadratic form of `old` with itself, with each row of `new`, and of each with itself."""
    image = new @ matrix
    return float(old @ matrix @ old), image @ old, np.einsum("ij,ij->i", image, new)
