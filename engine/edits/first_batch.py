"""Add the runs that related campaigns suggest for a project with no model of its own."""

from dataclasses import replace

from engine.edits.campaign import add_runs, with_run_numbers
from engine.edits.rows import delete_rows
from engine.planning.first_batch import FirstBatch
from engine.project.project import Project
from engine.project.runs import waiting_ids


def add_first_batch(project: Project, batch: FirstBatch, in_place: bool = False) -> Project:
    """As numbered runs: after those that are waiting, or in their place."""
    if in_place:
        project = delete_rows(project, waiting_ids(project))
    project = add_runs(with_run_numbers(project), batch.x, batch.campaign.region.fields)
    return replace(project, candidates="ranges")
