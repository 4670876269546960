"""Size limits on a whole manifest, far above real use. docs/operations.md lists them."""

from kubeleague.errors import InputError

MAX_BYTES = 2 * 2**20
MAX_VALUES = 100_000
MAX_DEPTH = 32

TOO_MANY_VALUES = f"it holds more than {MAX_VALUES:,} keys and values, with any aliases expanded"
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


def check_size(value: object) -> None:
    """Refuses a value that is too large or too deep. It also ends on a value that holds itself."""
    count, level = 0, [value]
    for _ in range(MAX_DEPTH):
        below: list[object] = []
        for item in level:
            if isinstance(item, dict | list | tuple):
                below += item.values() if isinstance(item, dict) else item
            if count + len(below) > MAX_VALUES:
                raise InputError(f"the manifest is too large: {TOO_MANY_VALUES}")
        if not (level := below):
            return
        count += len(below)
    raise InputError(f"the manifest is too large: {TOO_DEEP}")
