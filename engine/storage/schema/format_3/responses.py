"""What was decided about each result."""

from msgspec.structs import replace

from engine.storage.schema import format_2 as old


class Options(old.Options, frozen=True):
    curves: bool = True
    spectrum_regions: tuple[tuple[float, float], ...] = ()  # in place of `spectrum_range`
    spectrum_values: str = ""
    spectrum_as: str = ""


class Goal(old.Goal, frozen=True):
    weight: float = 1.0
    order: tuple[str, ...] = ()
    low_grade: str = ""
    high_grade: str = ""
    timed: "tuple[Goal, ...]" = ()
    at: float | None = None
    axis_unit: str = ""


class Response(old.Response, frozen=True):
    options: Options = Options()
    goal: Goal = Goal()
    borrows: bool = True
    rises: frozenset[int] = frozenset()
    falls: frozenset[int] = frozenset()


def with_regions(response: Response) -> Response:
    """Format 2 had a single range."""
    if (span := response.options.spectrum_range) is None:
        return response
    options = replace(response.options, spectrum_range=None, spectrum_regions=(span,))
    return replace(response, options=options)
