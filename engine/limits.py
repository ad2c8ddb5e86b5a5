"""How much ridgelab takes on. docs/formats.md states the same figures."""

MIN_SETTINGS = 3
MAX_SETTINGS = 20_000
MAX_COLUMNS = 25_000
MAX_FILE_BYTES = 500_000_000
MAX_CLASSES = 50
