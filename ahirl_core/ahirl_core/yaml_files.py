"""Reading a YAML file that a user wrote."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from ahirl_core.errors import InputError, describe

MAX_BYTES = 1_000_000


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        """Leave words as text. YAML would make 8 of `010`, 750 of `12:30` and false of `no`."""
        tag = super().resolve(kind, value, implicit)
        guessed = kind is yaml.ScalarNode and not tag.endswith((":null", ":merge"))
        return self.DEFAULT_SCALAR_TAG if guessed else tag

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Refuse a repeated key, since parsers differ on which one counts."""
        values = {(key.value, _gist(value)) for key, value in node.value if _is_word(key)}
        for key, count in Counter(key for key, _ in values).items():
            if count > 1:
                raise ValueError(f"{key} is set twice, to different values")
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    """Return the file's content with each value as the text that was typed, or name the cause.

    The caller knows which values are numbers, and converts them.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"a YAML file is at most {MAX_BYTES:,} bytes")
        return yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise InputError(
            f"{path}: line {mark.line + 1}, column {mark.column + 1}: {error.problem}"
            + ("; the file has a no-break space" if "\xa0" in (mark.buffer or "") else "")
        ) from None
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {describe(error)}") from None


def _is_word(node: Any) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value != "<<"


def _gist(node: Any) -> object:
    return node.value if _is_word(node) else id(node)
