"""Rows that a result may borrow from: another campaign's, or another result's of its own table."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.base import Bools, Floats, Ints
from engine.numerics.inputs.mixture import in_canonical_order

if TYPE_CHECKING:
    from engine.numerics.samples import Samples

FEWEST_COPIES = 3  # different results, each equal at an equal setting


@dataclass(frozen=True, eq=False)
class Tie:
    """Equal codes mark one run, or one group, among the borrower's rows and the related ones."""

    own: Ints
    theirs: Ints


@dataclass(frozen=True, eq=False)
class Related:
    """`samples` holds its results, bounds, noise and groups, and has no baseline.

    Its features are the borrower's, in the same units and with the same level codes. A factor
    that it lacks is all NaN. A level that the borrower's column lacks has a code past the last.

    Another result of the same table has `ties`: first the rows' ids, then one for each column of
    groups. With a time column it has `samples.time` too. Rows that are sealed must not be in it.
    Another campaign must have been through `without_copies`, with all the borrower's rows.
    """

    name: str
    samples: "Samples"
    is_result: bool = False  # of the same table, and borrowed from only on evidence
    ties: tuple[Tie, ...] = ()
    withheld: Bools | None = None  # per row: it has no result, or went with a held-out run
    tunings: dict[Any, Any] = field(default_factory=dict, repr=False)  # shared by all folds

    @cached_property
    def lenders(self) -> dict[Any, Any]:
        """The models of just these rows, so that none is fitted twice."""
        return {}

    @property
    def rows(self) -> Ints:
        """Those that may be learned from."""
        if self.withheld is None:
            return np.arange(len(self.samples))
        return np.flatnonzero(~self.withheld)

    def beside(self, own: "Samples", rows: Ints | Bools) -> "Related":
        """As only these of the borrower's rows may know it.

        A new run has none of its results, so a held-out run takes its other results with it, and
        those of its repeats, of its groups and of its future.
        """
        if not self.is_result:
            return self
        is_kept = np.zeros(len(own), bool)
        is_kept[rows] = True
        withheld = self.going_with(own, ~is_kept)
        if self.withheld is not None:
            withheld |= self.withheld
        ties = tuple(replace(tie, own=tie.own[rows]) for tie in self.ties)
        return replace(self, ties=ties, withheld=withheld)

    def without_copies(self, own: "Samples") -> "Related":
        """An earlier file may hold some of the borrower's own runs, which no fold may see.

        Results that are equal by chance are all alike, or are few of those at shared settings.
        """
        theirs = self.samples
        own_x, their_x = _canonical(own), _canonical(theirs)
        is_had = ~np.isnan(their_x).all(axis=0)
        if not np.any(is_had):
            return self
        ours = np.column_stack([own_x[:, is_had], own.y])
        others = np.column_stack([their_x[:, is_had], theirs.y])[self.rows]
        runs, settings = _tie(ours, others), _tie(ours[:, :-1], others[:, :-1])
        is_copied = np.isin(runs.own, runs.theirs)
        is_most = is_copied.sum() > np.isin(settings.own, settings.theirs).sum() / 2
        if not is_most or len(np.unique(own.y[is_copied])) < FEWEST_COPIES:
            return self
        withheld = np.ones(len(theirs), bool)
        withheld[self.rows] = np.isin(runs.theirs, runs.own)
        return replace(self, withheld=withheld)

    def going_with(self, own: "Samples", is_held: Bools) -> Bools:
        """Per row: whether it belongs to a run, a setting or a group that is held out whole."""
        theirs = self.samples
        goes = np.zeros(len(theirs), bool)
        for tie in (_tie(_canonical(own), _canonical(theirs)), *self.ties):
            goes |= np.isin(tie.theirs, np.setdiff1d(tie.own[is_held], tie.own[~is_held]))
        if own.time is not None and theirs.time is not None:
            present = np.fmax.reduce(own.time[~is_held], initial=-np.inf)
            if (own.time[is_held] > present).any():
                goes |= theirs.time > present
        if theirs.tied is not None:
            goes = np.isin(theirs.tied, theirs.tied[goes])
        return goes


def _canonical(samples: "Samples") -> Floats:
    return in_canonical_order(samples.features, samples.structured)


def _tie(own: Floats, theirs: Floats) -> Tie:
    """Of the rows that are equal."""
    from engine.numerics.samples import number_settings  # which imports this module

    return Tie(*np.split(number_settings(np.vstack([own, theirs])), [len(own)]))
