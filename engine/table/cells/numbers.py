"""Numbers as people and instruments write them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

MISSING_LABELS = frozenset(
    {"", "n/a", "n.a.", "n.a", "#n/a", "#na", "#nv", "nan", "<na>", "null", "?", "-", "--", "---"}
    | {"–", "—", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#wert!", "\\n"}
)
MISSING_NUMBERS = MISSING_LABELS | {"na", "none", "nil", ".", "missing", "k.a.", "nat", "unknown"}
CENSORED = re.compile(r"[<>≤≥]|(?:n\.?d\.?|b\.?d\.?l\.?|lo[dq]|bl[dq]|not detected|trace)$", re.I)

_BOUND = re.compile(r"([<>]=?|[≤≥⩽⩾＜＞])\s*(.*)", re.S)
_LOOKALIKES = str.maketrans(
    "−–‒－＋\u00a0\u202f\u2009’０１２３４５６７８９．", "----+   '0123456789."
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_DIGITS = r"(?:[0-9]{1,3}(?:[ '][0-9]{3})+(?:[.,][0-9]+)?|[0-9][0-9.,]*|[.,][0-9]+)"
_POWER = (
    r"(?:(?:[eE][-+]?|[dD][-+])[0-9]+| ?[x×*·] ?10(?:\^[-+]?[0-9]+|[-+][0-9]+|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+))"
)
_UNIT = r"(?:° ?)?[^\W\d_][\w°µ/·*^²³⁻¹%-]{0,14}(?: ?/ ?[\w°µ²³^]{1,8})?|[%‰°$€£¥℃]|/\w{1,6}"
_BARE_POWER = re.compile(r"10(?:\^[-+]?[0-9]|[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹])")
_FINAL_MINUS = re.compile(r"[0-9.,]*[.,][0-9]+-")
_CELL = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<money>[$€£¥]?) ?(?P<late_sign>-?)(?P<digits>{_DIGITS})"
    rf"(?P<power>{_POWER}?)"
    rf"(?: ?(?P<early_unit>{_UNIT})?? ?(?:±|\+/-|\+-) ?(?P<noise>{_DIGITS})"
    rf"(?P<noise_power>{_POWER}?))?"
    rf"(?P<gap> ?)(?P<unit>{_UNIT})?"
)
_STYLES = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{group} '][0-9]{{3}})+|"
        rf"(?:{group}[0-9][0-9])+{group}[0-9]{{3}}))"
        rf"(?:\{mark}[0-9]*)?"
    )
    for mark, group in ((".", ","), (",", r"\."))
}


@dataclass(frozen=True)
class WrittenNumber:
    """A cell taken apart, before it is known which mark is the decimal one."""

    sign: int
    digits: str
    power: int
    unit: str
    is_unit_spaced: bool
    noise: "WrittenNumber | None" = None

    @property
    def marks(self) -> str:
        """The decimal marks that the digits would make sense with."""
        if self.digits.isdecimal():
            return ".,"
        return "".join(mark for mark, style in _STYLES.items() if style.fullmatch(self.digits))

    @property
    def is_ambiguous(self) -> bool:
        """1,234 or 1.234: about one, or over a thousand."""
        return not self.power and len(self.marks) == 2 and bool(set(self.digits) & {".", ","})

    def value(self, decimal: str) -> float:
        marks = self.marks
        if len(marks) == 1:
            decimal = marks
        elif self.power:
            decimal = "," if "," in self.digits else "."
        whole, _, fraction = self.digits.partition(decimal)
        return float(f"{re.sub(r'[^0-9]', '', whole) or 0}.{fraction}0e{self.power}") * self.sign


def _power(text: str | None) -> int:
    exponent = re.sub(r"^(?:[eEdD]| ?[x×*·] ?10\^?)", "", text or "").translate(_RAISED)
    return int(exponent[:6] or 0)


def parse_number(cell: str) -> WrittenNumber | None:
    """None unless the cell is one number, with at most an error and a unit."""
    text, is_negated = _unwrapped(cell)
    if len(text) > 60 or not (parts := _CELL.fullmatch(text)):
        return None
    last_unit = parts["unit"] or ""
    if last_unit and text.removesuffix(last_unit).endswith(","):  # 2,nM is two cells
        return None
    noise = None
    if parts["noise"]:
        noise = WrittenNumber(1, parts["noise"], _power(parts["noise_power"]), last_unit, True)
    sign = -1 if is_negated or "-" in parts["sign"] + parts["late_sign"] else 1
    unit = parts["money"] or parts["early_unit"] or last_unit
    written = WrittenNumber(
        sign, parts["digits"], _power(parts["power"]), unit, bool(parts["gap"]), noise
    )
    is_sound = written.marks and (noise is None or noise.marks)
    return written if is_sound else None


def _unwrapped(cell: str) -> tuple[str, bool]:
    """The text as `_CELL` expects it, and whether brackets or a final minus made it negative."""
    text = cell.translate(_LOOKALIKES).strip().removeprefix("'")
    if text.startswith('="'):  # a spreadsheet's way to protect text
        text = text[2:-1]
    is_negated = True
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = text[1:-1]
    elif _FINAL_MINUS.fullmatch(text):  # as some instruments write
        text = text[:-1]
    else:
        is_negated = False
    return f"1×{text}" if _BARE_POWER.match(text) else text, is_negated


def split_bound(text: str) -> tuple[str, str]:
    """The sign of a bound and what follows it; no sign and the whole text for any other cell."""
    bound = _BOUND.fullmatch(text.strip())
    return (bound[1], bound[2]) if bound else ("", text)


def decimal_mark(cells: Iterable[WrittenNumber | None]) -> str:
    """The mark used by most of the cells that allow only one, or "" if there are none."""
    votes = Counter(cell.marks for cell in cells if cell and len(cell.marks) == 1)
    return votes.most_common(1)[0][0] if votes else ""
