"""How much ridgelab takes on. docs/formats.md states the same figures."""

MIN_SETTINGS = 3
MAX_SETTINGS = 20_000
MAX_COLUMNS = 25_000
MAX_FILE_BYTES = 500_000_000
MAX_POINTS_IN_FILE = 2_000_000  # of one spectrum, which compression lets a few bytes claim
MAX_CLASSES = 50
MAX_CELLS = 30_000_000  # of a table that is opened; rows to predict are streamed
LARGEST = 1e150  # its square must still be a number
SMALLEST = 1e-150  # of the differences between results, whose squares must not round to zero
