"""Shorten labels to the room there is, without cutting a number or making two names look alike."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

Fits = Callable[[str], bool]
OPENING = 4  # letters that are kept before anything else is
SHORTEST_START = 12  # letters of a sentence: fewer say nothing
TELLING = 5  # letters of a word that are kept to each side of where two names differ

# With more than four separators it is a list of numbers, which may be cut between two of them.
_NUMBER = re.compile(r"[<>≤≥±+−-]?\d+(?:[.,\u202f]\d+){0,4}(?:[eE][+−-]?\d+)?")
_ENDINGS = (  # what a name may end in that should not be lost
    re.compile(r" × .{1,4}"),  # the second of a pair: “ × Temp”
    re.compile(rf" {_NUMBER.pattern}[ %][^.]{{0,14}}$"),  # an amount: “ 1.99 min longer”
    re.compile(r" \([^ ]{1,8}\)$"),  # a unit: “ (mL/min)”
    re.compile(r"[ _][^ _]{0,3}[^ _.]$"),  # a tag: “_B2”
)
_SPACE = re.compile(r"[^\S\u202f]+")  # but for the narrow one within a number


def one_line(text: str) -> str:
    return _SPACE.sub(" ", text).strip()


def shortened(text: str, fits: Fits, beside: Iterable[str] = ()) -> str:
    """As “Resid… 1.99 min longer”. It keeps the word that tells it from the texts `beside` it."""
    text = one_line(text)
    return text if fits(text) else _cut(text, fits, _parting(text, beside))


def cut_at_end(sentence: str, fits: Fits) -> str:
    """After a whole word. Keeping its ending, as of a name, would make it say something else."""
    text = one_line(sentence)
    if fits(text):
        return text
    stops = [place for place in range(SHORTEST_START, len(text)) if text[place] == " "]
    if not stops or not fits(_joined(text, [range(stops[0])])):  # it starts with a long name
        numbers = [range(found.start() + 1, found.end()) for found in _NUMBER.finditer(text)]
        places = range(SHORTEST_START, stops[0] if stops else len(text))
        stops = [place for place in places if not any(place in number for number in numbers)]
    fitting = bisect(stops, False, key=lambda stop: not fits(_joined(text, [range(stop)])))
    return _joined(text, [range(stops[fitting - 1])]) if fitting else ""


def shortened_apart(texts: Sequence[str], fits: Fits) -> list[str]:
    """Labels that are seen together. Those that cannot be told apart in the room stay whole."""
    wholes = [one_line(text) for text in texts]
    ordered = sorted(set(wholes))  # so that each lies beside the one that it is most like
    labels = {
        whole: shortened(whole, fits, ordered[max(place - 1, 0) : place + 2])
        for place, whole in enumerate(ordered)
    }
    for alike in _look_alikes(labels):
        labels.update((whole, shortened(whole, fits, alike)) for whole in alike)
    while groups := _look_alikes(labels):
        labels.update((whole, whole) for alike in groups for whole in alike)
    return [labels[whole] for whole in wholes]


def _look_alikes(labels: dict[str, str]) -> list[list[str]]:
    """Groups of whole texts that have one label."""
    by_label = defaultdict[str, list[str]](list)
    for whole, label in labels.items():
        by_label[label].append(whole)
    return [wholes for wholes in by_label.values() if len(wholes) > 1]


def _parting(text: str, others: Iterable[str]) -> int | None:
    """The place of the first letter that tells it from the most alike, if any is."""
    others = (other for other in map(one_line, others) if other != text)
    shared = max((_shared_length(text, other) for other in others), default=0)
    return min(shared, len(text) - 1) if shared >= OPENING else None


def _shared_length(text: str, other: str) -> int:
    shorter = min(len(text), len(other))
    return next((place for place in range(shorter) if text[place] != other[place]), shorter)


def _cut(text: str, fits: Fits, parting: int | None) -> str:
    """Keep the stretches that say most, and then as much of the start as there is room for."""
    numbers = [range(*found.span()) for found in _NUMBER.finditer(text)]

    def label(stretches: list[range]) -> str:
        return _joined(text, [_with_whole_numbers(one, numbers) for one in stretches if one])

    kept: list[range] = []
    for stretch in _most_telling(text, parting):
        if fits(label([*kept, stretch])):
            kept.append(stretch)
        elif stretch == range(OPENING):  # an ending says nothing without it
            break
    length = bisect(range(1, len(text)), False, key=lambda n: not fits(label([*kept, range(n)])))
    return label([*kept, range(length)])


def _most_telling(text: str, parting: int | None) -> list[range]:
    """Stretches of the text, the most needed first."""
    stretches = [range(OPENING)]
    if parting is not None:
        start = max(text.rfind(" ", 0, parting), parting - TELLING)
        stop = min(f"{text} ".find(" ", parting + 1), parting + TELLING)
        stretches = [range(parting, parting + 1), range(OPENING), range(max(start, 0), stop)]
    if not _NUMBER.match(text):  # in a list of numbers, the last would seem to follow the first
        endings = (pattern.search(text) for pattern in _ENDINGS)
        stretches += [range(*ending.span()) for ending in endings if ending]
    return stretches


def _with_whole_numbers(stretch: range, numbers: list[range]) -> range:
    start = next((one.start for one in numbers if stretch.start in one), stretch.start)
    stop = next((one.stop for one in numbers if stretch.stop - 1 in one), stretch.stop)
    return range(start, stop)


def _joined(text: str, stretches: list[range]) -> str:
    """With “…” for each gap. It is set apart from a digit, since “10…” would look cut short."""
    label, end = "", 0
    for stretch in sorted(stretches, key=lambda one: one.start):
        if stretch.start > end:
            label = f"{label.rstrip()}…"
        label += text[max(stretch.start, end) : stretch.stop]
        end = max(end, stretch.stop)
    if end < len(text):
        label = f"{label.rstrip()}…"
    return re.sub(r"(?<=\d)(?=…)|(?<=…)(?=\d)", " ", label)
