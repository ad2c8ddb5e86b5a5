"""The flags of `fit` that say how molecules are modelled."""

from argparse import Namespace

from engine.edits.substances import set_mixture, set_taken_as
from engine.project.project import Project


def with_substance_flags(project: Project, args: Namespace) -> Project:
    if args.no_mixture:
        project = set_mixture(project, {})
    if args.part:
        pairs = (text.partition("=") for text in args.part)
        project = set_mixture(
            project, {own.strip(): share.strip() or None for own, _, share in pairs}
        )
    if args.parent:
        project = set_taken_as(project, list(map(project.table.index, args.parent)), "parent")
    if args.as_drawn:
        project = set_taken_as(project, list(map(project.table.index, args.as_drawn)), "drawn")
    return project
