"""Rows that a result may borrow from: another campaign's, or another result's of its own table."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.base import Bools, Ints

if TYPE_CHECKING:
    from engine.numerics.samples import Samples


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

    def going_with(self, own: "Samples", is_held: Bools) -> Bools:
        """Per row: whether it belongs to a run, a setting or a group that is held out whole."""
        theirs = self.samples
        goes = np.zeros(len(theirs), bool)
        for tie in (self.same_setting(own), *self.ties):
            goes |= np.isin(tie.theirs, np.setdiff1d(tie.own[is_held], tie.own[~is_held]))
        if own.time is not None and theirs.time is not None:
            present = np.fmax.reduce(own.time[~is_held], initial=-np.inf)
            if (own.time[is_held] > present).any():
                goes |= theirs.time > present
        if theirs.tied is not None:
            goes = np.isin(theirs.tied, theirs.tied[goes])
        return goes

    def same_setting(self, own: "Samples") -> Tie:
        from engine.numerics.samples import number_settings

        setting = number_settings(np.vstack([own.features, self.samples.features]))
        return Tie(setting[: len(own)], setting[len(own) :])
