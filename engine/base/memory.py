"""How much memory a fit may still take."""

from contextlib import suppress
from pathlib import Path

import psutil

# By version of Linux's control groups: the folder, the limit, the use, and the cache within it.
CGROUPS = (
    ("", "memory.max", "memory.current", "inactive_file"),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def free_bytes(root: Path = Path("/")) -> int:
    """The machine's, or less where a container or a batch job sets a limit of its own."""
    free = psutil.virtual_memory().available
    for controller, limit, used, cache in CGROUPS:
        for folder in _groups(root, controller):
            with suppress(OSError, ValueError):  # no such file, or a limit of “max”
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                free = min(free, room + int(counts.get(cache, 0)))
    return max(free, 0)


def _groups(root: Path, controller: str) -> list[Path]:
    """This process's control group, and those around it."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(name.lstrip("/"))
            return [root / "sys/fs/cgroup" / controller / group for group in (own, *own.parents)]
    return []
