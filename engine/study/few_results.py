"""A target with too few results for a model of its own, beside a related campaign with enough."""

from collections.abc import Sequence
from dataclasses import replace

from engine.dataset import Field
from engine.numerics.borrowing import needs_stand_in
from engine.numerics.monotone import Monotone
from engine.numerics.samples import Samples
from engine.project.project import Project
from engine.project.related import RelatedCampaign
from engine.study import arrays, detection, related
from engine.table.table import Table


def plans_from_related(project: Project) -> bool:
    """Whether the target has too few results for a model, and a related campaign has enough."""
    if project.target is None or not (project.related and project.features):
        return False
    campaigns = related.lending_campaigns(project)
    if not campaigns:
        return False
    fields = arrays.input_fields(project, arrays.training_rows(project))
    return needs_stand_in(own_runs(project, campaigns, fields[: len(project.features)])[0])


def own_runs(
    project: Project, campaigns: Sequence[tuple[RelatedCampaign, Table]], fields: Sequence[Field]
) -> tuple[Samples, list[related.Offer]]:
    """The target's few results, or none, with the related campaigns to borrow from."""
    target, rows = target_field(project), arrays.training_rows(project)
    offers = list(related.campaign_offers(project, campaigns, fields, target))
    own = related.plain_samples(project, project.table, rows, fields, target)
    if signs := arrays.stated_signs(project.response, own, fields):
        own = replace(own, monotone=Monotone(tuple(signs.items())))
    return replace(own, related=tuple(source for _, source in offers)), offers


def target_field(project: Project) -> Field:
    column = project.target
    assert column is not None
    limit = detection.detection_limit(column)
    return Field(column.name, column.unit, id=column.id, detection_limit=limit)
