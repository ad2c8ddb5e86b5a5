"""A first batch from related campaigns, as `design` and `suggest` give it."""

from collections.abc import Sequence

from engine.cli.output import aligned, show_progress
from engine.planning.campaign import Campaign
from engine.project.project import Project
from engine.study.first_batch import FirstAdvice, first_advice
from engine.study.store import Store
from engine.table.table import Table
from engine.wording import advice as wording


def advice_from_related(project: Project, count: int, listed: Table | None = None) -> FirstAdvice:
    return first_advice(Store(), project, count, listed).answer(show_progress)


def first_batch_lines(advice: FirstAdvice, table: Sequence[Sequence[str]]) -> list[str]:
    heading = campaign_lines(advice.batch.campaign, advice.batch.barred)
    return [line.rstrip() for line in [*heading, *aligned(table), advice.statement] if line]


def campaign_lines(campaign: Campaign, barred: int | None) -> list[str]:
    """The goal and what limits the runs, some of them empty. The rules `barred` so many rows."""
    return [
        f"{campaign.text}.",
        wording.rules_text(campaign, barred),
        wording.conditions_text(campaign),
        wording.hard_text(campaign),
    ]
