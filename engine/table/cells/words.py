"""What a word means where a number was expected. Only plain cases are known: the rest are asked."""

import re
from typing import Literal

from engine.table.cells import numbers

Meaning = Literal["failed", "lost", "pending", "below", "above"]
Meanings = tuple[tuple[str, Meaning], ...]  # the user's answers, each under the word's `key`

UNTIL_ANSWERED: Meaning = "lost"  # it neither invents a value nor passes a verdict on the setting
MEANINGS: dict[Meaning, str] = {  # each completes "it means that …"
    "failed": "the run failed, so suggestions avoid its setting",
    "lost": "there is no result, which is not held against the setting",
    "pending": "the result is still to come",
    "below": "the value is below the detection limit",
    "above": "the value is above the range that can be measured",
}

_TO_COME = re.compile(
    r"pending|waiting|awaiting.*|queued|planned|running|in progress|tb[acd]|to ?do|offen"
    r"|not yet(?: \w+)?|ausstehend"
)
# The subject matters: “reaction failed” is a verdict on the setting, and “HPLC failed” is none.
_RUN = r"(?:run|reaction|rxn|experiment|batch|synthesis|mixture|product|trial)"
_FAILED = re.compile(
    rf"(?:{_RUN} )?(?:fail(?:ed|ure)?|unsuccessful|gell?ed|tar(?:red)?|decomp(?:osed|osition)?"
    r"|charred|burn(?:t|ed)|exploded|(?:thermal )?runaway|insoluble|phase[- ]separated"
    r"|(?:did ?n[o']t|failed to) (?:work|react|cure|set|dissolve|form|grow|crystalli[sz]e))"
    rf"|failed {_RUN}|no (?:reaction|rxn|product|conversion|growth)"
    r"|fehlgeschlagen|gescheitert|misslungen|échec|échoué|fallido"
)
_LOST = re.compile(
    r"(?:(?:sample|vial|data) )?(?:lost|spil(?:led|t)|dropped|mislabell?ed)|lost (?:sample|data)"
    r"|not (?:measured|run|done|tested|analy[sz]ed|recorded|available)|n\.[tm]|missed|skipped"
    r"|no (?:data|sample)|(?:insufficient|not enough) sample|nicht gemessen|verloren"
)
# An instrument's complaint. It may be its own fault, or a value beyond either end of its range.
_NO_READING = re.compile(
    r"err(?:or)?\W*\d*|invalid|aborted|undeterm\w*|undef\w*|fehler"
    r"|ov(?:e?r)?(?:\W?flo?w|\W?range|load)?|sat(?:urated)?|out of range|range\?|[-+]?inf(?:inity)?"
    r"|no (?:results?|value|reading|signal|peak|c[tq])|[#*?]{2,}"
)
# Of the known words, those that nobody would use as a level or as the name of a column.
_NEVER_A_LABEL = re.compile(r"fail(?:ed|ure)?|missed|no data|not \w+|sample \w+|n\.[tm]")


def key(text: str) -> str:
    """Equal for the spellings of one word: “Gelled!” and “gelled”."""
    spaced = " ".join(text.casefold().split())
    return spaced.lstrip("#*").rstrip(".!*") or spaced


def known_meaning(text: str) -> Meaning | None:
    word = key(text)
    if _TO_COME.fullmatch(word):
        return "pending"
    if word[:1].isalpha() and numbers.CENSORED.match(word):  # not a sign, as in “*>5”
        return "below"
    if _FAILED.fullmatch(word):
        return "failed"
    return "lost" if _LOST.fullmatch(word) else None


def denies_a_reading(text: str) -> bool:
    return known_meaning(text) in ("lost", "pending") or bool(_NO_READING.fullmatch(key(text)))


def is_placeholder(text: str) -> bool:
    """Whether it is only ever written where a number should have been."""
    word, meaning = key(text), known_meaning(text)
    if meaning in ("failed", "lost"):
        return bool(_NEVER_A_LABEL.fullmatch(word))
    return meaning is not None or bool(_NO_READING.fullmatch(word))
