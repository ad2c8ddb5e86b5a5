"""The commands that take another file into a saved project: append, join and reload."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from engine.base import InputError
from engine.base.phrases import listing
from engine.cli.opening import saved_project
from engine.cli.output import Output, show_progress
from engine.cli.tables import read_choices
from engine.cli.writing import save_changes
from engine.edits.doubts import Answers, MatchDoubt
from engine.edits.known_rows import likeliest_key
from engine.edits.merging import Merged, append_rows, join_in_order, join_table
from engine.edits.reload import reload as merge_source
from engine.edits.run_sheet import FOREIGN, IncomingSheet
from engine.project.project import Project, Source
from engine.storage.files import digest_of
from engine.storage.opening import corrections_from, explaining_units
from engine.storage.overwriting import check_unchanged
from engine.storage.reading import read_table

Merge = Callable[[Project, IncomingSheet, Source], Merged]
MOST_DOUBTS = 6


def append(args: Namespace) -> Output:
    def merge(project: Project, sheet: IncomingSheet, source: Source) -> Merged:
        if sheet.is_foreign(project):
            if not args.any_sheet:
                raise InputError(f"{FOREIGN} If they do belong here, add --any-sheet.")
            sheet = IncomingSheet(sheet.table)
        matching = sheet.match(project, corrections_from(args.match, sheet.table, project.table))
        work = partial(
            append_rows, project, matching, source, args.clash, sheet=sheet, all_new=args.all_new
        )
        merged = work()
        for column in merged.unset:
            spare = [c for c in matching.new if c.is_numeric == column.is_numeric]
            if names := [c.name for c in spare if not any(c.name in text for text in args.match)]:
                raise InputError(
                    f"The file has no column “{column.name}”, but it has {listing(names)}. If that "
                    f'is the same, add --match "{names[0]}={column.name}"; if not, --match '
                    f'"{names[0]}=".'
                )
        if merged.doubts:
            merged = work(answers=_answers(args.unsure, merged.doubts))
        if merged.clash == "add" and args.clash is None:
            raise InputError(
                f"Most of the file's runs are here with other values: {listing(merged.clashes, 3)}."
                " Add --as-repeats if they were made again, --overwrite if they were corrected, or "
                "--keep to keep the cells here."
            )
        return merged

    return _update(args, merge)


def _answers(texts: Sequence[str], doubts: Sequence[MatchDoubt]) -> Answers:
    """From texts such as “same”, “7=new” and “7=9”. Every doubt must have its answer."""
    told: dict[str, str] = {}
    for text in texts:
        row, _, word = (part.strip() for part in text.rpartition("="))
        is_other_row = bool(row) and word.isdecimal()
        if not (word in ("same", "new") or is_other_row) or (row and not row.isdecimal()):
            raise InputError(f"--unsure takes same, new, or such as 7=same, but not “{text}”.")
        told[row] = word
    answers, left = dict[int, int](), list[MatchDoubt]()
    for doubt in doubts:
        meanings = {str(row + 1): n for n, row in enumerate(doubt.rows, 1)} | {"new": 0, "same": 1}
        word = told.get(str(doubt.row + 1), told.get("", ""))
        if word in meanings:
            answers[doubt.row] = meanings[word]
        else:
            left.append(doubt)
    if left:
        raise InputError(_question(left))
    return answers


def _question(doubts: Sequence[MatchDoubt]) -> str:
    pairs = []
    for doubt in doubts:
        others = "".join(f" or {row + 1}" for row in doubt.rows[1:])
        pairs.append(f"its row {doubt.row + 1}{others} may be {doubt.known}")
    question = (
        f"The file may hold rows that are here already: {listing(pairs, MOST_DOUBTS)}. Add "
        f"--unsure same or --unsure new, or answer for one, as --unsure {doubts[0].row + 1}=same."
    )
    if rows := next((doubt.rows for doubt in doubts if len(doubt.rows) > 1), None):
        example = f"--unsure {rows[0] + 1}={rows[1] + 1}"
        question += f" “Same” takes the first row that is named, and {example} another."
    return question


def join(args: Namespace) -> Output:
    def merge(project: Project, sheet: IncomingSheet, source: Source) -> Merged:
        sheet.check_owner(project)
        other, ours = sheet.table, project.table
        matching = sheet.match(project, corrections_from(args.match, other, ours))
        if args.by_order:
            return join_in_order(project, matching, source, args.clash, sheet=sheet)
        if args.key:
            theirs, _, own = args.key.partition("=")
            key = other.columns[other.index(theirs)], ours.columns[ours.index(own or theirs)]
        elif found := likeliest_key(other, project):
            key = found
        else:
            raise InputError(
                "No column names the rows in both tables. Give one with --key, or add --by-order "
                "if the rows are in the same order."
            )
        return join_table(project, matching, key, source, args.clash, sheet=sheet)

    return _update(args, merge)


def reload(args: Namespace) -> Output:
    digest = digest_of(args.project)
    project, tunings = saved_project(args.project)
    if not project.source.path:
        raise InputError("This project's table did not come from a file.")
    given = {name: one for name, one in asdict(read_choices(args)).items() if one is not None}
    choices = replace(project.source.choices, **given)
    reading = read_table(Path(project.source.path), choices, show_progress)
    source = replace(reading.source, choices=choices)
    units = dict(corrections_from(args.match, reading.table, project.table).conversions)
    keep_mine = args.clash != "replace"
    work = partial(merge_source, project, reading.table, source, keep_mine, units=units)
    with explaining_units():
        merged = work()
    if merged.doubts:
        merged = work(answers=_answers(args.unsure, merged.doubts))
    if merged.conflicts and args.clash is None:
        more = len(merged.conflicts) - MOST_DOUBTS
        said = [*merged.conflicts[:MOST_DOUBTS], *([f"And {more:,} more."] if more > 0 else [])]
        raise InputError(f"{' '.join(said)} Add --keep to keep yours, or --overwrite.")
    check_unchanged(args.project, digest)
    save_changes(args, args.project, merged.project, tunings)
    notes = [*merged.project.source.notes, *merged.conflicts]
    return Output({"rows": len(merged.project.table), "notes": notes}, notes)


def _update(args: Namespace, merge: Merge) -> Output:
    digest = digest_of(args.project)
    project, tunings = saved_project(args.project)
    reading = read_table(args.file, read_choices(args), show_progress, project.table)
    source = replace(reading.source, notes=reading.decisions)
    with explaining_units():
        merged = merge(project, IncomingSheet.of(reading.table), source)
    check_unchanged(args.project, digest)
    save_changes(args, args.project, merged.project, tunings)
    notes = list(merged.notes)
    if merged.clashes and merged.clash == "keep":
        notes.append("Add --overwrite to take the file's cells.")
    counts = {"rows": len(merged.project.table), "filled": merged.filled, "added": merged.added}
    return Output(counts | {"notes": notes}, notes)
