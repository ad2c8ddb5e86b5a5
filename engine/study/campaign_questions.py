"""What the panes and the report ask of a campaign, whose models must all be validated."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from engine.base import Progress
from engine.planning.advice import Advice, advise
from engine.planning.best import Best, best_setting
from engine.planning.campaign import Campaign
from engine.planning.tradeoff import TradeOff, trade_off
from engine.study.planning import Planning
from engine.study.store import FEW, Question, T
from engine.study.study import Study
from engine.table.table import Table

# A forecast is read through the objectives that it was made for, so its campaign comes with it.
Front = tuple[Campaign, TradeOff]
Optimum = tuple[Campaign, Best | None]


def about_campaign(
    planning: Planning, kind: str, work: Callable[[Progress], Iterable[T]], *asked: Hashable
) -> Question[T]:
    """Every such result refers to the models."""
    studies = [draft for draft in planning.drafts if isinstance(draft, Study)]
    assert len(studies) == len(planning.drafts)
    models = tuple(study.key for study in studies)
    key = (models, studies[0].table_digest, planning.choices, *asked)
    is_large = any(study.is_large for study in studies)
    return Question(studies[0].store, kind, key, work, FEW, is_large)


def next_round(planning: Planning, count: int, listed: Table | None = None) -> Question[Advice]:
    """From the rows of another file if one is `listed`, or else from where the project says."""

    def work(progress: Progress) -> Iterator[Advice]:
        project = planning.project
        planning.campaign.check_rules()
        if listed is None:
            campaign, candidates = planning.next_round(count)
        else:
            campaign, candidates = planning.campaign, planning.listed_settings(listed)
        return advise(campaign, count, candidates, progress, project.options.seed)

    return about_campaign(planning, "next round", work, count, listed)


def best(planning: Planning) -> Question[Optimum]:
    def work(progress: Progress) -> Iterator[Optimum]:
        campaign = planning.campaign
        among = campaign.runs.pending if campaign.region.obstacle else None
        yield campaign, best_setting(campaign, progress, among=among)

    return about_campaign(planning, "best setting", work)


def front(planning: Planning, first: Hashable, second: Hashable) -> Question[Front]:
    """The trade-off between the objectives with these keys."""

    def work(progress: Progress) -> Iterator[Front]:
        campaign = planning.campaign
        by_key = {one.key: one for one in campaign.objectives}
        yield campaign, trade_off(campaign, (by_key[first], by_key[second]), progress)

    return about_campaign(planning, "trade-off", work, first, second)
