"""Bounds on a manifest as a whole, far above real use. docs/operations.md lists them."""

from kubeleague.errors import InputError

MOST_BYTES = 2 * 2**20
MOST_VALUES = 100_000
MOST_LEVELS = 32

TOO_MANY_VALUES = f"it holds more than {MOST_VALUES:,} keys and values, with any aliases expanded"
TOO_DEEP = f"it is nested more than {MOST_LEVELS} levels deep"


def check_extent(value: object) -> None:
    """It ends soon even on a value that holds itself."""
    count, level = 0, [value]
    for _ in range(MOST_LEVELS):
        below: list[object] = []
        for item in level:
            if isinstance(item, dict | list | tuple):
                below += item.values() if isinstance(item, dict) else item
            if count + len(below) > MOST_VALUES:
                raise InputError(f"the manifest is too large: {TOO_MANY_VALUES}")
        if not (level := below):
            return
        count += len(below)
    raise InputError(f"the manifest is too large: {TOO_DEEP}")
