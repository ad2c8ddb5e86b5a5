"""A diagnosis as data, worded once so that window, command line and report cannot disagree."""

from dataclasses import dataclass
from typing import Literal

from engine.base import Floats
from engine.dataset import Dataset
from engine.validation.errors import Errors
from engine.validation.nested import Validation

Topic = Literal["fit", "errors", "map", "curve", "columns", "drift", "test", "spectra"]


@dataclass(frozen=True)
class Fix:
    """A remedy that is a setting, so the window can offer it as a button."""

    label: str
    action: Literal[
        "retune",
        "log",
        "linear-baseline",
        "exclude",
        "trust",
        "limit",
        "ignore",
        "baseline",
        "feature",
        "positive",
        "unbounded",
        "either-way",
        "split-scans",
        "split-curves",
        "as-drawn",
        "as-parents",
        "unmix",
        "accept-rule",
        "decline-rule",
        "edit-rules",
        "options",
    ]
    column: str = ""
    rule: str = ""  # the text of the offered rule that it answers
    options: tuple[tuple[str, object], ...] = ()  # by name, the model's options that it sets
    row_ids: tuple[int, ...] = ()  # to exclude or trust, if not the finding's first row alone


@dataclass(frozen=True)
class Finding:
    code: str  # stable: scripts and the manual use it, so the wording is free to improve
    severity: Literal["note", "warning"]
    message: str
    remedy: str
    topic: Topic  # where the evidence is shown
    row_ids: tuple[int, ...] = ()
    column: str = ""
    fix: Fix | None = None
    alternative: Fix | None = None  # where only the user can know which is right

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return tuple(fix for fix in (self.fix, self.alternative) if fix)


@dataclass(frozen=True, eq=False)
class AsTuned:
    """How the model did before σ or λ was set by hand."""

    sigma: float
    lam: float
    losses: Floats
    error: float
    training_error: float


@dataclass(frozen=True, eq=False)
class FitEvidence:
    """A validated model with its errors: all that a check may look at."""

    data: Dataset
    validation: Validation
    errors: Errors
    as_tuned: AsTuned | None = None
