"""Numbers and lists as people write them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from engine.base.shortening import cut_at_end, shortened, shortened_apart


def figure(value: float, digits: int = 3) -> str:
    """To so many significant digits, with an exponent only where plain digits would sprawl."""
    if not math.isfinite(value):
        return "–"
    value = float(f"{value:.{digits - 1}e}")
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}".replace("-", "−")
    decimals = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    text = f"{value + 0.0:.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return _grouped(text, value)


def cut_short(value: float) -> str:
    """As it was typed. Only endless decimals, as of 10 min in hours, are rounded."""
    text = f"{value:.15g}"
    is_endless = len(text.partition(".")[2].lstrip("0")) > 8
    return f"{value:.6g}" if is_endless else text


def justified(value: float, error: float) -> str:
    """The value, down to the decimal place of its error's second significant digit."""
    if not (math.isfinite(value) and math.isfinite(error) and error > 0):
        return figure(value, 4)
    last = math.floor(math.log10(error)) - 1
    if value and not 1e-4 <= max(abs(value), error) < 1e9:
        return figure(value, min(max(math.floor(math.log10(abs(value))) - last + 1, 1), 8))
    last = max(last, math.floor(math.log10(abs(value))) - 6 if value else -6)
    rounded = round(value, -last) + 0.0
    return _grouped(f"{rounded:.{max(-last, 0)}f}", rounded)


def _grouped(text: str, value: float) -> str:
    # A narrow space reads the same to people who write decimal commas.
    if abs(value) >= 1e4:
        whole, point, rest = text.partition(".")
        text = f"{int(whole):,}".replace(",", "\u202f") + point + rest
    return text.replace("-", "−")


def percent(share: float) -> str:
    fine = 0 < abs(share) < 0.0095 or 0.995 <= share < 1
    return f"{100 * share:.{int(fine)}f}%".replace("-", "−")


def chance_text(chance: float) -> str:
    return "under 1%" if 0 < chance < 0.01 else "over 99%" if 0.99 < chance < 1 else percent(chance)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str], most: int = 4) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shorten(text: str, most: int = 40, beside: Iterable[str] = ()) -> str:
    return shortened(text, lambda label: len(label) <= most, beside)


def shorten_sentence(text: str, most: int) -> str:
    return cut_at_end(text, lambda start: len(start) <= most)


def shorten_each(texts: Sequence[str], most: int = 40) -> list[str]:
    """Of names that are seen together, and must still differ."""
    return shortened_apart(texts, lambda label: len(label) <= most)


def date_text(days: float) -> str:
    moment = str(np.datetime64(round(days * 86400), "s"))
    return moment.removesuffix("T00:00:00").replace("T", " ")
