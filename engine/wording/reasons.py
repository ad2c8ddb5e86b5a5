"""The reasons for a batch of suggestions, with what they share said once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from engine.base.phrases import listing

MOST_NUMBERED = 8


class Reasons(NamedTuple):
    shared: list[str]  # as “Suggestions 1 and 3: Predicted to beat the best so far.”
    own: list[str]  # per suggestion: what is true of it alone


def said_once(sentences: Sequence[Sequence[str]]) -> Reasons:
    """Each suggestion's sentences come apart, since a name such as “Conc. HCl” has a full stop."""
    numbers_of = defaultdict[str, list[int]](list)
    for number, its_sentences in enumerate(sentences, 1):
        for sentence in dict.fromkeys(its_sentences):
            numbers_of[sentence].append(number)
    shared_by = defaultdict[tuple[int, ...], list[str]](list)
    for sentence, numbers in numbers_of.items():
        if len(numbers) > 1:
            shared_by[tuple(numbers)].append(sentence)
    return Reasons(
        [f"{_subject(who, len(sentences))}: {' '.join(said)}" for who, said in shared_by.items()],
        [" ".join(one for one in own if len(numbers_of[one]) == 1) for own in sentences],
    )


def _subject(numbers: tuple[int, ...], count: int) -> str:
    if len(numbers) == count:
        return "Each of these"
    return f"Suggestions {listing([str(number) for number in numbers], MOST_NUMBERED)}"
