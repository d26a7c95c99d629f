"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    """Return "1 label" or "2 labels"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
