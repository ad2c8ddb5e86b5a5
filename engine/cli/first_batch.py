"""A first batch from related campaigns, as `design` and `suggest` give it."""

from collections.abc import Sequence

from engine.cli.output import aligned, show_progress
from engine.project.project import Project
from engine.study.first_batch import FirstAdvice, first_advice
from engine.study.store import Store
from engine.table.table import Table
from engine.wording import advice as wording


def advice_from_related(project: Project, count: int, listed: Table | None = None) -> FirstAdvice:
    return first_advice(Store(), project, count, listed).answer(show_progress)


def first_batch_lines(advice: FirstAdvice, table: Sequence[Sequence[str]]) -> list[str]:
    campaign = advice.batch.campaign
    lines = [f"{campaign.text}.", wording.rules_text(campaign, advice.batch.barred)]
    lines += [wording.conditions_text(campaign), wording.hard_text(campaign)]
    return [line.rstrip() for line in [*lines, *aligned(table), advice.statement] if line]
