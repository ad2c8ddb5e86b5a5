"""The ranges and rules."""

from engine.storage.schema import format_2 as old


class Factor(old.Factor, frozen=True):
    is_hard: bool = False
    lost_levels: tuple[str, ...] = ()


class StrandedRule(old.Record, frozen=True):
    text: str
    why: str


class Domain(old.Domain, frozen=True):
    factors: tuple[Factor, ...] = ()
    block_size: int | None = None
    stranded: tuple[StrandedRule, ...] = ()
