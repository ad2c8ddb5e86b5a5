"""The commands that take another file into a saved project: append and join."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace

from engine.base import InputError
from engine.base.phrases import listing
from engine.cli.output import Output, show_progress
from engine.cli.tables import read_choices
from engine.cli.writing import save_changes
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import Clash, Merged, append_rows, join_table
from engine.project.project import Project, Source
from engine.storage.files import digest_of
from engine.storage.opening import corrections_from
from engine.storage.overwriting import check_unchanged
from engine.storage.project_file import load_project
from engine.storage.reading import read_table
from engine.table.matching import Matching, match

Merge = Callable[[Project, Matching, Source, Clash | None], Merged]


def append(args: Namespace) -> Output:
    def merge(project: Project, matching: Matching, source: Source, clash: Clash | None) -> Merged:
        merged = append_rows(project, matching, source, clash)
        for column in merged.unset:
            spare = [c for c in matching.new if c.is_numeric == column.is_numeric]
            if names := [c.name for c in spare if not any(c.name in text for text in args.match)]:
                raise InputError(
                    f"The file has no column “{column.name}”, but it has {listing(names)}. If that "
                    f'is the same, add --match "{names[0]}={column.name}"; if not, --match '
                    f'"{names[0]}=".'
                )
        return merged

    return _update(args, merge)


def join(args: Namespace) -> Output:
    def merge(project: Project, matching: Matching, source: Source, clash: Clash | None) -> Merged:
        other, ours = matching.other, project.table
        if args.key:
            theirs, _, own = args.key.partition("=")
            key = other.columns[other.index(theirs)], ours.columns[ours.index(own or theirs)]
        elif found := likeliest_key(other, ours):
            key = found
        else:
            raise InputError("No column names the rows in both tables. Give one with --key.")
        return join_table(project, matching, key, source, clash)

    return _update(args, merge)


def _update(args: Namespace, merge: Merge) -> Output:
    digest = digest_of(args.project)
    project, tunings = load_project(args.project)
    reading = read_table(args.file, read_choices(args), show_progress, project.table)
    told = corrections_from(args.match, reading.table, project.table)
    source = replace(reading.source, notes=reading.decisions)
    clash: Clash | None = "replace" if args.overwrite else None
    merged = merge(project, match(reading.table, project.table, told), source, clash)
    check_unchanged(args.project, digest)
    save_changes(args, args.project, merged.project, tunings)
    is_kept = merged.clashes and merged.clash != "replace"
    notes = [*merged.notes, *["Add --overwrite to take the file's cells."] * bool(is_kept)]
    counts = {"rows": len(merged.project.table), "filled": merged.filled, "added": merged.added}
    return Output(counts | {"notes": notes}, notes)
