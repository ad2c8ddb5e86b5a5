"""What was decided about each result."""

from engine.storage.schema import format_2 as old


class Options(old.Options, frozen=True):
    curves: bool = True


class Goal(old.Goal, frozen=True):
    weight: float = 1.0
    order: tuple[str, ...] = ()
    low_grade: str = ""
    high_grade: str = ""


class Response(old.Response, frozen=True):
    options: Options = Options()
    goal: Goal = Goal()
