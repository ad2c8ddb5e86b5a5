"""How well each of several results is predicted, on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.base.phrases import listing, percent, shorten
from engine.dataset import Dataset, error_text
from engine.findings.fit import has_skill
from engine.validation.loss import Estimate
from engine.validation.nested import Validation
from engine.wording.tabulation import Rows

NAMES = ["Result", "Rows", "Typical miss", "Guessing", "Error removed"]


@dataclass(frozen=True, eq=False)
class ResultSkill:
    data: Dataset
    validation: Validation

    @property
    def removed(self) -> Estimate:
        """The skill score, 1 − error / null error, on held-out rows. It has no unit."""
        null = self.validation.null_error.value or 1.0
        change = self.validation.change_from(self.validation.null_losses)
        return Estimate(1 - self.validation.error.value / null, change.se / null)

    @property
    def name(self) -> str:
        return shorten(self.data.target.name, 30)


def skills_table(skills: Sequence[ResultSkill]) -> Rows:
    rows = [
        [
            one.name,
            f"{len(one.data.samples):,}",
            error_text(one.data, one.validation.error.value),
            error_text(one.data, one.validation.null_error.value),
            percent(one.removed.value),
        ]
        for one in skills
    ]
    return [NAMES, *rows]


def about_skills(skills: Sequence[ResultSkill]) -> str:
    ranked = sorted(skills, key=lambda one: -one.removed.value)
    useful = [one for one in ranked if has_skill(one.validation)]
    said = []
    if useful:
        best, worst = useful[0], useful[-1]
        said.append(
            f"The model of {best.name} removes {percent(best.removed.value)} of the error of "
            "guessing"
            + ("." if worst is best else f"; that of {worst.name}, {percent(worst.removed.value)}.")
        )
    if others := [one.name for one in ranked if one not in useful]:
        said.append(f"Not clearly better than guessing: {listing(others)}.")
    return " ".join(said)
