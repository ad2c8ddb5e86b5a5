"""What was decided about each result."""

from engine.storage.schema import format_2 as old


class Options(old.Options, frozen=True):
    curves: bool = True


class Response(old.Response, frozen=True):
    options: Options = Options()
