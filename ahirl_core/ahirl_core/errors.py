"""The errors and warnings that users can act on."""

import os
import sys
import zlib

EXIT_REFUSED = 2  # the exit status after one; starting again would not help
_SAID = "AHIRL_WARNED"  # in the environment, which nodes and workers inherit


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


class StorageError(InputError):
    """A run can't be read or written, so teaching must not go on."""


def warn_once(text: str) -> None:
    """Print a warning, unless this process or one that started it has done so."""
    said, mark = os.environ.get(_SAID, ""), f"{zlib.crc32(os.fsencode(text)):08x} "
    if mark not in said:
        os.environ[_SAID] = said[-9000:] + mark
        print(f"warning: {text}", file=sys.stderr)


def describe(error: Exception) -> str:
    """Put a library's error on one line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if hasattr(error, "errors"):  # pydantic's; importing it here would slow `ahirl --help`
        return "; ".join(_describe_field(**field) for field in error.errors())
    return " ".join(str(error).split())


def _describe_field(loc: tuple[object, ...], msg: str, input: object, **_: object) -> str:
    given = f" (got {input!r:.60})" if isinstance(input, str | int | float) else ""
    where = ".".join(map(str, loc))
    return f"{where}: {msg}{given}" if where else msg
