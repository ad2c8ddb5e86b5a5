"""The words and remarks in a project's cells. Rows that are set aside keep theirs to themselves."""

from engine.base import Bools
from engine.findings.cells import remarked_numbers, unclear_words
from engine.findings.finding import Finding
from engine.project.project import Project
from engine.table.curves import columns_holding
from engine.table.table import Column
from engine.table.worded import Word, words_in


def words_in_results(project: Project) -> list[Word]:
    is_used = _is_used(project)
    return [word for column in _result_columns(project) for word in words_in(column, is_used)]


def unclear_in_results(project: Project) -> list[Finding]:
    """One for each result that holds a word whose meaning has not been given."""
    is_used, row_ids = _is_used(project), project.table.row_ids
    by_result = (words_in(column, is_used) for column in _result_columns(project))
    return [finding for words in by_result for finding in unclear_words(words, row_ids)]


def about_written_cells(project: Project) -> list[Finding]:
    """For the target. These can change while its model stays the same."""
    target, is_used, row_ids = project.target, _is_used(project), project.table.row_ids
    if target is None:
        return []
    own = columns_holding(project.table, target)
    found = [one for column in own for one in unclear_words(words_in(column, is_used), row_ids)]
    for column in (*own, *project.features):
        found += remarked_numbers(column, is_used, row_ids)
    return found


def _result_columns(project: Project) -> list[Column]:
    return [column for one in project.modelled for column in columns_holding(project.table, one)]


def _is_used(project: Project) -> Bools:
    return ~project.table.is_among(project.excluded | project.sealed)
