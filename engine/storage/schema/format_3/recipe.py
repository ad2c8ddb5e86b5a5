"""The recipe."""

from engine.storage.schema import format_2 as old


class Recipe(old.Record, frozen=True):
    pass
