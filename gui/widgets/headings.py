"""Column names over narrow columns."""


def in_two_lines(name: str) -> list[str]:
    """Broken where the longer line is shortest. One word stays on one line."""
    gaps = [at + 1 for at, letter in enumerate(name[:-1]) if letter in " _"]
    splits = [[name[:at].rstrip(), name[at:]] for at in gaps]
    return min(splits, key=lambda lines: max(map(len, lines)), default=[name])
